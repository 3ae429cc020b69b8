"""The Tool Agent: it queries, has the user asked, queries again and acts, on a database of its own."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from string import Template

from pydantic import JsonValue

from evalray.judging import Message, Model, blockquote
from evalray.recipes import prompt
from evalray.recipes.genui.catalog import Environment
from evalray.recipes.genui.database import Refusal
from evalray.recipes.genui.domain import ASK, STOP
from evalray.recipes.genui.replies import answer_of, calls_in, visible_text
from evalray.recipes.genui.scenarios import Call

CALLS_A_TURN = 10
_MAX_REPLY = 20_000
_LIMIT = 100_000  # characters of what a user says


@dataclass(frozen=True)
class Question:
    request: str
    text: str  # empty if the agent used up its turns without asking
    records: tuple[str, ...]  # each query so far, with its result
    answers: tuple[str, ...]  # of earlier rounds


AskUser = Callable[[Question], Awaitable[str | None]]
"""Gives the user's answer, or None if there is none."""


@dataclass(frozen=True)
class ToolAction:
    call: Call
    refusal: str | None
    result: JsonValue = None


class ToolAgent:
    """Every reply counts as a turn, whatever it holds. What is wrong with it goes back as data."""

    def __init__(self, model: Model, env: Environment, *, medium: str, queries: int) -> None:
        self.db = env.db
        self.actions: list[ToolAction] = []  # only the last can have been accepted
        self.answers: list[str] = []
        self.turns = 0
        self._asked = 0
        self.stop_message: str | None = None  # what it said if it stopped
        self._model = model
        self._domain = domain = env.domain
        self._queries = queries
        self._records: dict[str, None] = {}
        self._pending: list[str] = []
        system = Template(prompt(__name__, "tool_agent")).substitute(
            rules=domain.rules.strip(),
            reads=domain.manual(writes=False),
            writes=domain.manual(writes=True),
            asking=prompt(__name__, f"ask_by_{medium}"),
            queries=queries,
            calls=CALLS_A_TURN,
        )
        self.messages = [Message(role="system", text=system)]

    async def serve(self, request: str, ask: AskUser, rounds: int) -> None:
        self._pending.append(f"The user says:\n{blockquote(request, _LIMIT)}")
        while (text := await self._work(may_ask=self._asked < rounds)) is not None:
            self._asked += 1
            answer = await ask(Question(request, text, tuple(self._records), tuple(self.answers)))
            if answer is not None:
                self.answers.append(answer)
                self._pending.append(f"The user answers:\n{blockquote(answer, _LIMIT)}")
            elif self.answers:
                self._pending.append("The user could not answer that.")
            else:
                return

    async def _work(self, *, may_ask: bool) -> str | None:
        """What to ask the user, or None at the end of the task."""
        for left in range(self._queries, -1, -1):
            calls = await self._turn(left, may_ask=may_ask)
            for call in calls[:CALLS_A_TURN]:
                if call.tool == STOP:
                    self.stop_message = _message(call)
                    return None
                if call.tool == ASK and may_ask and _message(call):
                    return _message(call)
                if self._run(call, may_query=left > 0):
                    return None
            if not calls:
                self._pending.append('Error: that reply has no call of the form {"tool": "...", "arguments": {...}}.')
            elif calls[CALLS_A_TURN:]:
                self._pending.append(f"Error: only the first {CALLS_A_TURN} calls were run.")
        return None if self._asked else ""

    async def _turn(self, left: int, *, may_ask: bool) -> list[Call]:
        ways = [way for way, is_open in ((ASK, may_ask), ("the action", self.answers)) if is_open]
        status = f"Turns left for queries: {left}. {'Then' if left else 'Now'} call {' or '.join(ways)}."
        self.messages.append(Message(role="user", text="\n\n".join([*self._pending, status])))
        self._pending.clear()
        text = visible_text(answer_of(await self._model.complete(self.messages, role="tool_agent")).text)[:_MAX_REPLY]
        self.messages.append(Message(role="assistant", text=text or "(nothing)"))  # some servers refuse an empty turn
        self.turns += 1
        return calls_in(text)

    def _run(self, call: Call, *, may_query: bool) -> bool:
        """Whether this was an action, and the rules accepted it."""
        tool = self._domain.tools.get(call.tool)
        acts = bool(tool and tool.writes and self.answers)
        said = f"{call.tool}({json.dumps(call.arguments, ensure_ascii=False)})"
        try:
            if call.tool == ASK:
                raise Refusal("the user cannot be asked again" if _message(call) else "it needs a message")
            if tool and tool.writes and not acts:
                raise Refusal(f"an action needs the user's answer first. Call {ASK}")
            if tool and not tool.writes and not may_query:
                raise Refusal("no turn is left for queries")
            result, self.db = self._domain.call(self.db, call.tool, call.arguments)
        except Refusal as refusal:
            self._pending.append(f"{said} -> Error: {refusal}.")
            if acts:
                self.actions.append(ToolAction(call, str(refusal)))
            return False
        self._pending.append(f"{said} -> {json.dumps(result, ensure_ascii=False, separators=(',', ':'))}")
        self._records[self._pending[-1]] = None
        if acts:
            self.actions.append(ToolAction(call, None, result))
        return acts


def _message(call: Call) -> str:
    """Under whatever name the model passed it."""
    parts = (
        each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in call.arguments.values()
    )
    return "\n".join(parts).strip()
