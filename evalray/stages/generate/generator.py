"""Ask a model for an app."""

from evalray.core.attempts import Attempt
from evalray.core.outcomes import Outcome
from evalray.core.resources import prompt
from evalray.core.samples import Answer, ModelCall
from evalray.core.stages import Stage
from evalray.core.tasks import Task
from evalray.models import Message, UnusableReply
from evalray.stages.context import SampleContext

_SYSTEM_PROMPT = prompt(__name__, "system")


class Generator(Stage):
    system_prompt: str = _SYSTEM_PROMPT  # for tasks that bring none. An empty one is not sent

    def messages(self, task: Task) -> list[Message]:
        system = task.system_prompt or self.system_prompt
        request = Message(role="user", text=task.prompt or "")
        return [Message(role="system", text=system), request] if system else [request]

    async def __call__(self, task: Task, context: SampleContext) -> Answer:
        try:
            return _answer(await context.models.subject.complete(self.messages(task), role="generator"))
        except UnusableReply as fault:
            context.partial = Attempt(outcome=Outcome.HARNESS_FAULT, answer=_answer(fault.call))
            raise


def _answer(call: ModelCall) -> Answer:
    return Answer(text=call.text, reasoning=call.reasoning, finish_reason=call.finish_reason)
