"""What became of a finding, in a later check of the edited app. Findings are those of `story_json`."""

import re
from typing import Literal

from evalray.analysis.story import Row, Story

Fate = Literal["still there", "fixed", "not reached"]
_NO_MOVE = ("load", "reload")
_NUMBER = re.compile(r"\d+")


def is_same(earlier: Row, later: Row) -> bool:
    """An edit moves lines and steps. Numbers in the words, such as a count or a size, change too."""
    if earlier["kind"] != later["kind"]:
        return False
    same_words = _NUMBER.sub("", earlier["detail"]) == _NUMBER.sub("", later["detail"])
    if not (earlier["element"] and later["element"]):
        return same_words
    if _handle(earlier["element"]) == _handle(later["element"]):
        return same_words or not earlier["minor"]  # a control that now fails in another way is not fixed
    return same_words and bool(earlier["source"]) and earlier["source"] == later["source"]


def fate(finding: Row, story: Story) -> tuple[Fate, int | None]:
    """With the step of `story` that shows it. To remove a control, or to break the way to it, fixes nothing."""
    for row in (*story.details["findings"], *story.details["consequences"]):
        if is_same(finding, row):
            return "still there", row["step"]
    if story.sample["outcome"] != "scored" or any(row["kind"] == "blank_page" for row in story.details["findings"]):
        return "not reached", None
    if not finding["steps"] or (last := finding["steps"][-1])["action"] in _NO_MOVE:
        return "fixed", 0
    for step in story.details["steps"]:
        if (step["action"], _handle(step["target"])) == (last["action"], _handle(last["target"])):
            return "fixed", step["step"]
    return "not reached", None


def _handle(element: str | None) -> str:
    """An id outlasts a change of the label, and a label a change of class."""
    tag, _, label = (element or "").partition(" ")
    return tag if "#" in tag or not label else f"{tag.partition('.')[0]} {_NUMBER.sub('', label)}"
