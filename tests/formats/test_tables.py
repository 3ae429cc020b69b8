import csv
import gzip
import io
import json
import tracemalloc
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.core.outcomes import UsageError
from evalray.core.tasks import Task
from evalray.formats import read_responses, read_tasks, streams
from evalray.formats.json_rows import json_rows

ROWS = [{"id": "1", "prompt": "A clock, 时钟"}, {"id": "2", "prompt": 'Say "hi";\nthen stop'}]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
CSV = 'id,prompt\n1,"A clock, 时钟"\n2,"Say ""hi"";\nthen stop"\n'
QUICK = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def tasks_in(folder, name, content, **columns):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_tasks(str(path), columns))


CLEAN = {
    "lines.jsonl": LINES,
    "lines.json": LINES,
    "LOUD.JSONL": LINES.replace('"id"', '"ID"').replace('"prompt"', '" Prompt"'),
    "array.json": json.dumps(ROWS),
    "indented.json": json.dumps(ROWS, indent=2),
    "joined.jsonl": "\ufeff" + LINES.replace("\n", "\r\n\r\n\ufeff"),
    "numbers.jsonl": LINES.replace('"1"', "1").replace('"2"', "2.0"),
    "powershell.jsonl": LINES.encode("utf-16"),
    "wrapped.json": json.dumps({"version": float("nan"), "tasks": ROWS}, indent=1),
    "keyed.json": json.dumps({row["id"]: {"prompt": row["prompt"]} for row in ROWS}),
    "plain.csv": CSV,
    "titled.csv": "Our tasks; all of them\nModel,any\n,\n" + CSV + "Total,2\n",
    "typed.csv": CSV.replace("id,", "id, ").replace(',"', '.0, "'),
    "excel.csv": '\ufeffsep=;\r\nId;Prompt;\r\n1;A clock, 时钟;\r\n;;\r\n2;"Say ""hi"";\nthen stop";\r\n',
    "joined.csv": "\n" + CSV.replace("\n2", "\nid,prompt\n\n2"),
    "tabs.tsv": 'id\tprompt\n1\tA clock, 时钟\n2\t"Say ""hi"";\nthen stop"',
}


@pytest.mark.parametrize("name", CLEAN)
def test_every_way_of_saving_a_table_reads_alike(tmp_path, name):
    assert tasks_in(tmp_path, name, CLEAN[name]) == [Task(**row) for row in ROWS]


