"""HTMLCure's loop: diagnose the checkpoint, ask for candidates, use each, and keep the best if it is better."""

import asyncio
from dataclasses import dataclass, replace
from typing import Literal, Self

from pydantic import ConfigDict, Field, NonNegativeFloat, model_validator

from evalray.generating import Answer, Evaluate, Repairer
from evalray.judging import Task
from evalray.recipes import Attempt, RepairRow, Role, RoundRow, SampleContext, resource, well_formed
from evalray.recipes.htmlcure.asking import Brief, read_candidate
from evalray.recipes.htmlcure.behaviour import Behaviour
from evalray.recipes.htmlcure.diagnosis import diagnose, excerpt, keyframes, move, what_went_wrong
from evalray.recipes.htmlcure.guards import refuse_false_wins
from evalray.recipes.htmlcure.operators import Order, choose_orders
from evalray.recipes.htmlcure.policy import Band, composite, dimension_points, held_out_rate, hidden_checks
from evalray.recipes.htmlcure.refusal import RepairRefusal
from evalray.recipes.htmlcure.sources import AppSources, is_bare, whole_text

_REMEMBERED = 6  # earlier tries that the repairer is told of

Stop = Literal["target", "plateau", "max_rounds", "kept", "too_long", "no_prompt"]


class RepairLoop(Repairer):
    """conf/recipe/htmlcure.yaml has the values."""

    views_sql = resource(__name__, "views.sql")

    model_config = ConfigDict(allow_inf_nan=False)

    bands: dict[str, Band]
    candidates: int = Field(ge=1)  # repairs to ask for in each round
    rounds: int = Field(ge=0)  # the most rounds
    target: float = Field(ge=0)  # the score that is enough
    weights: dict[str, float]  # what turns a dimension into points; by default the judge's weights
    penalties: dict[str, NonNegativeFloat]  # what each point that a dimension drops costs a candidate
    held_out: float = Field(ge=0, lt=1)  # the share of a task's checks that is hidden from the repairer
    seed: int  # draws the hidden checks; by default the run's `seed`
    keyframes: int = Field(ge=0)  # screenshots in a request. Set 0 for a text-only repairer
    max_source: int = Field(ge=1)  # characters of source that a request may hold

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        starts = sorted(band.start for band in self.bands.values())
        if starts[:1] != [0] or len(set(starts)) < len(starts):
            raise ValueError("each of the bands needs a start of its own, and the lowest must be 0")
        if unknown := sorted(self.penalties.keys() - self.weights.keys()):
            raise ValueError(f"penalties names {unknown[0]!r}, and the dimensions are {', '.join(self.weights)}")
        return self

    @property
    def roles(self) -> tuple[Role, ...]:
        return ("repairer",)

    def band(self, score: float) -> str:
        reached = (name for name, band in self.bands.items() if band.start <= score)
        return max(reached, key=lambda name: self.bands[name].start)

    async def __call__(self, task: Task, first: Attempt, evaluate: Evaluate, context: SampleContext) -> Attempt:
        return first if first.score is None else await _Repair(self, task, first, evaluate, context).run()


@dataclass(frozen=True)
class _Candidate:
    """An answer that was run."""

    full: Attempt  # as it is reported
    seen: Attempt  # without the held-out checks: all that the repairer and the choice may know
    sources: AppSources
    row: RoundRow

    @property
    def score(self) -> float:
        return self.seen.score or 0


