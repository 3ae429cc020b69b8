"""Tell an answer that was saved as a tokenizer's tokens, and never decoded into text."""

import re

# Byte-level BPE writes a space as U+0120 and a newline as U+010A; SentencePiece has U+2581 and <0x0A>.
_MARK = re.compile("[\u0120\u010a\u2581](?=[A-Za-z<])|<0x0A>")
_LEAST_MARKS = 3
_SPACES_PER_MARK = 5  # tokens may be joined by spaces. Maltese, which has these letters, has far more spaces

UNDECODED = (
    "the answer has a tokenizer's marks (\u0120, \u010a or \u2581) in place of spaces and line breaks. Its decoding "
    "went wrong, which is not the model's fault: decode the tokens with the tokenizer's decode(), and run that file"
)


def is_undecoded(text: str) -> bool:
    marks = len(_MARK.findall(text))
    return marks >= _LEAST_MARKS and marks * _SPACES_PER_MARK > text.count(" ") + text.count("\n")
