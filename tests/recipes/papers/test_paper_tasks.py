import csv
import json
import pickle

import pytest

from evalray.core.keys import content_key
from evalray.core.outcomes import UsageError
from evalray.formats import read_tasks
from evalray.recipes.papers.specification import Specification
from evalray.recipes.papers.tasks import Paper, PaperReader, paper_of, with_pdf
from support.commands import write_rows
from support.papers import SPECIFICATION
from support.pdfs import SHORT_PAPER, column, pdf_of


def read(path, **columns):
    return list(PaperReader(str(path), columns))


def test_a_folder_gives_a_task_for_each_paper_and_specification(tmp_path):
    (tmp_path / "waves.PDF").write_bytes(SHORT_PAPER)
    (tmp_path / "prose.txt").write_bytes("A wave\r\nwith a slider.".encode("utf-16"))
    (tmp_path / "whole.json").write_text(json.dumps(SPECIFICATION, indent=2))
    (tmp_path / "README.md").write_text("My papers")
    prose, waves, whole = read(tmp_path)
    assert (prose.id, prose.prompt, paper_of(prose)) == ("prose", "A wave\nwith a slider.", Paper())
    assert (whole.id, whole.prompt) == ("whole", str(Specification(**SPECIFICATION)))
    assert (waves.id, waves.paper.pdf) == ("waves", b"")


def test_a_paper_travels_with_its_sample_and_is_known_by_its_content(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "p.pdf").write_bytes(SHORT_PAPER)
    [task], [moved] = read(tmp_path / "a"), read(tmp_path / "b")
    assert pickle.loads(pickle.dumps(with_pdf(task))).paper.pdf == SHORT_PAPER
    assert content_key(task) == content_key(moved) == content_key(with_pdf(task))
    (tmp_path / "a" / "p.pdf").write_bytes(pdf_of(column(72, 72, "Other", 5)))
    assert content_key(task) != content_key(*read(tmp_path / "a"))
    with pytest.raises(UsageError, match="changed during the run"):
        with_pdf(task)
    with pytest.raises(UsageError, match="also at"):
        read(tmp_path)


def test_a_table_holds_specifications_in_any_of_their_forms(tmp_path):
    forms = [SPECIFICATION, {"specification": SPECIFICATION}, {"Specification": json.dumps(SPECIFICATION)}]
    forms += [{"specification": "In prose."}, {"prompt": "In prose."}]
    tasks = read(write_rows(tmp_path / "t.jsonl", [{"id": at, **form} for at, form in enumerate(forms)]))
    with (tmp_path / "t.csv").open("w", newline="") as file:
        cells = {name: each if isinstance(each, str) else json.dumps(each) for name, each in SPECIFICATION.items()}
        csv.writer(file, delimiter=";").writerows([["Task ID", "Written By", *cells], ["a", "m", *cells.values()]])
    [flat] = read(tmp_path / "t.csv")
    assert {each.paper.specification for each in (*tasks[:3], flat)} == {Specification(**SPECIFICATION)}
    assert ([each.prompt for each in tasks[3:]], flat.paper.written_by) == (["In prose."] * 2, "m")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"interactions": SPECIFICATION["interactions"][:2]}, "interactions: .*at least 3"),
        ({"interactions": SPECIFICATION["interactions"] * 4}, "interactions: .*at most 10"),
        ({"modules": SPECIFICATION["modules"][:1]}, "'Simulation', which is not among the modules"),
        ({"modules": [{"name": "Simulation"}]}, "modules no. 1 content: Field required"),
        ({"title": " "}, "title"),
        ({"state": "[1,"}, "'state' must be JSON"),
    ],
)
def test_a_specification_that_does_not_hold_is_refused(tmp_path, change, cause):
    with pytest.raises(UsageError, match=rf"s\.json:1: .*{cause}"):
        read(write_rows(tmp_path / "s.json", [SPECIFICATION | change]))


def test_a_pdf_given_to_another_recipe_names_the_two_that_read_it(tmp_path):
    (tmp_path / "p.pdf").write_bytes(SHORT_PAPER)
    with pytest.raises(UsageError, match=r"iwebgen.*papervoyager"):
        list(read_tasks(str(tmp_path / "p.pdf")))
