import io

import pytest
from PIL import Image

from evalray.interaction.uploads import sample_file


@pytest.mark.parametrize(
    ("accept", "words", "expected"),
    [
        ("image/*", "", "image/png"),
        (".jpg,.jpeg", "", "image/jpeg"),
        (".csv", "Add a photo", "text/csv"),
        ("audio/*", "", "audio/wav"),
        (".pdf,.doc", "", "application/pdf"),
        ("", "Add a photo", "image/png"),
        ("", "Import", "application/json"),
        ("", "Attach", "text/plain"),
        ("video/*", "", None),
    ],
)
def test_the_file_is_of_the_type_that_is_asked_for(accept, words, expected):
    file = sample_file(accept, words)
    assert (file and file.type) == expected


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "webp"])
def test_a_picture_can_be_read(kind):
    assert Image.open(io.BytesIO(sample_file(f"image/{kind}", "").content())).format == kind.upper()
