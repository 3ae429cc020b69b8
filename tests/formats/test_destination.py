import pytest

from evalray.core.outcomes import UsageError
from evalray.formats.destination import drafted_file, write_under_free_name


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    out = tmp_path / "out.txt"
    with pytest.raises(UsageError, match=r"out\.txt exists"), drafted_file(out, "test") as draft:
        draft.write_text("ours"), out.write_text("mine")
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"out.txt": "mine"}


def test_a_name_that_is_taken_gets_a_number(tmp_path):
    (wanted := tmp_path / "step-1.jpg").write_bytes(b"mine")
    names = [write_under_free_name(wanted, data).name for data in (b"one", b"two", b"one")]
    assert (names, wanted.read_bytes()) == (["step-1-2.jpg", "step-1-3.jpg", "step-1-2.jpg"], b"mine")
