"""What a law reads a page with: its lists, numbers and forms. See docs/laws.md."""

from evalray.stages.explore.laws.filling import AGREEMENT, described, fill_in, takes_words
from evalray.stages.explore.laws.law import all_like, quote
from evalray.stages.explore.laws.reading.figures import (
    Figure,
    changed_figures,
    clocks,
    figures,
    figures_in,
    tick_ms,
    wording,
)
from evalray.stages.explore.laws.reading.forms import (
    PageForm,
    caption,
    complains,
    form_of,
    forms,
    is_required,
    searches,
    surroundings,
    thanks,
)
from evalray.stages.explore.laws.reading.lists import (
    choices,
    chosen,
    grown,
    lists,
    mentions,
    phrases,
    row_of,
    rows_like,
    titled_row,
    titles,
)
from evalray.stages.explore.laws.reading.parts import TEXT_ROLES
from evalray.stages.explore.laws.user import is_made_up

__all__ = [
    "AGREEMENT",
    "TEXT_ROLES",
    "Figure",
    "PageForm",
    "all_like",
    "caption",
    "changed_figures",
    "choices",
    "chosen",
    "clocks",
    "complains",
    "described",
    "figures",
    "figures_in",
    "fill_in",
    "form_of",
    "forms",
    "grown",
    "is_made_up",
    "is_required",
    "lists",
    "mentions",
    "phrases",
    "quote",
    "row_of",
    "rows_like",
    "searches",
    "surroundings",
    "takes_words",
    "thanks",
    "tick_ms",
    "titled_row",
    "titles",
    "wording",
]
