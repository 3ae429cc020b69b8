import json
import subprocess
import sys

PROGRAM = "import sys; from evalray.cli.main import main; print(main(), 'ray' in sys.modules)"


def test_a_dry_run_shows_what_was_understood_and_leaves_no_trace(tmp_path):
    rows = [
        {"id": "list", "model_name": "x", "error": "429"},
        {"id": "clock", "model_name": "x", "answer": "Here:\n```html\n<html><p>12:00\x1b</p></html>\n```"},
        {"id": "stray", "model_name": "x", "answer": ""},
    ]
    (tmp_path / "r.jsonl").write_text("\n".join(map(json.dumps, [rows[1], rows[0], rows[2]])))
    (tmp_path / "t.csv").write_text("Task ID,question\nclock,A clock.\nlist,A list.\n")
    command = ["run", "tasks=t.csv", "--dry-run", "responses=r.jsonl", "models=[y]", "samples=3"]
    done = subprocess.run([sys.executable, "-c", PROGRAM, *command], cwd=tmp_path, capture_output=True, text=True)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert lines[-1] == "0 False", done.stderr
    assert {
        "Tasks in t.csv: id=Task ID, prompt=question",
        "Responses in r.jsonl: id, response=answer, model=model_name",
        "1 responses match no task and are left out, such as 'stray' at r.jsonl:3.",
        "x 2 1 1 0",
        "y 2 0 0 6",
        "The first app, from x, clock, sample 0: index.html",
        r"<html><p>12:00\x1b</p></html>",
    } <= set(lines)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["r.jsonl", "t.csv"]
