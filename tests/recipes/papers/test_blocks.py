import json
import math

import pytest

from evalray.core.outcomes import Unscorable
from evalray.core.samples import Answer
from evalray.models import Unanswered
from evalray.recipes.papers import Ranker
from evalray.recipes.papers.blocks import merged, split
from evalray.recipes.papers.specification import Specification
from support.model_server import Completion, ModelServer
from support.papers import SPECIFICATION, component
from support.roles import models_at

JPEG = b"\xff\xd8\xff"


async def ranked(word, number):
    with ModelServer(lambda request: number if "percent" in request.prompt else word) as server:
        async with models_at(server, "judge") as models:
            return await Ranker()("A wave", [JPEG + b"1", JPEG + b"2"], models)


async def test_yes_is_weighed_against_no_in_every_spelling():
    chances = {"Yes": 0.4, " yes": 0.2, "NO": 0.2, "Maybe": 0.2}
    word = Completion("**Yes", logprobs=[{"**": 0}, {name: math.log(each) for name, each in chances.items()}])
    assert await ranked(word, "") == (pytest.approx([0.75, 0.75]), "logprobs")


@pytest.mark.parametrize("word", ["Yes", Completion("The", logprobs=[{"The": -0.01, "Yes": -9}])])
async def test_without_log_probabilities_the_model_states_a_number(word):
    assert await ranked(word, '{"percent": 30}') == ([0.3, 0.3], "stated")
    with pytest.raises(Unanswered):
        await ranked(word, '{"percent": 130}')


@pytest.mark.parametrize("points", [[1, 2], [1, 2, 3, 4], "all"])
async def test_a_split_that_loses_a_point_gives_way_to_the_modules_and_is_not_asked_for_again(points):
    with ModelServer(
        lambda _: json.dumps({"blocks": [{"name": "A", "content": "B", "interactions": points}]})
    ) as server:
        async with models_at(server) as models:
            blocks = await split(Specification(**SPECIFICATION), models.subject, 8)
    assert [(each.name, each.interactions) for each in blocks] == [("Overview", []), ("Simulation", [1, 2, 3])]
    assert len(server.requests) == 1


def test_a_block_that_would_take_over_the_page_is_not_merged():
    mounting = component("A").replace("const SIZE", "createRoot(document.body).render(<App />);\nconst SIZE")
    with pytest.raises(Unscorable, match="must not mount itself"):
        merged("", [("A", Answer(text=mounting))])
