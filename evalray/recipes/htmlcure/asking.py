"""Ask the repairer for a candidate, and read the candidate in its reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import Template
from typing import Literal

from evalray.generating import Answer, Cause, ModelCall, ModelFault, fenced, is_bolt, source_files, without_reasoning
from evalray.judging import Message, Model, Task
from evalray.recipes import Unscorable, prompt
from evalray.recipes.htmlcure.diagnosis import section
from evalray.recipes.htmlcure.operators import Order
from evalray.recipes.htmlcure.patches import apply_patches, read_patches
from evalray.recipes.htmlcure.refusal import RepairRefusal
from evalray.recipes.htmlcure.sources import AppSources, whole_text

Form = Literal["patch", "whole"]

# Servers have no common way to say that their model is blind, so any refusal may mean that.
_WORTH_A_PLAINER_REQUEST = (Cause.NO_IMAGES, Cause.REFUSED, Cause.TOO_LONG)


@dataclass(frozen=True)
class Brief:
    """All that the repairer is told about a checkpoint."""

    task: Task
    sources: AppSources
    diagnosis: str
    history: Sequence[str]
    frames: Sequence[tuple[str, bytes]]  # each with the move that led to it

    async def ask(self, model: Model, order: Order, draw: object) -> ModelCall:
        """Images go first if the server refuses the request, and then the source, which a rewrite can do without."""
        plainer = [(False, True)] if self.frames else []
        plainer += [(False, False)] if order.operator == "rewrite" and self.sources.texts else []
        images, source = bool(self.frames), True
        while True:
            try:
                return await model.complete(self._messages(order, images, source), role="repairer", draw=draw)
            except ModelFault as fault:
                may_help = fault.cause in _WORTH_A_PLAINER_REQUEST if images else fault.cause is Cause.TOO_LONG
                if not (plainer and may_help):
                    raise
                images, source = plainer.pop(0)

    def _messages(self, order: Order, images: bool, source: bool) -> list[Message]:
        task, texts, frames = self.task, self.sources.texts if source else {}, self.frames if images else ()
        parts = [
            f"# The request\n\n{fenced(task.prompt) if task.prompt else 'It is not known. Go by the app.'}",
            f"Its author was also told:\n\n{fenced(task.system_prompt)}" if task.system_prompt else "",
            "# The source" if texts else "",
            *(f"{path}\n{fenced(text)}" for path, text in texts.items()),
            f"# What using it showed\n\n{self.diagnosis}",
            section("The screenshots, in order", (f"{n}. after {move}" for n, (move, _) in enumerate(frames, 1))),
            section("Earlier tries", self.history),
            f"# Your task\n\n{_instruction(order)}",
            _reply_format(order, list(texts)),
        ]
        return [
            Message(role="system", text=prompt(__name__, "system")),
            Message(role="user", text="\n\n".join(filter(None, parts)), images=tuple(jpeg for _, jpeg in frames)),
        ]


def _instruction(order: Order) -> str:
    text = Template(prompt(__name__, order.operator)).substitute(
        dimension=(order.dimension or "its worst fault").replace("_", " ")
    )
    return f"{text} {prompt(__name__, 'code_quality')}" if order.dimension == "code_quality" else text


def _reply_format(order: Order, paths: Sequence[str]) -> str:
    whole = prompt(__name__, "project" if len(paths) > 1 or set(paths) - {"index.html"} else "page")
    if order.operator == "rewrite" or not paths:
        return whole
    return Template(prompt(__name__, "patches")).substitute(file=paths[0], whole=whole)


def read_candidate(call: ModelCall, parent: AppSources) -> tuple[Form, AppSources]:
    """Patches, files that replace their namesakes, or a whole app, whichever was asked for."""
    reply = Answer(text=call.text, reasoning=call.reasoning, finish_reason=call.finish_reason)
    if (call.finish_reason or "").lower() in ("length", "max_tokens"):
        raise RepairRefusal("cut_off", "the reply ran out of tokens before its end")
    try:
        text = without_reasoning(whole_text(reply))
        if patches := read_patches(text):
            return "patch", AppSources(apply_patches(parent.texts, patches), parent.others)
        given = AppSources.from_files(source_files(reply))
    except Unscorable as end:
        raise RepairRefusal(
            "no_candidate", f"the reply has no patch and no app that we can run: {end.reason}"
        ) from None
    is_part = is_bolt(text) or not any(path.endswith((".html", "package.json")) for path in given.texts)
    return "whole", given.over(parent) if is_part else given.beside(parent)
