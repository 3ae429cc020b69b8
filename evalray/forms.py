"""Ask a person with a generated form, and describe a domain of your own. See docs/recipes/genui.md.

answers = evalray.forms.ask("Which seat?", {"free": ["3A", "7C"]}, model="NAME")
done = evalray.forms.carry_out("I am ada@example.com. Cancel a trip.", DOMAIN, model="NAME")

Asking
    ask, carry_out         both block, and take `timeout`, `show` (called with the address, in place of opening a
                           browser) and any setting as a keyword. They raise UsageError or HarnessFault
    Done                   what `carry_out` returns: `tool`, `arguments`, `result` and `changes`, or a `message`

A domain
    Domain                 `name`, `rules`, `data`, the tools in `reads` and `writes`, and `errand`. For the lenient
                           comparison, `unordered` and `generated` name the fields that hold such lists and values
    Database               a tool's first argument. It changes rows in place, and pydantic checks its other arguments
    Refusal                what a tool raises to forbid a call. Its changes are then undone
    Errand                 one task. It is dropped if it repeats, is refused or changes nothing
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
