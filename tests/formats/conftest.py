import json

import pytest

from evalray.formats import read_responses


@pytest.fixture
def save(tmp_path):
    """Writes files under a new folder: a list as JSON Lines, an object as JSON."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, list):
                content = "".join(json.dumps(row) + "\n" for row in content)
            elif isinstance(content, dict):
                content = json.dumps(content, indent=1)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(tmp_path)

    return write


@pytest.fixture
def read(save):
    """Each answer's text, or its error after "!", by "model task sample"."""

    def texts(files, **columns):
        found = read_responses(save(files), columns)
        return {" ".join(map(str, r.key)): f"!{r.answer.error}" if r.answer.error else r.answer.text for r in found}

    return texts
