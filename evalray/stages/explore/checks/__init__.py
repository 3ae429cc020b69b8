"""A task's scripted checks.

The format is HTMLCure's. These differ from its runner on purpose:

- Storage and the viewport are reset between checks, where they carry over there. Images are on.
- `assert_console_clean` can fail, and `assert_js_value` compares as JSON, so 1 does not equal true.
- `click_text` patterns are Python's. There they are JavaScript's, so HTMLBench's 222 checks with `(?i)` always fail.
- `drag` takes every spelling of its keys, where most are ignored there.
- Compared screenshots are at least `screenshot_gap_ms` apart, and not whatever taking them costs.
"""

from evalray.stages.explore.checks.runner import ScriptedChecks

__all__ = ["ScriptedChecks"]
