"""What the bar and the leaderboard show."""

from evalray.analysis.finding_kinds import stored_kinds
from evalray.analysis.leaderboard import PASS_MARK, leaderboard
from evalray.analysis.runs import run_settings
from evalray.viewer.run import Row, RunView, Values


def overview(run: RunView, _: Values) -> Row:
    runs = run.rows("runs")
    kinds = {name: kind.model_dump() for name, kind in stored_kinds(run_settings(run.reader)).items()} if runs else {}
    return {"store": str(run.reader.store.root), "runs": runs, "kinds": kinds, **run.progress()}


def standings(run: RunView, values: Values) -> Row:
    by, zero = values.get("by") or None, bool(values.get("zero"))
    tables = run.kept(("tables", by, zero), lambda: leaderboard(run.reader, by=by, unscored_as_zero=zero))
    return {
        "tables": [table.model_dump() for table in tables],
        "pass_mark": PASS_MARK,
        **run.kept("counts", lambda: {"bins": run.rows("score_bins"), "findings": run.rows("finding_counts")}),
    }
