import csv
import io
import json
import sys

import pytest

from evalray.cli.sql import command
from evalray.core.outcomes import UsageError
from evalray.storage.store import Store
from support.commands import Shell

ODD = {
    "NULL": None,
    "sum(2)": 2,
    "1.5::DECIMAL(4, 2)": 1.5,
    "'nan'::DOUBLE": None,
    "'\\xFF'::BLOB": "/w==",
    "{'a': [1, NULL]}": {"a": [1, None]},
    "MAP {'a': 1}": [["a", 1]],
    "'a'::ENUM('a')": "a",
    "union_value(n := 2)": 2,
    "'00000000-0000-0000-0000-000000000001'::UUID": "00000000-0000-0000-0000-000000000001",
    "INTERVAL 90 MINUTE": "01:30:00",
    "'infinity'::DATE": "infinity",
    "'2020-01-02 03:04:05.123456789'::TIMESTAMP_NS": "2020-01-02 03:04:05.123456789",
    "'03:04:05+02'::TIMETZ": "03:04:05+02",
    "'101'::BIT": "101",
    "123::BIGNUM": "123",
    "340282366920938463463374607431768211455::UHUGEINT": "340282366920938463463374607431768211455",
    "1::VARIANT": "1",
    "{'DATE': 1}": {"DATE": 1},
    "'数据 \udcff'": "数据 \ufffd",
}


@pytest.fixture
def sql(tmp_path, capsys):
    Store.create(tmp_path)

    def printed(query, format):
        assert command(str(tmp_path), query, format) == 0
        return capsys.readouterr().out

    return printed


def test_every_type_prints_in_every_format(sql):
    query = "SELECT now() AS now, " + ", ".join(f"{value} AS c{at}" for at, value in enumerate(ODD))
    [row] = json.loads(sql(query, "json"))
    assert list(row.values())[1:] == list(ODD.values())
    assert [len(line) for line in csv.reader(io.StringIO(sql(query, "csv")))] == [len(row)] * 2
    assert "01:30:00" in sql(query, "table")


def test_no_rows_repeated_names_and_order(sql):
    assert json.loads(sql("FROM samples", "json")) == json.loads(sql("SET threads = 1", "json")) == []
    assert json.loads(sql("SELECT 1 AS a, 2 AS a", "json")) == [{"a": 1, "a_1": 2}]
    assert sql("SELECT range AS n FROM range(3) ORDER BY n DESC", "csv") == "n\n2\n1\n0\n"


@pytest.mark.parametrize("query", ["SHOW TABLES", "DESCRIBE summary", "SUMMARIZE samples", "EXPLAIN FROM range(2)"])
def test_statements_that_are_not_selects(sql, query):
    assert json.loads(sql(query, "json"))


def test_a_last_comment_a_pivot_and_the_line_of_an_error(sql):
    assert sql("SELECT 'é;' AS t; -- the end; really", "csv") == "t\né;\n"
    assert sql("PIVOT (FROM (VALUES ('a'), ('b'), ('b')) AS t(x)) ON x -- two", "csv") == "a,b\n1,2\n"
    with pytest.raises(UsageError, match="LINE 2:"):
        sql("SELECT 1,\n  nope\nFROM samples", "csv")


def test_a_pages_text_can_drive_neither_a_terminal_nor_a_spreadsheet(sql):
    assert "\\x1b[2J[red]" in sql("SELECT chr(27) || '[2J[red]' AS t", "table")
    assert sql("SELECT '=1+1' AS t, -1 AS n", "csv") == "t,n\n'=1+1,-1\n"


def test_a_long_table_says_what_it_left_out(sql):
    assert "and 5 more rows" in sql("FROM range(1005)", "table")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sql", "store", "FROM sample"], "samples"),
        (["sql", "nowhere", "SELECT 1"], "not an evalray store"),
        (["run", "store=new", "responses=gone\udcff.jsonl"], "no file or folder matches"),
    ],
)
def test_a_mistake_is_a_message_and_exit_code_2(tmp_path, arguments, message):
    Store.create(tmp_path / "store")
    code, output = Shell(tmp_path).run(*arguments)
    assert (code, message in output, "Traceback" in output) == (2, True, False)
    assert not (tmp_path / "new").exists()


def test_a_query_does_not_wait_for_what_only_a_run_needs(tmp_path):
    script = "import sys, evalray.cli.main, evalray.cli.sql; print({'ray', 'hydra', 'openai'} & set(sys.modules))"
    assert Shell(tmp_path).run("-c", script, program=sys.executable) == (0, "set()\n")
