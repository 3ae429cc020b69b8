"""What the bar and the leaderboard show."""

from evalray.analysis.across import notes
from evalray.analysis.causes import grouped_causes
from evalray.analysis.finding_kinds import kinds_shown
from evalray.analysis.leaderboard import PASS_MARK, leaderboard
from evalray.viewer.run import Row, RunView, Values

_CAUSES = 5  # for each model


def overview(run: RunView, _: Values) -> Row:
    kinds = {name: kind.model_dump() for name, kind in kinds_shown(run.reader).items()}
    store, latest = str(run.reader.store.root), run.reader.run_id
    return {"store": store, "runs": run.rows("runs"), "kinds": kinds, **run.progress(), "run_id": latest}


def standings(run: RunView, values: Values) -> Row:
    by, zero = values.get("by") or None, bool(values.get("zero"))
    tables = run.kept(("tables", by, zero), lambda: leaderboard(run.reader, by=by, unscored_as_zero=zero))
    return {
        "tables": [table.model_dump() for table in tables],
        "pass_mark": PASS_MARK,
        "notes": notes(run.reader),
        **run.kept("counts", lambda: {"bins": run.rows("score_bins"), "findings": run.rows("finding_counts")}),
    }


def causes(run: RunView, _: Values) -> list[Row]:
    return run.kept("causes", lambda: [cause.model_dump() for cause in grouped_causes(run.reader, _CAUSES)])
