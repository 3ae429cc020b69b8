"""Short spellings for tests that drive a page with scripted steps."""

from evalray.core.tasks import Task
from evalray.formats.checks import parse_checks


def step(action, selector=None, **keys):
    return {"action": action, **({"selector": selector} if selector else {}), **keys}


def holds(expression, expected=True):
    return step("assert_js_value", expression=expression, expected=expected)


def run(expression):
    return step("eval_js", expression=expression)


def wait(ms):
    return step("wait", ms=ms)


def task_of(checks):
    """A task from lists of steps by check id, read as a task file would be."""
    return Task(id="task", checks=parse_checks([{"id": name, "steps": steps} for name, steps in checks.items()]))


def failures(exploration):
    """What each failed check found."""
    assert exploration.failure is None, exploration.reason
    return {check.check_id: check.found for check in exploration.trace.checks if not check.passed}


async def value(tab, expression):
    """The expression's value in the page. A promise is awaited on the page's clock."""
    reply = await tab.call("steps.evaluate", expression, 5000)
    assert "problem" not in reply, reply["problem"]
    return reply.get("value")
