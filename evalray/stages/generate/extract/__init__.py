"""Find the app in a model's answer. docs/inputs.md states the contract.

Answers can be degenerate (megabytes of one character), so every pattern in this package takes linear time.
"""

import re

from evalray.core.outcomes import Outcome, Unscorable
from evalray.core.record import well_formed
from evalray.core.samples import Answer, App
from evalray.stages.generate.extract.assembly import assemble
from evalray.stages.generate.extract.bolt import bolt_app, is_bolt
from evalray.stages.generate.extract.projects import project_app
from evalray.stages.generate.extract.reasoning import without_reasoning

__all__ = ["extract_app"]

_OUT_OF_TOKENS = ("length", "max_tokens")
_STOP_TOKEN = re.compile(r"(?:<[|\uff5c][\w\u2581]{1,30}[|\uff5c]>|<end_of_turn>)\s*+\Z")


def extract_app(answer: Answer) -> App:
    """Raises `Unscorable` with `no_app` when there is none, and `unsupported` when we cannot run it."""
    app = project_app(answer.files) if answer.files else _app_in_text(well_formed(answer.text))
    if (answer.finish_reason or "").lower() in _OUT_OF_TOKENS:
        return app.model_copy(update={"cut_off": True})
    return app


def _app_in_text(text: str) -> App:
    text = without_reasoning(_STOP_TOKEN.sub("", text))
    if not text.strip():
        raise Unscorable(Outcome.NO_APP, "the answer is empty, or holds only reasoning")
    return bolt_app(text) if is_bolt(text) else assemble(text)