class _Repair:
    """Every request follows from stored results alone, so a resumed repair replays itself for free."""

    def __init__(
        self, settings: RepairLoop, task: Task, first: Attempt, evaluate: Evaluate, context: SampleContext
    ) -> None:
        self._settings = settings
        self._first = first
        self._bare = is_bare(first.answer)  # candidates follow it, or a preference pair would teach the code block
        self._evaluate = evaluate
        self._context = context
        self._model = context.models.role("repairer", own=True)
        self._hidden = hidden_checks(task, settings.held_out, settings.seed)
        self._task = task.model_copy(update={"checks": tuple(c for c in task.checks if c.id not in self._hidden)})
        self._rows: list[RoundRow] = []
        self._history: list[str] = []
        self._tried: list[Order] = []  # on the present checkpoint

    async def run(self) -> Attempt:
        first = best = await self._version(self._first, RoundRow(accepted=True))
        self._rows.append(first.row)
        done = stalled = 0
        while not (stop := self._stop(best, done, stalled)):
            done += 1
            parent, best = best, await self._round(done, best)
            gained = best is not parent and best.score - parent.score >= self._band(parent).min_gain
            stalled = 0 if gained else stalled + 1
        self._note(first, best, done, stop)
        return best.full

    def _band(self, version: _Candidate) -> Band:
        return self._settings.bands[self._settings.band(version.score)]

    def _stop(self, best: _Candidate, done: int, stalled: int) -> Stop | None:
        settings, band = self._settings, self._band(best)
        reasons: dict[Stop, bool] = {
            "target": best.score >= settings.target,
            "kept": not band.operators,
            "plateau": stalled >= band.patience,
            "max_rounds": done >= settings.rounds,
            "too_long": len(best.sources.text) > settings.max_source and "rewrite" not in band.operators,
            "no_prompt": not (self._task.prompt or self._shown(best).texts),
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    def _shown(self, version: _Candidate) -> AppSources:
        return version.sources if len(version.sources.text) <= self._settings.max_source else AppSources()

    async def _round(self, number: int, parent: _Candidate) -> _Candidate:
        """Returns the next checkpoint, which may be the same."""
        settings, points = self._settings, dimension_points(parent.seen, self._task, self._settings.weights)
        operators = self._band(parent).operators
        orders = choose_orders(operators, settings.candidates, parent.seen, self._task, points, self._tried)
        shots = keyframes(parent.seen, settings.keyframes)
        frames = [(move(step), self._context.evidence(step.screenshot or "")) for step in shots]
        diagnosis = diagnose(parent.seen, self._task, parent.sources, points)
        brief = Brief(self._task, self._shown(parent), diagnosis, self._history[-_REMEMBERED:], frames)
        row = RoundRow(
            round=number, band=settings.band(parent.score), parent=parent.row.answer, score_before=parent.full.score
        )
        # After a fault the other calls still finish, since they are paid for.
        ended = await asyncio.gather(
            *(self._candidate(parent, brief, order, _with(row, candidate=n)) for n, order in enumerate(orders)),
            return_exceptions=True,
        )
        if fault := next((result for result in ended if isinstance(result, BaseException)), None):
            raise fault
        results = [result for result in ended if not isinstance(result, BaseException)]
        better = [result for result in results if isinstance(result, _Candidate) and _merit(result.row) > parent.score]
        winner = max(better, key=_rank, default=parent)
        for result in results:
            self._remember(result, parent, accepted=result is winner)
        self._tried = [*self._tried, *orders] if winner is parent else []
        return winner

    async def _candidate(self, parent: _Candidate, brief: Brief, order: Order, row: RoundRow) -> _Candidate | RoundRow:
        """Only a row, if the reply gave nothing to run."""
        call = await brief.ask(self._model, order, draw=(row.round, row.candidate))
        row = _with(row, operator=order.operator)
        try:
            form, sources = read_candidate(call, parent.sources)
            if sources.same_as(parent.sources):
                raise RepairRefusal("no_change", "the app is the same as before")
        except RepairRefusal as refusal:
            return _refused(row, refusal)
        # A closed code block marks a page as complete, which a patch alone does not make a cut-off one.
        bare = (form == "patch" and bool(parent.row.cut_off)) if sources.ends_early else self._bare
        version = await self._version(await self._evaluate(sources.answer(bare=bare)), _with(row, form=form))
        settings, row = self._settings, version.row
        if version.seen.score is not None:
            merit = composite(version.seen, parent.seen, self._task, settings.weights, settings.penalties)
            row = _with(row, composite=merit)
        before, after = (Behaviour(candidate.seen, candidate.sources) for candidate in (parent, version))
        try:
            await refuse_false_wins(before, after, self._band(parent), self._task, self._context, whole=form == "whole")
        except RepairRefusal as refusal:
            row = _refused(row, refusal)
        return replace(version, row=row)

    async def _version(self, full: Attempt, row: RoundRow) -> _Candidate:
        answer, app, trace = full.answer or Answer(), full.app, full.trace
        seen = await self._evaluate(answer, self._task) if self._hidden else full
        page = app.source.get(app.entry, app.source.get("index.html")) if app else None
        row = _with(
            row,
            answer=self._context.save_file(well_formed(whole_text(answer)).encode()),
            page=None if page is None else self._context.save_file(page),
            outcome=full.outcome,
            reason=full.reason,
            score=full.score,
            held_out=held_out_rate(full, self._hidden),
            degraded=trace.degraded if trace else None,
            cut_off=app.cut_off if app else None,
            screenshot=next((step.screenshot for step in trace.steps if step.screenshot), None) if trace else None,
        )
        return _Candidate(full, seen, AppSources.of(answer), row)

    def _remember(self, result: _Candidate | RoundRow, parent: _Candidate, *, accepted: bool) -> None:
        row = result.row if isinstance(result, _Candidate) else result
        self._rows.append(_with(row, accepted=accepted))
        if isinstance(result, RoundRow) or row.refusal:
            fate = f"refused: {excerpt(row.reason)}"
        else:
            fate = f"{'kept' if accepted else 'not kept'}, {parent.score:.0f} to {result.score:.0f} points"
            fate += "" if accepted else what_went_wrong(result.seen, parent.seen)
        self._history.append(f"round {row.round}, {row.operator}: {fate}")

    def _note(self, first: _Candidate, best: _Candidate, rounds: int, stop: Stop) -> None:
        for row in self._rows:
            self._context.add_row(_with(row, best=row.accepted and row.round == best.row.round))
        ending = RepairRow(
            repairer=self._model.name,
            band=self._settings.band(first.score),
            score_before=first.full.score,
            score=best.full.score,
            rounds=rounds,
            best_round=best.row.round,
            stop=stop,
            held_out_checks=self._hidden,
            held_out_before=first.row.held_out,
            held_out=best.row.held_out,
        )
        self._context.add_row(ending)


def _with(row: RoundRow, **cells: object) -> RoundRow:
    return row.model_copy(update=cells)


def _refused(row: RoundRow, refusal: RepairRefusal) -> RoundRow:
    return _with(row, refusal=refusal.kind, reason=well_formed(refusal.reason))


def _rank(candidate: _Candidate) -> tuple[float, int]:
    """Of two that score alike, the one on which more works."""
    return _merit(candidate.row), len(Behaviour(candidate.seen, candidate.sources).working)


def _merit(row: RoundRow) -> float:
    return -1 if row.refusal or row.composite is None else row.composite
