"""How likely a vision model is to say that a block looks right."""

import math
import re
from collections.abc import Sequence

from pydantic import BaseModel, Field

from evalray.generating import ModelCall
from evalray.judging import Models, blockquote, conversation, gather_all
from evalray.recipes import Stage, prompt

_MAX_BRIEF = 6000
_IN_A_WORD = "Does the screenshot show a good version of this block? Reply with one word: yes or no."
_AS_A_NUMBER = (
    "How likely is it that the screenshot shows a good version of this block? "
    'Reply with one JSON object alone: {"percent": a number from 0 to 100}'
)


class _Stated(BaseModel):
    percent: float = Field(ge=0, le=100, strict=True)


class Ranker(Stage):
    # The model that ranks variants; by default the judge. Name it to keep the same apps under another judge.
    model: str | None = None

    @property
    def named_models(self) -> tuple[str, ...]:
        return (self.model,) if self.model else ()

    async def __call__(self, brief: str, screenshots: Sequence[bytes], models: Models) -> tuple[list[float], str]:
        """Each screenshot's probability of "yes", and how they were got. All are got in the same way."""
        model = models.named(self.model) if self.model else models.role("judge")
        described = f"The block:\n{blockquote(brief, _MAX_BRIEF)}"

        async def measured(screenshot: bytes) -> float | None:
            messages = conversation(prompt(__name__, "rank"), described, _IN_A_WORD, images=(screenshot,))
            asked = await model.complete(messages, role="ranker", parameters={"logprobs": True, "top_logprobs": 5})
            return probability_of_yes(asked)

        async def stated(screenshot: bytes) -> float:
            messages = conversation(prompt(__name__, "rank"), described, _AS_A_NUMBER, images=(screenshot,))
            return (await model.ask(messages, _Stated, role="ranker")).percent / 100

        # The first shows whether the server has log-probabilities, before the others are paid for.
        if (first := await measured(screenshots[0])) is not None:
            others = [each for each in await gather_all(map(measured, screenshots[1:])) if each is not None]
            if len(others) == len(screenshots) - 1:
                return [first, *others], "logprobs"
        return await gather_all(map(stated, screenshots)), "stated"


def probability_of_yes(call: ModelCall) -> float | None:
    """Against "no", in any spelling, at the reply's first word."""
    first = next((each for each in call.logprobs or () if _word(each.text)), None)
    mass = {"yes": 0.0, "no": 0.0}
    for text, logarithm in first.choices.items() if first else ():
        if _word(text) in mass:
            mass[_word(text)] += math.exp(min(logarithm, 0))
    # A model that was about to say something else has not answered.
    return mass["yes"] / total if (total := sum(mass.values())) >= 0.1 else None


def _word(token: str) -> str:
    return re.sub(r"[^a-z]", "", token.lower())
