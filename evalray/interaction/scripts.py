"""The scripts that a page gets only once they are needed."""

from evalray.browser.scripts import Script

OUTLINE = Script(__name__, "js/outline.js")
HANDLING = Script(__name__, "js/handling.js", needs=(OUTLINE,))