def test_parquet_pads_steps_with_nulls(tmp_path):
    steps = [{"action": "wait", "ms": 5, "selector": None}, {"action": "click", "ms": None, "selector": "a"}]
    rows = [{"id": 7, "prompt": "p", "tags": ["game"], "test_cases": [{"id": "c", "steps": steps}]}]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "t.parquet")
    [task] = read_tasks(str(tmp_path))
    assert (task.id, task.tags) == ("7", ("game",))
    assert [(step.ms, step.selector) for step in task.checks[0].steps] == [(5, ""), (0, "a")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.jsonl", LINES + '\n{"id": 3, oops}\n', r"t.jsonl:4: not valid JSON"),
        ("t.jsonl", LINES + '{"id": 3, "prompt": "cut', r"t.jsonl:3: not valid JSON"),
        ("t.jsonl", '{"id": 3,\n' + LINES, r"t.jsonl:1: not valid JSON .* on line 2"),
        ("t.jsonl", LINES + '"text"', r"t.jsonl:3: a row must be a JSON object"),
        ("t.jsonl", LINES.encode() + b'{"id": "\xe9"}', r"t.jsonl:3: the text is not UTF-8"),
        ("t.json", json.dumps(ROWS, indent=1)[:-2], r"t.json:9: .*ends before the array"),
        ("t.json", "[" * 100_000, r"t.json:1: not valid JSON"),
        ("t.json", json.dumps({"train": ROWS, "test": ROWS}), r"t.json: both 'train' and 'test' hold rows"),
        ("t.json", "[]", r"found no tasks"),
        ("t.csv", "", r"found no tasks"),
        ("t.csv", CSV + "3,a,b\n", r"t.csv:5: the row has 3 cells"),
        ("t.csv", CSV + "3\n", r"t.csv:5: the row has 1 cell"),
        ("t.csv", CSV + '3,"open\n4,b\n', r"t.csv:5: a quoted cell is broken"),
        ("t.csv", "id,prompt,Prompt\n1,a,b\n", r"t.csv:2: two columns are both read as 'prompt'"),
        ("t.parquet", "not Parquet at all", r"t.parquet: not a readable Parquet file"),
        ("t.xlsx", "PK", r"found no tasks.*\.parquet"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_named_with_its_line(tmp_path, name, content, message):
    with pytest.raises(UsageError, match=message):
        tasks_in(tmp_path, name, content)


def test_a_lone_surrogate_loses_no_row(tmp_path):
    content = b'{"id": "\\ud83d", "prompt": "a\xed\xa0\xbdb", "tags": "[\\"\\\\udc00\\"]"}'
    assert tasks_in(tmp_path, "t.jsonl", content) == [Task(id="\ufffd", prompt="a\ufffdb", tags=("\ufffd",))]


def test_a_cell_can_hold_megabytes(tmp_path):
    prompt = "line\r\n" * 400_000
    assert tasks_in(tmp_path, "t.csv", f'id,prompt\n1,"{prompt}"\n')[0].prompt == prompt


@pytest.mark.parametrize("first_row", ["", '{"id": oops},'], ids=["sound", "broken"])
def test_an_array_on_one_line_is_never_held_whole(tmp_path, first_row):
    rows = ",".join(json.dumps({"id": number, "response": "x" * 100_000}) for number in range(200))
    (tmp_path / "m.json").write_text(f"[{first_row}{rows}]")
    tracemalloc.start()
    try:
        count = sum(1 for _ in read_responses(str(tmp_path)))
    except UsageError:
        count = None
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert count == (None if first_row else 200)
    assert peak < len(rows) / 2


class Trickle(io.StringIO):
    buffer = SimpleNamespace()

    def read(self, size):
        return super().read(3)


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text('a"\\\n时😀', max_size=8),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)


@QUICK
@given(st.lists(st.dictionaries(st.sampled_from("abc"), JSON_VALUES, max_size=3), max_size=4), st.booleans())
def test_json_is_decoded_wherever_a_read_ends(rows, as_array):
    lines = [json.dumps(row) for row in rows]
    text = "[" + ",\n".join(lines) + "]" if as_array else "\n".join(lines)
    assert list(json_rows(Trickle(text), "t")) == list(enumerate(rows, 1))


@QUICK
@given(st.lists(st.text('a,;\t"\r\n é\0', max_size=12), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_csv_cells_come_back_exactly(tmp_path_factory, answers, delimiter):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "response"), *enumerate(answers)])
    assert [response.answer.text for response in read_responses(str(path))] == answers


@pytest.mark.parametrize(("ending", "codec"), [("gz", "gzip"), ("zst", "zstd")])
def test_a_compressed_file_is_read_whole_or_refused(tmp_path, ending, codec):
    parts = [pa.compress(part.encode(), codec, asbytes=True) for part in (CSV[:20], CSV[20:])]
    assert tasks_in(tmp_path, f"t.csv.{ending}", b"".join(parts)) == [Task(**row) for row in ROWS]
    with pytest.raises(UsageError, match=rf"t.csv.{ending}: "):
        tasks_in(tmp_path, f"t.csv.{ending}", b"".join(parts)[:-9])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.jsonl.gz", '{"id": "' + "a" * 2**22, "a row holds more than 2 MiB"),
        ("t.jsonl.gz", "\n" * 2**22, "a row holds more than 2 MiB"),
        ("t.csv.gz", "id,prompt\n1," + "a" * 2**22, "a row holds more than 2 MiB"),
        ("t.csv.gz", "id,prompt\n" + "".join(f"{n},{'a' * 2**19}\n" for n in range(16)), "inflates past"),
    ],
    ids=["text", "space", "cell", "rows"],
)
def test_a_file_is_refused_at_its_limits(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(streams, "ROW_LIMIT", 2**21)
    monkeypatch.setattr(streams, "INFLATION_ALLOWANCE", 2**22)
    with pytest.raises(UsageError, match=message):
        tasks_in(tmp_path, name, gzip.compress(content.encode()))
