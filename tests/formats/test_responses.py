import json
from collections import Counter

import pytest

from evalray.core.outcomes import UsageError
from evalray.core.samples import Answer
from evalray.core.tasks import Task
from evalray.formats import read_responses

PAGE = "<!DOCTYPE html><p>hi</p>"


def lay_out(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(root)


def answers(location):
    return {f"{r.model}/{r.task_id}": list(r.answer.files) for r in read_responses(str(location))}


def test_rows_keep_what_they_carry(tmp_path):
    rows = [
        {"id": 1, "response": " a\n", "reasoning": "hm", "finish_reason": "length"},
        {"id": 1, "answer": None, "model": "other", "sample": 2.0, "question": "q", "criteria": ["c"]},
        {"id": "row-3", "task_id": 3, "response": float("nan"), "answer": "the reference"},
    ]
    first, second, third = read_responses(lay_out(tmp_path, {"gpt-4.1.jsonl": rows, "NOTICE": "x"}))
    assert (first.model, first.task_id, first.index, first.task) == ("gpt-4.1", "1", 0, None)
    assert first.answer == Answer(text=" a\n", reasoning="hm", finish_reason="length")
    assert (second.model, second.index, second.answer) == ("other", 2, Answer())
    assert second.task == Task(id="1", prompt="q", criteria=("c",))
    assert second.origin == f"{tmp_path}/gpt-4.1.jsonl:2"
    assert (third.task_id, third.answer) == ("3", Answer())


def test_names_given_for_the_tasks_need_not_be_in_the_responses(tmp_path):
    location = lay_out(tmp_path, {"m.csv": "id,output\n1,page\n"})
    [response] = read_responses(location, {"id": "index", "prompt": "instruction", "response": "output"})
    assert (response.task_id, response.answer.text) == ("1", "page")


ROW = {"id": 1, "response": "a"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"m.jsonl": [ROW, {"id": 2, "output": "a"}]}, r"m.jsonl:2: there is no 'response' column"),
        ({"m.jsonl": [ROW | {"response": {"text": "a"}}]}, r"m.jsonl:1: 'response' must be text"),
        ({"m.jsonl": [ROW | {"sample": -1}]}, r"m.jsonl:1: 'sample' must be a whole number"),
        ({"m.jsonl": [ROW, ROW | {"sample": 1}, ROW]}, r"m.jsonl:3: .* at .*m.jsonl:1\. .*'sample'"),
        ({"m/t.html": PAGE, "m/t/index.html": PAGE}, r"m/t.html: model 'm' also answers 't' at .*m/t\."),
        ({"LICENSE": "x", "m.jsonl": "\n"}, r"found no responses"),
        (
            {f"m/{n}.html": PAGE for n in "abc"} | {"m/index.html": '<a href="a.html"><a href="b.html">"c.html"'},
            r"either one app or a list of separate pages",
        ),
    ],
)
def test_bad_responses_are_explained(tmp_path, files, message):
    with pytest.raises(UsageError, match=message):
        list(read_responses(lay_out(tmp_path, files)))


def test_a_tree_of_models_holds_pages_and_projects(tmp_path):
    files = {
        "a/one.v2.html": PAGE,
        "a/two/index.html": PAGE,
        "a/two/unused.html": PAGE,
        "a/three/package.json": "{}",
        "a/three/node_modules/x/index.js": "",
        "a/three/.git/HEAD": "",
        "b/site/index.html": "<a href=docs/>Docs</a> <a href='about.html#team'>Us</a>",
        "b/site/about.html": PAGE,
        "b/site/docs/index.html": PAGE,
        "c/flask/app.py": "",
        "c/flask/templates/index.html": PAGE,
    }
    expected = {
        "a/one.v2": ["index.html"],
        "a/three": ["package.json"],
        "a/two": ["index.html", "unused.html"],
        "b/site": ["about.html", "docs/index.html", "index.html"],
        "c/flask": ["app.py", "templates/index.html"],
    }
    assert answers(lay_out(tmp_path, files)) == answers(tmp_path / "*" / "*") == expected


def test_one_of_a_folders_pages_can_be_called_index(tmp_path):
    lay_out(tmp_path, {"m/index.html": PAGE, "m/shop.html": '<a href="index.html">Home</a>'})
    assert answers(tmp_path) == answers(tmp_path / "m") == {"m/index": ["index.html"], "m/shop": ["index.html"]}


def test_the_current_folder_has_a_name(tmp_path, monkeypatch):
    lay_out(tmp_path, {"m/app/index.html": "<script src=app.js></script>", "m/app/app.js": ""})
    monkeypatch.chdir(tmp_path / "m" / "app")
    assert answers(".") == {"m/app": ["app.js", "index.html"]}
    assert answers("index.html") == {"app/index": ["app.js", "index.html"]}


def test_a_page_brings_the_assets_that_it_names_and_nothing_else(tmp_path):
    names = [
        "./css/my%20style.css?v=2",
        "js/app.js",
        "other.html",
        "../out.js",
        "link.js",
        ".env.js",
        "key.pem",
    ]
    files = {
        "m/t.html": "".join(f'<x href="{name}">' for name in names),
        "m/css/my style.css": "p { background: url(../dot.png) }",
        "m/js/app.js": "import './lib.js'; fetch(`data.json`)",
        "m/other.html": PAGE,
    } | dict.fromkeys(["m/dot.png", "m/js/lib.js", "m/data.json", "m/b.js", "out.js", "m/.env.js", "m/key.pem"], "1")
    lay_out(tmp_path, files)
    (tmp_path / "m" / "link.js").symlink_to(tmp_path / "out.js")
    assert answers(tmp_path) == {
        "m/other": ["index.html"],
        "m/t": ["css/my style.css", "data.json", "dot.png", "index.html", "js/app.js", "js/lib.js"],
    }


def test_a_project_follows_no_link_out_of_itself(tmp_path):
    lay_out(tmp_path, {"m/t/index.html": PAGE, "private/notes.txt": "x"})
    project = tmp_path / "m" / "t"
    (project / "file").symlink_to(tmp_path / "private" / "notes.txt")
    (project / "folder").symlink_to(tmp_path / "private")
    (project / "copy.txt").symlink_to(project / "index.html")
    assert answers(project) == {"m/t": ["copy.txt", "index.html"]}


def test_a_huge_project_is_refused(tmp_path):
    lay_out(tmp_path, {"index.html": PAGE})
    with (tmp_path / "video.mp4").open("wb") as file:
        file.truncate(65 * 2**20)
    with pytest.raises(UsageError, match="65 MiB, and the limit is 64"):
        answers(tmp_path)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("\ufeff<p>é时\r\n", "utf-8"),
        ("<p>é时", "utf-16"),
        ('<meta charset="gbk"><p>时钟', "gbk"),
        ("<p>café €", "cp1252"),
    ],
)
def test_a_page_arrives_as_utf8(tmp_path, text, encoding):
    [response] = read_responses(lay_out(tmp_path, {"t.html": text.encode(encoding)}))
    assert response.answer == Answer(files={"index.html": text.encode()})


def test_interactscience_carries_its_prompts(shared_data):
    responses = list(read_responses(str(shared_data / "interactscience")))
    assert list(Counter(response.model for response in responses).values()) == [25] * 8
    assert all(response.task.prompt and response.task.system_prompt for response in responses)
