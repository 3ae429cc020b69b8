import asyncio

import pytest

from evalray.core.outcomes import HarnessFault
from evalray.models import Models
from evalray.stages.explore.deadline import Deadline


async def test_a_model_s_time_is_not_the_app_s_but_the_limit_holds_afterwards():
    deadline, answers = Deadline(0.05), []
    models = deadline.paused_for(Models())
    with pytest.raises(HarnessFault, match=r"browser\.app_deadline"):
        async with deadline.running():
            answers.append(await models.cached("call", "key", str, lambda: asyncio.sleep(0.2, "late")))
            await asyncio.Event().wait()
    assert answers == ["late"]
