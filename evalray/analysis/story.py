"""All that is known of one sample. `evalray check` has no store, and is spared the time of importing one."""

import json
from dataclasses import dataclass
from typing import Any

from evalray.storage.rows import KEY_COLUMNS

Row = dict[str, Any]
DETAILS = {
    "answers": "ALL",
    "files": "path",
    "steps": "step",
    "checks": "step, check_id",
    "findings": "step, kind",
    "consequences": "number",
    "logs": "step",
    "requests": "step, url",
    "coverage": "file",
    "dimensions": "dimension",
    "episodes": "first_step",
    "rulings": "criterion_id",
    "rounds": "round, candidate",
    "repairs": "ALL",
}


@dataclass(frozen=True)
class Story:
    sample: Row
    task: Row
    settings: Row  # of the run
    details: dict[str, list[Row]]  # by table
    sections: list[Row]  # of recipes' PREFIX_story views

    def why_no_replay(self) -> str | None:
        if reasons := [section["why_no_replay"] for section in self.sections if section.get("why_no_replay")]:
            return str(reasons[0])
        if not any(each["text"] or self.details["files"] for each in self.details["answers"]):
            return "the store has neither its answer nor its files"
        return None

    def plugin_rows(self) -> dict[str, list[Row]]:
        """By table, without the columns that name the sample."""
        return {
            table: [{column: row[column] for column in row if column not in KEY_COLUMNS} for row in rows]
            for table, rows in self.details.items()
            if table not in DETAILS
        }

    def test_behind(self, ruling: Row) -> list[Row]:
        """The steps of the written test that the ruling cites, if it cites one, after the load."""
        cited = ruling["steps"][0] if ruling["steps"] else -1
        for episode in self.details["episodes"]:
            if episode["test"] and episode["first_step"] <= cited <= episode["last_step"]:
                return self.details["steps"][episode["first_step"] + 1 : episode["last_step"] + 1]
        return []

    def steps_to(self, number: int) -> list[Row]:
        """Since the page was last loaded."""
        steps = self.details["steps"][: number + 1]
        return steps[max((at for at, step in enumerate(steps) if step["action"] in ("load", "reload")), default=0) :]

    def traceback(self, finding: Row) -> str | None:
        """The server's, which is logged after the words of its finding."""
        lead = f"{finding['detail']}\n"
        logs = (log["text"] for log in self.details["logs"] if log["kind"] == "server")
        return next((text.removeprefix(lead) for text in logs if text.startswith(lead)), None)

    def failed_checks(self) -> list[tuple[Row, Row]]:
        """Each with the step that failed, as the task wrote it."""
        written = {check["id"]: check.get("steps") for check in json.loads(self.task["test_cases"] or "[]")}
        return [
            (check, written[check["check_id"]][check["failed_at"] - 1] if check["failed_at"] else {})
            for check in self.details["checks"]
            if not check["passed"]
        ]
