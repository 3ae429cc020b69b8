"""What makes two runs, or two visits to a page, the same."""

from evalray.browser.fonts import installed_fonts
from evalray.core.code import rules_version
from evalray.core.keys import content_key
from evalray.pipeline.config import Config
from evalray.pipeline.plan import Plan


def page_identity(config: Config, browser: str) -> object:
    """All that decides how an app behaves, apart from our code, the app, its libraries and what is done to it."""
    assets = config.assets.model_dump(exclude={"offline"})
    return assets, browser, config.browser.identity, content_key(sorted(installed_fonts()))


def run_identity(config: Config, plan: Plan, browser: str) -> str:
    """The same inputs, code and result-changing settings are the same run, which is how a command resumes."""
    models = {name: chat.identity for name, chat in sorted(config.chats().items())}
    models |= {
        name: {"command": line, "seconds": config.command_seconds}
        for name, line in sorted(config.commands.items())
        if name in config.models
    }
    stages = (config.recipe.identity, page_identity(config, browser))
    return content_key(rules_version(), plan.identity, models, config.role_models, stages)[:12]
