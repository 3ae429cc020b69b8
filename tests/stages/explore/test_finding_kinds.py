"""A kind is defined once, and the score, the repairer, the manual and a store's readers all go by that."""

import sys
from typing import get_args

import pytest

from evalray.core.outcomes import UsageError
from evalray.exploring import Activity, Finding, FindingKind, FirstLook, Laws, Probes, Trace
from evalray.judging import Models, Task
from evalray.recipes import Attempt
from evalray.recipes.htmlcure.diagnosis import diagnose
from evalray.recipes.htmlcure.operators import Order, choose_orders
from evalray.recipes.htmlcure.sources import AppSources
from evalray.stages.explore import detectors, findings
from evalray.stages.judge import FiveDimensions
from support.pages import WORKS, page
from support.traces import with_finding

TASK = Task(id="t", prompt="A counter")
TYPO = FindingKind(name="typo", explanation="A word is misspelt", hint="Spell it properly", cost=0.3)
SHOUTING = """
from evalray.core.findings import FindingKind

SHOUTING = FindingKind(name="shouting", explanation="The page shouts", hint="Lower the case", cost=0.5)


async def in_state(tab, step):
    return [SHOUTING.finding(step, "it says HELLO", element="h1")] if "<h1>HELLO" in await tab.dom() else []
"""


def reporting(*declared, name="typo"):
    class Proofreading(Activity):
        finding_kinds = declared

        async def __call__(self, tab, task, models):
            return Trace(findings=(Finding(kind=name, step=0, detail="teh"),))

    return Proofreading()


def rubric(*activities):
    return FiveDimensions().given([FirstLook(), *activities]).rubric(TASK, has_model=False)


def test_each_file_is_named_for_its_kind_and_holds_a_detector():
    hooks = set(get_args(detectors.Hook)) - {"reads"}
    for name in detectors.built_in_kinds():
        module = sys.modules[f"{findings.__name__}.{name}"]
        activities = [value for value in Activity.__subclasses__() if value.__module__ == module.__name__]
        assert activities or name in [kind.name for kind in Laws.finding_kinds] or hooks & vars(module).keys(), name


async def test_one_new_file_is_a_kind_that_is_looked_for_in_each_state(explore, tmp_path, monkeypatch, request):
    (tmp_path / "shouting.py").write_text(SHOUTING)
    monkeypatch.setattr(findings, "__path__", [*findings.__path__, str(tmp_path)])
    detectors._modules.cache_clear()
    request.addfinalizer(detectors._modules.cache_clear)
    buttons = """<button onclick="sign.innerHTML = '<h' + '1>HELLO</h1>'">Greet</button><div id="sign"></div>
        <button onclick="this.textContent = 'Done'">Change</button>"""
    trace = (await explore(page(buttons), Probes())).trace
    [finding] = trace.findings
    step = trace.steps[finding.step]
    assert (finding.kind, step.target, finding.screenshot) == ("shouting", 'button "Greet"', step.screenshot)
    assert (await FiveDimensions()(TASK, trace, bytes, Models())).dimensions["rendering"] == 0.5


async def test_an_activity_s_own_kind_costs_points_and_is_repaired(explore):
    trace = (await explore(page(WORKS), FirstLook(), reporting(TYPO))).trace
    verdict = await FiveDimensions()(TASK, trace, bytes, Models())
    assert (verdict.dimensions["rendering"], verdict.notes["rendering"]) == (0.7, "1 typo")
    attempt = Attempt(outcome="scored", trace=trace, verdict=verdict)
    assert choose_orders(["fix_interaction", "fix_errors"], 1, attempt, TASK, {}, []) == [Order("fix_errors")]
    attempt = attempt.model_copy(update={"trace": with_finding(trace, "overflow")})
    diagnosis = diagnose(attempt, TASK, AppSources(), {})
    assert "- typo: A word is misspelt. Spell it properly" in diagnosis
    assert detectors.built_in_kinds()["overflow"].hint not in diagnosis


async def test_a_kind_that_nobody_defined_is_an_error(explore):
    with pytest.raises(ValueError, match=r"nothing defines the finding kind 'tpyo'.*`finding_kinds`"):
        await explore(page(WORKS), FirstLook(), reporting(TYPO, name="tpyo"))


async def test_a_finding_has_a_step_though_no_activity_recorded_one(explore):
    class Loading(Activity):
        async def __call__(self, tab, task, models):
            await tab.load()
            return Trace()

    trace = (await explore("<p>Hello</p><script>start()</script>", Loading())).trace
    assert [(finding.kind, trace.steps[finding.step].action) for finding in trace.findings] == [
        ("uncaught_error", "load")
    ]


def test_a_kind_changes_the_rubric_s_name_as_far_as_it_changes_the_scale():
    def with_typo(**changes):
        return rubric(reporting(TYPO.model_copy(update=changes)))

    assert with_typo().startswith(f"{rubric()}@kinds-")
    assert len({with_typo(), with_typo(cost=0.4), with_typo(usable=0.5), with_typo(dimension="interaction")}) == 4
    assert (with_typo(hint="Use a dictionary"), with_typo(cost=0)) == (with_typo(), rubric())
    with pytest.raises(UsageError, match="'overflow', which has another definition"):
        with_typo(name="overflow")
