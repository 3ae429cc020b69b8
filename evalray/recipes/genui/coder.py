"""The GUI Coder: it is given the agent's question and records, and writes one component."""

from collections.abc import Sequence

from evalray.generating import Answer, Generator
from evalray.judging import Message, Model, blockquote, conversation
from evalray.recipes import prompt
from evalray.recipes.genui.domain import Domain
from evalray.recipes.genui.replies import answer_of
from evalray.recipes.genui.tool_agent import Question

_LIMIT = 100_000


class Coder(Generator):
    system_prompt: str = prompt(__name__, "coder")

    def opening(self, brief: str) -> list[Message]:
        return conversation(self.system_prompt, brief)


async def write_form(model: Model, messages: Sequence[Message]) -> Answer:
    return answer_of(await model.complete(messages, role="coder"))


def brief_for(question: Question, domain: Domain | None) -> str:
    parts = {
        "The rules": domain and domain.rules.strip(),
        "The actions that the agent can take afterwards": domain and domain.manual(writes=True),
        "The records that the agent has looked up": "\n".join(question.records),
        "The user's request": question.request and blockquote(question.request, _LIMIT),
        "What the user has submitted so far": "\n".join(blockquote(each, _LIMIT) for each in question.answers),
        "What the agent wants the form to ask": question.text and blockquote(question.text, _LIMIT),
    }
    return "\n\n".join(f"{title}:\n{text}" for title, text in parts.items() if text)
