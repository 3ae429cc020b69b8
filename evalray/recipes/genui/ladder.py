"""The graded reward for one form. The first rung that fits it counts."""

from dataclasses import dataclass

from evalray.exploring import BLANK_PAGE, Trace
from evalray.generating import Answer, Assets
from evalray.judging import Task
from evalray.recipes import Attempt, Outcome, Record, SampleContext, Stage
from evalray.recipes.genui import rubric as rubrics
from evalray.recipes.genui.compiler import compile_form, component_in
from evalray.recipes.genui.look import FormLook
from evalray.recipes.genui.replies import intact
from evalray.recipes.genui.rungs import FLOORS, FormError, Rung
from evalray.recipes.genui.toolchain import load_toolchain

_FEW_CHARACTERS = 40


class FormReward(Record):
    """What was not measured is None. On the top rung that includes the value, unless a judge rated the form."""

    value: float | None
    rung: Rung
    detail: str | None = None
    quality: float | None = None
    defect_share: float | None = None
    ratings: tuple[rubrics.Rating, ...] = ()


@dataclass(frozen=True)
class Form:
    reward: FormReward
    attempt: Attempt  # how far it got. It has no verdict
    source: str | None = None

    @property
    def usable(self) -> bool:
        """Whether a user has anything to work. A card with a click handler will do, though it is no control."""
        counts = self.attempt.trace.measurements if self.attempt.trace else {}
        clickable = counts.get("form_characters") and "onClick" in (self.source or "")
        return self.attempt.outcome == Outcome.SCORED and bool(counts.get("form_controls") or clickable)


class Ladder(Stage):
    # A YAML file with a list of criteria, each with `name`, `weight` and `text`.
    rubric: rubrics.Rubric = rubrics.DEFAULT
    screenshot: bool = True  # set false for a judge that takes no images

    async def warm(self, assets: Assets) -> None:
        await load_toolchain(assets)

    async def __call__(self, brief: str, answer: Answer, context: SampleContext) -> Form:
        """`brief` is what the coder was given."""
        source = None
        try:
            source = component_in(intact(answer))
            toolchain = await load_toolchain(context.assets)
            app = await context.assets.in_thread(lambda: compile_form(source, toolchain))
        except FormError as error:
            outcome = Outcome.NO_APP if source is None else Outcome.BUILD_FAILED
            reward = FormReward(value=error.reward, rung=error.rung, detail=str(error))
            return Form(reward, Attempt(outcome=outcome, reason=str(error), answer=answer), source)
        seen = await context.explore(app, Task(id="form"), [FormLook()])
        attempt = Attempt(
            outcome=seen.failure or Outcome.SCORED, reason=seen.reason, answer=answer, app=app, trace=seen.trace
        )
        if short := _lower_rung(seen.trace, seen.reason):
            return Form(short, attempt, source)
        share = seen.trace.measurements["form_unnamed"] / seen.trace.measurements["form_controls"]
        if not context.models.has("judge"):
            return Form(FormReward(value=None, rung="rendered", defect_share=share), attempt, source)
        return Form(await self.rated(brief, source, seen.trace.steps[0].screenshot, share, context), attempt, source)

    async def rated(
        self, brief: str, source: str, screenshot: str | None, defect_share: float, context: SampleContext
    ) -> FormReward:
        """The top rung. It needs no browser, so a stored form can be rated again."""
        images = (context.evidence(screenshot),) if self.screenshot and screenshot else ()
        ratings = await rubrics.rate(context.models.role("judge"), self.rubric, brief, source, images)
        quality = rubrics.quality(self.rubric, ratings)
        value = round(FLOORS["rendered"] + 0.80 * quality * (1 - 0.5 * defect_share), 6)
        return FormReward(
            value=value, rung="rendered", quality=quality, defect_share=defect_share, ratings=tuple(ratings)
        )


def _lower_rung(trace: Trace, failure: str | None) -> FormReward | None:
    counts = trace.measurements
    if failure := failure or next((finding.detail for finding in trace.found(BLANK_PAGE)), None):
        return FormReward(value=FLOORS["does_not_render"], rung="does_not_render", detail=failure)
    if not counts["form_controls"] or (not counts["form_fields"] and counts["form_characters"] < _FEW_CHARACTERS):
        detail = "the form has {form_controls:g} controls and {form_characters:g} characters of text".format_map(counts)
        return FormReward(value=FLOORS["nearly_empty"], rung="nearly_empty", detail=detail)
    return None
