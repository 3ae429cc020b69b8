"""Which column is the answer, and whose answer it is."""

import io
import json
import zipfile

import pytest

from evalray.core.outcomes import UsageError
from evalray.formats import read_responses

PAGE = "<html><p>hi</p></html>"
ONE, TWO = [{"id": 1, "response": "a"}], [{"id": 2, "response": "a"}]


@pytest.mark.parametrize(
    ("row", "rival"),
    [
        ({"answer": "A clock.", "output": "No."}, "output"),
        ({"answer": "A clock.", "page": PAGE}, "page"),
        ({"answer": PAGE, "messages": [{"role": "assistant", "content": "No."}]}, "messages"),
        ({"response": "<div>a</div>", "Model Output": PAGE}, "Model Output"),
    ],
)
def test_two_columns_that_could_be_the_answer_are_both_named(read, row, rival):
    first = next(iter(row))
    with pytest.raises(UsageError, match=rf"m.jsonl:1: both '{first}' and '{rival}' .*columns.response={rival}"):
        read({"m.jsonl": [{"id": 1, **row}]})
    assert read({}, response=first) == {"m 1 0": row[first]}


def test_a_page_that_was_extracted_from_the_answer_is_no_rival(read):
    assert read({"m.jsonl": [{"id": 1, "answer": f"Here: {PAGE}", "output": PAGE}]}) == {"m 1 0": f"Here: {PAGE}"}


@pytest.mark.parametrize(
    ("files", "keys"),
    [
        ({"m.jsonl": [ONE[0] | {"model_name": "a"}, TWO[0] | {"Model Name": "b"}]}, "a 1, b 2"),
        ({"a/responses.jsonl": ONE, "b/responses.jsonl": TWO}, "a 1, b 2"),
        ({"a/part-1.jsonl": ONE, "a/part-2.jsonl": TWO, "b/output.jsonl": ONE}, "a 1, a 2, b 1"),
        ({"a/run/web.jsonl": ONE, "b/run/web.jsonl": ONE}, "a 1, b 1"),
        ({"a/x.jsonl": ONE, "a/y.jsonl": TWO, "b/x.jsonl": ONE, "b/y.jsonl": TWO}, "a 1, a 2, b 1, b 2"),
        ({f"{run}/{model}.jsonl": ONE for run in "xy" for model in "ab"}, "x/a 1, x/b 1, y/a 1, y/b 1"),
        ({"easy/a.jsonl": ONE, "hard/a.jsonl": TWO}, "a 1, a 2"),
        ({"gpt-4o/web.jsonl": ONE, "claude/web.jsonl": TWO}, "claude 2, gpt-4o 1"),
        ({"ours/web.jsonl": ONE, "theirs/web.jsonl": TWO}, "ours 1, theirs 2"),
        ({"ours/web/1.html": PAGE, "theirs/web/2.html": PAGE}, "ours 1, theirs 2"),
        ({"forms/qwen3.jsonl": ONE, "games/qwen3.jsonl": TWO}, "qwen3 1, qwen3 2"),
        ({"2025-01/a.jsonl": ONE, "2025-02/a.jsonl": TWO}, "a 1, a 2"),
        ({"x/a.jsonl": ONE, "x/b.jsonl": ONE, "y/a.jsonl": TWO, "y/b.jsonl": TWO}, "a 1, b 1, a 2, b 2"),
        (
            {"x/glm.jsonl": ONE, "x/gpt.jsonl": TWO, "y/glm.jsonl": ONE, "y/gpt.jsonl": TWO},
            "x/glm 1, x/gpt 2, y/glm 1, y/gpt 2",
        ),
        ({"m.csv": "id;response;tokens\n1;x;5\nGesamtergebnis;;5\nSUM:;;5\n"}, "m 1"),
        ({"a/outputs/1.html": PAGE, "b/outputs/2.html": PAGE}, "a 1, b 2"),
        ({"a.jsonl": ONE, "config.json": {"model": "b", "prompt": "Be brief."}}, "a 1"),
        ({"m.json": {"model": "a", "results": ONE + TWO}}, "a 1, a 2"),
        ({"total.csv": "id,model,sample,response\n1,a,0,x\nTotal,,0,\n"}, "a 1"),
        ({"m.csv": "model,id,response\na,1,x\nGrand total,1,\n"}, "a 1"),
        ({"m.csv": "id,model,response\n1,,x\n"}, "m 1"),
        ({"m.csv": "id,model,response\n1,\u00e9,x\n2,e\u0301,x\n"}, "\u00e9 1, \u00e9 2"),
    ],
)
def test_models_neither_merge_nor_appear(read, files, keys):
    assert ", ".join(key.removesuffix(" 0") for key in read(files)) == keys


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,a,x\n2,,x", r"m.csv:3: the model is empty"),
        ("1,,x\n2,a,x", r"m.csv:2: the model is empty"),
        ("1,a,x\nAll rows,,", r"m.csv:3: the model is empty"),
        ("1,a,x\n2,A,x", r"m.csv:3: the model 'A' looks like 'a' at .*m.csv:2"),
    ],
)
def test_a_doubtful_model_stops_the_run(read, rows, message):
    with pytest.raises(UsageError, match=message):
        read({"m.csv": f"id,model,response\n{rows}"})


