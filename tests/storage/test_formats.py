import shutil
from pathlib import Path

import pytest

from evalray.storage.schemas import FORMAT
from evalray.storage.store import Store
from support.commands import rows


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_store_of_each_format_opens(tmp_path, version):
    shutil.unpack_archive(Path(__file__).parent / "formats" / f"{version}.zip", tmp_path)
    assert rows(tmp_path, "SELECT run_id, task_id, outcome, score FROM all_samples ORDER BY ALL") == [
        ("finished", "broken", "scored", 0),
        ("finished", "refused", "no_app", 0),
        ("finished", "sound", "scored", 100),
        ("stopped", "broken", "pending", None),
        ("stopped", "refused", "pending", None),
        ("stopped", "sound", "scored", 100),
    ]
    assert rows(tmp_path, "SELECT task_id FROM all_checks JOIN screenshots ON digest = screenshot") == [("broken",)]
    assert rows(tmp_path, "SELECT decode(data)[:9] FROM files JOIN contents USING (digest)") == [("<!doctype",)]
    types = "SELECT table_name, column_name, data_type FROM information_schema.columns ORDER BY ALL"
    assert rows(tmp_path, types) == rows(Store.create(tmp_path / "new").root, types)


def test_the_manual_states_the_format():
    assert f"format version is {FORMAT}." in (Path(__file__).parents[2] / "docs/store.md").read_text()
