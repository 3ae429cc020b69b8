"""What is given to the store to write."""

from collections.abc import Mapping, Sequence

KEY_COLUMNS = ("run_id", "model", "task_id", "sample")  # they name a row's sample

Row = Mapping[str, object]
Rows = Mapping[str, Sequence[Row]]  # by table
