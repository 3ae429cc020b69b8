"""Rows put straight into a store, with no browser."""

import contextlib
from datetime import datetime
from unittest.mock import patch

from evalray.storage.store import Store
from evalray.storage.writer import Committer, write_parts


class Killed(BaseException):
    pass


@contextlib.contextmanager
def killed_at(store, moment):
    """From that change to the store on, none happens."""
    changes = iter(range(moment))

    def failing(real):
        def change(*arguments, **options):
            if next(changes, None) is None:
                raise Killed
            return real(*arguments, **options)

        return change

    changing = {name: failing(getattr(store.backend, name)) for name in ("writing", "delete")}
    with patch.multiple(store.backend, **changing), contextlib.suppress(Killed):
        yield


def batch(task, outcome="scored", attempt=None):
    """One sample, with one check if it was scored or is an attempt that got that far."""
    whose = {"model": "m", "task_id": task, "sample": 0, "attempt": attempt}
    sample = whose | {"outcome": outcome, "finished_at": None if outcome == "pending" else datetime.now()}
    return {"samples": [sample], "checks": [whose | {"name": attempt or "x"}] * bool(outcome == "scored" or attempt)}


def commit(store, run, written):
    Committer(store, run).commit(write_parts(store, run, written))


def started(location, run="r", config="{}"):
    store = Store.create(location)
    store.start(run, "0", config)
    return store
