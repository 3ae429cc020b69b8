"""Ask a person with a generated form, and describe a domain of your own. See docs/recipes/genui.md.

answers = evalray.forms.ask("Which seat?", {"free": ["3A", "7C"]}, model="NAME")
done = evalray.forms.carry_out("I am ada@example.com. Cancel a trip.", DOMAIN, model="NAME")
"""

from pydantic import JsonValue

from evalray.core.outcomes import HarnessFault, UsageError
from evalray.pipeline.overrides import load_config
from evalray.pipeline.run_settings import LoadedSettings
from evalray.recipes.genui import api
from evalray.recipes.genui.api import Done, Show, open_in_browser
from evalray.recipes.genui.database import Database, Refusal
from evalray.recipes.genui.domain import Domain, Errand

__all__ = ["Database", "Domain", "Done", "Errand", "HarnessFault", "Refusal", "UsageError", "ask", "carry_out"]


def ask(
    question: str,
    records: object = None,
    *,
    model: str,
    show: Show = open_in_browser,
    timeout: float | None = None,
    **settings: object,
) -> JsonValue:
    """Have `model` write a form for the question and these records, show it, and return what the person submits."""
    return api.ask(_load(model, settings), question, records, show, timeout)


def carry_out(
    request: str,
    domain: Domain | str,
    *,
    model: str,
    show: Show = open_in_browser,
    timeout: float | None = None,
    **settings: object,
) -> Done:
    """The whole task: queries, the form, and the action. A text for `domain` means what it does in `tasks=`."""
    return api.carry_out(_load(model, settings), request, domain, show, timeout)


def _load(model: str, settings: dict[str, object]) -> LoadedSettings:
    return LoadedSettings(load_config(["recipe=genui"], {"models": [model], **settings}))
