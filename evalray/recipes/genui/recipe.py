"""The form loop as a recipe, and the same loop in text alone."""

import json
from collections.abc import Iterator, Mapping
from typing import ClassVar

from pydantic import ConfigDict, Field

from evalray.generating import Sample
from evalray.judging import Model, Models, Task, Verdict
from evalray.recipes import (
    Attempt,
    HarnessFault,
    Outcome,
    Recipe,
    Role,
    SampleContext,
    Unscorable,
    UsageError,
    is_new_try,
    resource,
)
from evalray.recipes.genui import catalog
from evalray.recipes.genui.channels import TRIES, Channel, FormChannel, TextChannel
from evalray.recipes.genui.coder import Coder
from evalray.recipes.genui.ladder import Ladder
from evalray.recipes.genui.review import Mistake, find_mistake
from evalray.recipes.genui.reward_scale import FormScale
from evalray.recipes.genui.scenarios import Call, Scenario, ScenarioTask
from evalray.recipes.genui.scoring import DatabaseMatch, Score, score
from evalray.recipes.genui.tables import ConversationRow, EpisodeRow, FormRow, as_json, conversation_row
from evalray.recipes.genui.tool_agent import ToolAgent
from evalray.recipes.genui.user import ChattingUser, SimulatedUser


class TextDialogue(Recipe):
    tables = (EpisodeRow, FormRow, ConversationRow)
    views_sql = resource(__name__, "views.sql")

    model_config = ConfigDict(coerce_numbers_to_str=True)
    medium: ClassVar[str] = "text"

    judge: DatabaseMatch
    repair: None = None
    tool_agent: str | None = None  # the model that queries and acts; by default the model under test
    queries: int = Field(5, ge=0)  # turns for queries before each question, and before the action
    rounds: int = Field(1, ge=1)  # how often the agent may ask the user

    @property
    def roles(self) -> tuple[Role, ...]:
        return ("agent",)

    @property
    def named_models(self) -> tuple[str, ...]:
        return (self.tool_agent,) if self.tool_agent else ()

    def tasks(self, location: str, columns: Mapping[str, str], seed: int) -> Iterator[Task]:
        return catalog.read_tasks(location, seed)

    async def __call__(self, sample: Sample, context: SampleContext) -> Attempt:
        assert isinstance(sample.task, ScenarioTask)  # no other has a rubric
        scenario = sample.task.scenario
        env = await context.assets.in_thread(lambda: catalog.find_environment(scenario.origin))
        model = self._model_for(self.tool_agent, sample, context.models)
        mistakes: list[Mistake] = []
        new_tries = 0
        while True:
            # The model's replies are stored, so up to the user's corrected answer each try replays the one before.
            agent = ToolAgent(model, env, medium=self.medium, queries=self.queries)
            channel = self._channel(sample, context, env)
            channel.mistakes = mistakes
            await agent.serve(sample.task.prompt or "", channel, self.rounds)
            result = score(env, scenario.reference, agent.actions, agent.db, answered=bool(agent.answers))
            if not result.failure or not channel.records or _was_told_all(agent, scenario.reference):
                break
            context.partial = channel.attempt.model_copy(update={"outcome": Outcome.HARNESS_FAULT})
            if not (mistake := await find_mistake(sample.task, channel.records, context.models)):
                break
            mistakes.append(mistake)
            new_tries += await is_new_try(context, mistakes, list(channel.records.values()))
            if new_tries == TRIES:
                raise HarnessFault(
                    f"the simulated user went wrong in each of {len(mistakes)} tries (the last: {mistake.reason}). "
                    "Repeat the command for more tries, or choose a stronger agent=."
                )
        detail = _detail(result, scenario, agent, channel)
        conversation = conversation_row("tool_agent", model.name, agent.messages)
        for entry in (*channel.entries, conversation, _episode_row(scenario, agent, result, detail)):
            context.add_row(entry)
        if channel.attempt.outcome != Outcome.SCORED:
            return channel.attempt
        reason = result.failure and f"{result.failure.replace('_', ' ')}: {detail}"
        return channel.attempt.model_copy(update={"verdict": Verdict(score=0 if reason else 100), "reason": reason})

    def _channel(self, sample: Sample, context: SampleContext, env: catalog.Environment) -> Channel:
        if sample.answer:
            raise Unscorable(Outcome.UNSUPPORTED, "a dialogue in text has no use for an answer that was made elsewhere")
        return TextChannel(ChattingUser(sample.task, context.models))

    def _model_for(self, name: str | None, sample: Sample, models: Models) -> Model:
        """A form that was made elsewhere has no model under test behind it, so `agent=` stands in."""
        if name:
            return models.named(name, own=True)
        return models.role("agent", own=True) if sample.answer else models.subject


class FormDialogue(TextDialogue):
    medium: ClassVar[str] = "form"

    generate: Coder
    coder: str | None = None  # the model that writes forms; by default the model under test
    user: SimulatedUser = SimulatedUser()
    reward: Ladder = Ladder()

    @property
    def named_models(self) -> tuple[str, ...]:
        return tuple(name for name in (self.tool_agent, self.coder) if name)

    def reward_scale(self, *, has_judge: bool) -> FormScale:
        if not has_judge:
            raise UsageError("A form that renders is rated by a model: set judge=NAME.")
        return FormScale(self.reward)

    def _channel(self, sample: Sample, context: SampleContext, env: catalog.Environment) -> Channel:
        coder = self._model_for(self.coder, sample, context.models)
        return FormChannel(sample, context, env.domain, self.generate, coder, self.reward, self.user)


def with_forms(recipe: Recipe) -> FormDialogue:
    if not isinstance(recipe, FormDialogue):
        raise UsageError(f"Recipe {recipe.name} makes no forms. Leave recipe= out.")
    return recipe


def _was_told_all(agent: ToolAgent, reference: Call) -> bool:
    """Whether it acted on an answer that holds exactly the reference's arguments, which clears the user."""
    try:
        return bool(agent.actions) and json.loads(agent.answers[-1]) == reference.arguments
    except (ValueError, RecursionError):
        return False


def _detail(result: Score, scenario: Scenario, agent: ToolAgent, channel: Channel) -> str | None:
    if result.failure is None:
        return None
    if result.failure == "no_valid_interaction":
        return channel.failure or "the agent stopped without asking the user"
    if not agent.actions:
        return f"the agent took no action, where {scenario.reference.tool} was wanted"
    last = agent.actions[-1]
    if result.failure == "wrong_tool":
        return f"the agent called {last.call.tool}, where {scenario.reference.tool} was wanted"
    if not result.difference:
        return f"{last.call.tool} was not called with the arguments that the user wanted"
    if last.refusal:
        return f"{last.call.tool} was refused: {last.refusal}"
    return f"the database differs at {', '.join(each.path for each in result.difference[:3])}"


def _episode_row(scenario: Scenario, agent: ToolAgent, result: Score, detail: str | None) -> EpisodeRow:
    return EpisodeRow(
        domain=scenario.domain,
        goal=scenario.goal,
        reference=as_json(scenario.reference),
        withheld=scenario.withheld,
        answers=tuple(agent.answers),
        actions=as_json([each.call.model_dump() | {"refusal": each.refusal} for each in agent.actions]),
        success=result.failure is None,
        lenient=result.lenient,
        failure=result.failure,
        detail=detail,
        difference=as_json(result.difference),
        lenient_difference=as_json(result.lenient_difference),
        agent_turns=agent.turns,
        dialogue_rounds=len(agent.answers),
    )
