import json

import pytest

from evalray.core.outcomes import UsageError
from evalray.core.tasks import Task
from evalray.formats import read_tasks


def write(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def task(name):
    return {"id": name, "prompt": "p"}


def ids(location):
    return [task.id for task in read_tasks(str(location))]


def test_csv_cells_hold_lists_as_json(tmp_path):
    (tmp_path / "t.csv").write_text(
        "Task ID,question,criteria,tags,Has Interaction,test_cases,difficulty,notes\n"
        'a,A timer,"[""It starts""]",,FALSE,"[{""steps"": [{""action"": ""assert_a11y_basic""}]}]",3,x\n'
    )
    [read] = read_tasks(str(tmp_path))
    assert [check.id for check in read.checks] == ["tc_000"]
    assert read.model_copy(update={"checks": (), "metadata": {}}) == Task(
        id="a", prompt="A timer", criteria=("It starts",), has_interaction=False, difficulty="3"
    )


def test_a_renamed_column_wins_over_the_usual_one(tmp_path):
    path = write(tmp_path / "t.jsonl", {"id": 1, "index": 9, "prompt": "no", "instruction": "yes"})
    columns = {"id": "index", "prompt": "instruction", "response": "output"}
    assert list(read_tasks(path, columns)) == [Task(id="9", prompt="yes", metadata={"id": 1, "prompt": "no"})]


@pytest.mark.parametrize(
    ("row", "columns", "message"),
    [
        ({"id": 1, "request": "p"}, {}, r"t.jsonl:1: there is no 'prompt'.*request.*columns.prompt="),
        (task("a"), {"prompt": "instruction"}, r"t.jsonl:1: there is no 'prompt'"),
        (task("a"), {"promt": "x"}, r"columns.promt: .* Did you mean 'prompt'"),
        (
            task("a") | {"rubric": []},
            {"criteria": "rubrik"},
            r"no row has that column. Did you mean 'rubric'",
        ),
        (task(None), {}, r"t.jsonl:1: the id is empty"),
        (task(True), {}, r"'id' must be text"),
        ({"id": 1, "prompt": " "}, {}, r"the prompt is empty"),
        (task("a") | {"criteria": "It works"}, {}, r"'criteria' must be a JSON list"),
        (task("a") | {"criteria": [{"title": "x"}]}, {}, r"each of 'criteria' must be text"),
        (task("a") | {"has_interaction": "maybe"}, {}, r"t.jsonl:1: 'has_interaction' is 'maybe'"),
    ],
)
def test_a_bad_row_or_setting_is_explained(tmp_path, row, columns, message):
    with pytest.raises(UsageError, match=message):
        list(read_tasks(write(tmp_path / "t.jsonl", row), columns))


def test_a_repeated_id_names_both_places(tmp_path):
    write(tmp_path / "a.jsonl", task(0), task(1))
    write(tmp_path / "b.jsonl", task("1"))
    with pytest.raises(UsageError, match=r"b.jsonl:1: the id '1' is also at .*a.jsonl:2"):
        ids(tmp_path)


def test_folders_and_globs_give_each_table_once_in_order(tmp_path):
    for name in ("b.jsonl", "a/z.jsonl", ".hidden.jsonl", ".git/x.json", "node_modules/y.json", "LICENSE"):
        write(tmp_path / name, task(name))
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert ids(tmp_path) == ids(tmp_path / "*") == ["a/z.jsonl", "b.jsonl"]
    (tmp_path / "a" / "loop").unlink()
    assert ids(tmp_path / "**") == ids(tmp_path / "**" / "*.json*") == ["a/z.jsonl", "b.jsonl"]


def test_a_path_that_exists_is_not_a_glob(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write(tmp_path / "t[1].jsonl", task("literal"))
    write(tmp_path / "t1.jsonl", task("matched"))
    assert ids("~/t[1].jsonl") == ["literal"]


@pytest.mark.parametrize(
    ("location", "message"),
    [
        ("data/task.jsonl", "Did you mean 'tasks.jsonl'"),
        ("dta/tasks.jsonl", "Did you mean 'data'"),
        ("data/*.csv", "no file or folder matches"),
        ("s3://bucket/tasks.jsonl", "local files"),
        ("", "path is empty"),
    ],
)
def test_a_missing_path_is_explained(tmp_path, monkeypatch, location, message):
    write(tmp_path / "data" / "tasks.jsonl", task("a"))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=message):
        ids(location)


@pytest.mark.parametrize(("name", "counts"), [("tasks", (400, 6000)), ("tasks-zh-3d.jsonl", (20, 328))])
def test_all_of_htmlbench_loads(shared_data, name, counts):
    tasks = list(read_tasks(str(shared_data / "htmlbench" / name)))
    assert (len(tasks), sum(len(task.checks) for task in tasks)) == counts


@pytest.mark.parametrize("cell", ["game, 3d", "game;3d", "['game', '3d']", '["game", "3d"]'])
def test_tags_are_read_as_people_and_pandas_write_them(tmp_path, cell):
    [read] = read_tasks(write(tmp_path / "t.jsonl", task("a") | {"tags": cell}))
    assert read.tags == ("game", "3d")


def test_a_prompt_can_be_messages_but_only_of_text(tmp_path):
    messages = [{"role": "system", "content": "s"}, {"role": "user", "content": [{"type": "text", "text": "p"}]}]
    assert list(read_tasks(write(tmp_path / "t.jsonl", {"id": "a", "prompt": messages}))) == [
        Task(id="a", prompt="p", system_prompt="s")
    ]
    messages[1]["content"].append({"type": "image_url", "image_url": {"url": "a.png"}})
    with pytest.raises(UsageError, match=r"t.jsonl:1: .* has an image"):
        ids(write(tmp_path / "t.jsonl", {"id": "a", "prompt": messages}))


def test_webtestbenchs_labels_never_reach_a_task(tmp_path):
    item = {"id": 4, "content": "Tags can be added.", "class": "functionality"}
    row = {"index": "w1", "instruction": "p", "category": "Search"}
    [labelled] = read_tasks(
        write(tmp_path / "t.jsonl", row | {"checklist": [item | {"pass": False, "bug": "None is."}]})
    )
    assert [labelled] == list(read_tasks(write(tmp_path / "t.jsonl", row | {"checklist": [item]})))
    assert [(each.id, each.title) for each in labelled.checklist] == [("4", item["content"])]
    assert [(each.id, each.objective, each.category) for each in labelled.prose_tests] == [
        ("4", item["content"], "functionality")
    ]
