from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.generating import fenced, fenced_blocks


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.lists(st.lists(st.sampled_from(["`", "```", "\n", " ", "x", "~~~"])).map("".join), max_size=3))
def test_what_is_written_is_read_back(texts):
    reply = "\nAnd then:\n".join(fenced(text, "js") for text in texts)
    assert fenced_blocks(reply) == [("js", f"{text.rstrip()}\n", True) for text in texts]


def test_a_block_that_is_cut_off_is_not_closed():
    assert fenced_blocks("```css\r\na {}\r\n```\r\n```\r\nlet") == [("css", "a {}\n", True), ("", "let", False)]
