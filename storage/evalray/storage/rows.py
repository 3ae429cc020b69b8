"""What is given to the store to write."""

from collections.abc import Mapping, Sequence

Row = Mapping[str, object]
Rows = Mapping[str, Sequence[Row]]  # by table
