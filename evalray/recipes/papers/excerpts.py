"""How much of a paper a model is given: which of its text, and which pages as pictures."""

import re
from collections.abc import Sequence

_REFERENCES = re.compile(
    r"^(?:[\dIVX]+\.? )?(?:r ?eferences(?: and notes)?|bibliography|(?:literature|works) cited|参考文献)$", re.I | re.M
)
_CAPTION = re.compile(r"^(Fig(?:ure|\.)?|Table|图|表) ?[A-Z]?\d+ ?[:.|\uff1a].*(?:\n.+){0,3}", re.I | re.M)
_GAP = "\n\n[Part of the paper is left out here. Its captions follow.]\n\n"
_END = "\n\n[The paper goes on.]\n\n"


def fit(pages: Sequence[str], limit: int) -> str:
    """The whole text if it fits. Else all before the references. Else that part's start, captions and end."""
    text = "\n\n".join(filter(None, pages))
    if len(text) > limit and (references := _REFERENCES.search(text, min(len(text) // 10, 5000))):
        text = text[: references.start()].rstrip()
    if len(text) <= limit:
        return text
    sixth = (limit - len(_GAP) - len(_END)) // 6
    captions = "\n".join(each[0] for each in _CAPTION.finditer(text, 4 * sixth, len(text) - sixth))[:sixth]
    return text[: 5 * sixth - len(captions)] + _GAP + captions + _END + text[-sixth:]


def illustrated(pages: Sequence[str], limit: int) -> list[int]:
    """The pages with a figure's caption, then those with a table's, then the others, from the front."""

    def rank(number: int) -> int:
        kinds = [each[1].lower() in ("table", "表") for each in _CAPTION.finditer(pages[number])]
        return min(kinds, default=2)

    return sorted(sorted(range(len(pages)), key=rank)[:limit])
