"""`evalray sql`."""

from argparse import ArgumentParser

from evalray.cli.output import print_csv, print_json, print_table
from evalray.core.cells import tuples
from evalray.storage import reader
from evalray.storage.store import Store


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("store")
    parser.add_argument("query")
    parser.add_argument("--format", choices=("table", "csv", "json"), default="table")


def command(store: str, query: str, format: str) -> int:
    answer = reader.query(Store(store), query, to_print=True)
    rows = (row for batch in answer.to_batches(1000) for row in tuples(batch))
    {"table": print_table, "csv": print_csv, "json": print_json}[format](answer.column_names, rows)
    return 0
