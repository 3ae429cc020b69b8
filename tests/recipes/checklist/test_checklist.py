import pytest

from evalray.core.attempts import Undecided
from evalray.core.criteria import ChecklistItem
from evalray.core.tasks import Task
from evalray.recipes.checklist import Checklist
from support.judges import grade, judged
from support.traces import with_finding

LISTED = Task(
    id="t",
    prompt="A counter",
    checklist=(ChecklistItem(id="1", title="Counts", max_score=30), ChecklistItem(id="2", title="Looks")),
)


def test_a_task_without_a_checklist_has_no_rubric():
    assert [Checklist().rubric(each, has_model=True) for each in (LISTED, Task(id="t"))] == ["checklist", None]


async def test_a_blank_page_scores_nothing_and_costs_nothing(counter):
    trace, evidence = counter
    verdict, requests = await judged(Checklist(), LISTED, (with_finding(trace, "blank_page"), evidence))
    assert (verdict.score, requests) == (0, [])


async def test_a_checklist_is_scored_out_of_its_items_points(counter):
    verdict, requests = await judged(
        Checklist(), LISTED, counter, item=lambda r: grade(24 if "Counts" in r.prompt else 1)
    )
    assert (verdict.score, [each.value for each in verdict.rulings]) == (62.5, [0.8, 0.1])
    assert '+ "Count: 1"' in requests[0].prompt
    with pytest.raises(Undecided, match="no verdict on 2") as raised:
        await judged(Checklist(), LISTED, counter, item=grade(24))  # over the second item's points
    assert (raised.value.verdict.score, [each.value for each in raised.value.verdict.rulings]) == (None, [0.8, None])
