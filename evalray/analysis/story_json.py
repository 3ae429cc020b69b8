"""A sample's story as one JSON object, for programs. docs/check.md lists the fields."""

from collections.abc import Callable

from evalray.analysis.finding_kinds import stored_kinds
from evalray.analysis.story import Row, Story

Picture = Callable[[str, int], str | None]
"""Saves a screenshot, given its digest and its step, and says where."""

_OF_A_FINDING = ("kind", "detail", "element", "file", "line", "source", "step")
_OF_A_CHECK = ("check_id", "name", "passed", "step", "failed_at", "expected", "found")


def story_json(story: Story, picture: Picture) -> Row:
    details = story.details
    return {
        **_some(story.sample, "outcome", "score", "rubric", "reason"),
        "findings": _findings(story, picture),
        "checks": [_some(check, *_OF_A_CHECK) for check in details["checks"]],
        "rulings": [_some(ruling, "criterion", "value", "reason", "steps") for ruling in details["rulings"]],
        "dimensions": {row["dimension"]: _some(row, "value", "note") for row in details["dimensions"]},
        **_some(story.sample, "function_coverage", "degraded"),
        "real_time": story.sample["real_time"] or [],
    }


def _some(row: Row, *names: str) -> Row:
    return {name: row.get(name) for name in names}


def _findings(story: Story, picture: Picture) -> list[Row]:
    """The minor ones come last."""
    kinds = stored_kinds(story.settings) if story.details["findings"] else {}
    findings = []
    for finding in story.details["findings"]:
        kind, step = kinds.get(finding["kind"]), finding["step"]
        caused = (row for row in story.details["consequences"] if row["cause"] == finding["number"])
        findings.append(
            {
                **_some(finding, *_OF_A_FINDING),
                "minor": bool(kind and kind.minor),
                "steps": [_some(made, "step", "action", "target", "detail") for made in story.steps_to(step)],
                "screenshot": finding["screenshot"] and picture(finding["screenshot"], step),
                "traceback": story.traceback(finding),
                "hint": kind and kind.hint,
                "consequences": [_some(row, *_OF_A_FINDING) for row in caused],
            }
        )
    return sorted(findings, key=lambda finding: finding["minor"])


def step_text(step: Row) -> str:
    return " ".join(filter(None, (step["action"], step["target"], step["detail"] and f"({step['detail']})")))
