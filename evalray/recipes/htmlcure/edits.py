"""What a candidate changed in its parent's source, token by token."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

_TOKEN = re.compile(r"""\d[\d.]*+|[\w$]++|"[^"\n]*+"|'[^'\n]*+'|\S""")
_LONGEST_HUNK = 2000  # characters; comparing tokens takes quadratic time


class Edit(NamedTuple):
    gone: list[str]
    added: list[str]


def edits(old: str, new: str) -> Iterator[Edit]:
    then, now = old.split("\n"), new.split("\n")
    for kind, start, end, new_start, new_end in SequenceMatcher(None, then, now).get_opcodes():
        if kind == "equal":
            continue
        hunks = "\n".join(then[start:end]), "\n".join(now[new_start:new_end])
        gone, added = map(_TOKEN.findall, hunks)
        if max(map(len, hunks)) > _LONGEST_HUNK:
            yield Edit(gone, added)
            continue
        for change, *span in SequenceMatcher(None, gone, added, autojunk=False).get_opcodes():
            if change != "equal":
                yield Edit(gone[span[0] : span[1]], added[span[2] : span[3]])
