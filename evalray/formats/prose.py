"""A task's prose: the tests of WebUIProof and WebGen-Bench, ArtifactsBench's checklist, and WebUIProof's summary."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

from evalray.core.criteria import ChecklistItem, ProseTest
from evalray.core.outcomes import UsageError
from evalray.formats.headers import folded
from evalray.formats.messages import at, shown

_Item = TypeVar("_Item", ProseTest, ChecklistItem)
_SUMMARY = {"appearance": "Appearance", "functionality": "Functionality"}


class _Keys:
    """An object's values under any spelling of their keys. Other keys are passed over, as other columns are."""

    def __init__(self, written: object) -> None:
        if not isinstance(written, dict):
            raise UsageError(f"expected an object, not {shown(written)}.")
        self._values = {folded(str(key)): value for key, value in written.items() if value not in (None, "")}

    def value(self, *names: str) -> object:
        return next((self._values[folded(name)] for name in names if folded(name) in self._values), None)

    def texts(self, *names: str) -> list[str]:
        """Files have a list in one row where they have a text in the next."""
        value = self.value(*names)
        items = value if isinstance(value, list) else [value]
        if wrong := [
            each for each in items if isinstance(each, bool) or not isinstance(each, str | int | float | None)
        ]:
            raise UsageError(f"{names[0]!r} must be text, not {shown(wrong[0])}.")
        whole = (int(each) if isinstance(each, float) and each.is_integer() else each for each in items)
        return [text for each in whole if each is not None and (text := str(each).strip())]

    def text(self, *names: str) -> str:
        return " ".join(self.texts(*names))


def categories(written: object) -> list[str]:
    """WebGen-Bench's primary category, and then its subcategories."""
    keys = _Keys(written)
    return [keys.text("primary_category"), *keys.texts("subcategories")]


def summary_prompt(summary: object, elements: Sequence[object]) -> str:
    """WebUIProof's files hold no prompt, so this wording is ours. The tests are no part of it."""
    with at("website_summary"):
        keys = _Keys(summary)
        name, description = keys.text("name"), keys.text("description")
        parts = [f"{title}: {text}" for key, title in _SUMMARY.items() if (text := keys.text(key))]
        if not (description or parts):
            raise UsageError("it has no description, appearance or functionality.")
    opening = " ".join(filter(None, [f"Build this website: {name}." if name else "Build this website.", description]))
    listed = _Keys({"element_requirement": list(elements)}).texts("element_requirement")
    return "\n\n".join([opening, *parts, *(["\n".join(["It must have these elements:", *listed])] if listed else [])])


def summary_category(summary: object) -> str | None:
    return _Keys(summary).text("category") or None


def parse_prose_tests(written: Sequence[object]) -> tuple[ProseTest, ...]:
    return _with_own_ids([_prose_test(each, number) for number, each in enumerate(written, 1)])


def parse_test_lists(lists: Mapping[str, object]) -> tuple[ProseTest, ...]:
    """WebUIProof has a list for each category, and its ids start again in each."""
    tests = []
    for name, written in lists.items():
        category = _category(name)
        with at(name):
            if not isinstance(written, list | None):
                raise UsageError(f"expected a list of tests, not {shown(written)}.")
            some = [_prose_test(each, number) for number, each in enumerate(written or (), 1)]
        tests += [each.model_copy(update={"id": f"{category}/{each.id}", "category": category}) for each in some]
    return _with_own_ids(tests)


def _prose_test(written: object, number: int) -> ProseTest:
    with at(f"test {number}"):
        keys = _Keys({"objective": written} if isinstance(written, str) else written)
        name, procedure = keys.text("name"), keys.texts("procedure")
        objective = keys.text("objective", "task")
        expected = keys.text("expected", "expected_result", "expected_results")
        if not (objective or expected or ((name or procedure) and not keys.value("steps"))):
            hint = " A scripted check belongs in a list under 'test_cases'." * bool(keys.value("steps"))
            raise UsageError(f"it has no 'objective', 'task' or 'expected_result'.{hint}")
        stated = keys.value("category", "task_category")
        category = categories(stated)[0] if isinstance(stated, dict) else keys.text("category", "task_category")
        return ProseTest(
            id=keys.text("id") or f"t{number}",
            category=_category(category) or None,
            name=name,
            objective=objective or name or expected or procedure[0],
            preconditions=keys.text("preconditions"),
            procedure=tuple(procedure),
            expected=expected,
        )


def _category(name: str) -> str:
    """Both benchmarks have the same three, spelt differently."""
    words = "_".join(name.casefold().replace("_", " ").split()).removesuffix("_testing")
    return "functionality" if words == "functional" else words


def parse_checklist(written: Sequence[object]) -> tuple[ChecklistItem, ...]:
    items = []
    for number, item in enumerate(written, 1):
        with at(f"checklist item {number}"):
            keys = _Keys({"title": item} if isinstance(item, str) else item)
            title, description, top = keys.text("title", "content"), keys.text("description"), keys.value("max_score")
            if not (title or description):
                raise UsageError("it has no 'title' or 'description'.")
            named = {"id": keys.text("id") or f"c{number}", "title": title or description}
            scored = {"description": description if title else "", **({} if top is None else {"max_score": top})}
            items.append(ChecklistItem.model_validate(named | scored))
    return _with_own_ids(items)


def checklist_tests(written: Sequence[object]) -> tuple[ProseTest, ...]:
    """WebTestBench's items are also tests for an agent. Their `pass` and `bug` are labels, and are never read."""
    tests = []
    for number, item in enumerate(written, 1):
        keys = _Keys(item if isinstance(item, dict) else {})
        if objective := keys.text("content"):
            test_id, category = keys.text("id") or f"c{number}", _category(keys.text("class"))
            tests.append(ProseTest(id=test_id, category=category or None, objective=objective))
    return _with_own_ids(tests)


def _with_own_ids(items: Sequence[_Item]) -> tuple[_Item, ...]:
    """Models wrote these files, and may have used an id twice. The second becomes `id#2`."""
    uses, taken, renamed = Counter[str](), {each.id for each in items}, []
    for item in items:
        uses[item.id] += 1
        while uses[item.id] > 1 and f"{item.id}#{uses[item.id]}" in taken:
            uses[item.id] += 1
        renamed.append(item if uses[item.id] == 1 else item.model_copy(update={"id": f"{item.id}#{uses[item.id]}"}))
    return tuple(renamed)