def test_a_file_that_may_hold_an_answer_is_never_skipped(read):
    with pytest.raises(UsageError, match=r"b.json:1: there is no 'response'"):
        read({"a.jsonl": ONE, "b.json": {"page": PAGE}})


def test_nexts_export_is_one_project_from_wherever_it_is_named(save):
    root = save({f"m/{task}/out/{name}": PAGE for task in "ab" for name in ("index.html", "404.html", "_next/a.js")})
    for location in (root, f"{root}/m", f"{root}/*/*/out"):
        assert [(each.key, len(each.answer.files)) for each in read_responses(location)] == [
            (("m", "a", 0), 3),
            (("m", "b", 0), 3),
        ]


def test_webgen_benchs_folder_has_one_answer_for_each_task(read):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("index.html", PAGE)
    chat = {"messages": [{"role": "assistant", "content": text} for text in "AB"], "exportDate": "2026"}
    files = {f"m/{name}.zip": buffer.getvalue() for name in ("000001", "error-000001", "error-000002")}
    files |= {f"m/{name}.json": chat for name in ("000001", "error-000001", "error-000002", "000003")}
    files |= {"m/extracted/000001/index.html": PAGE, "m/extracted/results/task_1/log.json": [{"a": 1}, {"a": 2}]}
    assert read(files) == {
        "m 000001 0": "",
        "m 000002 0": "!WebGen-Bench set it aside as a failed generation",
        "m 000003 0": "A\n\nB",
    }


@pytest.mark.parametrize(
    ("cells", "has_failed"),
    [
        ({"err": "timeout"}, True),
        ({"error": None, "Error Msg": "timeout"}, True),
        ({"api_error": {"message": "overloaded"}}, True),
        ({"success": False}, True),
        ({"success": True, "errors": [], "traceback": float("nan")}, False),
        ({"response": "I cannot.", "success": False, "errors": ["no page"]}, False),
    ],
)
def test_an_empty_answer_beside_an_error_of_any_spelling_has_failed(tmp_path, cells, has_failed):
    (tmp_path / "m.jsonl").write_text(json.dumps({"id": 1, "response": None} | cells))
    [response] = read_responses(str(tmp_path))
    assert bool(response.answer.error) == has_failed


def test_a_list_of_answers_in_a_csv_cell_is_a_list(read):
    assert read({"m.csv": f"id;response\n1;{[PAGE, 'No.']}\n2;['a']\n"}) == {
        "m 1 0": PAGE,
        "m 1 1": "No.",
        "m 2 0": "['a']",
    }


@pytest.mark.parametrize(("closing", "is_lost"), [("Done.", True), (PAGE, False)])
def test_an_app_that_an_agent_wrote_through_tools_is_not_a_zero(tmp_path, closing, is_lost):
    call = {"role": "assistant", "content": None, "tool_calls": [{"function": {"name": "write_file"}}]}
    messages = [{"role": "user", "content": "A page."}, call, {"role": "assistant", "content": closing}]
    (tmp_path / "m.jsonl").write_text(json.dumps({"id": 1, "messages": messages}))
    [response] = read_responses(str(tmp_path / "m.jsonl"))
    assert ("tool calls" in (response.answer.error or "")) is is_lost
