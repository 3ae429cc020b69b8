"""One repair through the real command: killed in its third round, then finished."""

import os
import signal
import threading
from collections import Counter

import pytest

from support.commands import Shell, eventually, finish, rows, write_rows
from support.model_server import PING, Error, ModelServer
from support.repairs import CHECKS, QUICK, counters, mend, spoil

REPLIES = [mend("beta"), spoil("alpha"), mend("gamma"), mend("delta")]
RUN = (
    "run",
    *QUICK,
    "responses=m.jsonl",
    "store=store",
    "workers=1",
    "recipe.repair.candidates=1",
    "recipe.repair.held_out=0",
)


def round_of(request):
    return 1 + request.prompt.partition("## Earlier tries")[2].count("\n- round ")


@pytest.mark.slow
def test_a_repair_resumes_without_repeating_a_stored_call(tmp_path):
    write_rows(
        tmp_path / "m.jsonl", [{"id": "a", "prompt": "Counters.", "test_cases": CHECKS, "response": counters(1)}]
    )
    store, killed = tmp_path / "store", threading.Event()

    def repairer(request):
        if request.prompt == PING:
            return "OK"
        if round_of(request) == 3 and not killed.is_set():
            killed.wait(180)
            return Error(500)
        return REPLIES[round_of(request) - 1]

    with ModelServer(repairer) as server:
        shell = Shell(tmp_path, OPENAI_BASE_URL=server.url)
        first = shell.start(*RUN)
        eventually(lambda: len(server.asked) == 3 or first.poll() is not None)
        os.killpg(first.pid, signal.SIGKILL)
        finish(first)
        eventually(lambda: not shell.processes())
        killed.set()

        code, output = shell.run(*RUN)
        assert code == 0, output

    # Only the call that the kill caught in flight was made again.
    assert Counter(map(round_of, server.asked)) == {1: 1, 2: 1, 3: 2, 4: 1}
    assert rows(store, "SELECT score, stop, rounds, best_round FROM repairs") == [(100, "target", 4, 4)]
    assert rows(store, "SELECT role, count(*) FROM model_calls GROUP BY role") == [("repairer", 4)]
    best = "SELECT decode(data) = text, score FROM rounds JOIN contents ON digest = answer, answers WHERE best"
    assert rows(store, best) == [(True, 100)]
    assert rows(store, "SELECT count(*) FILTER (passed), count(*) FROM checks") == [(4, 4)]
    assert rows(store, "SELECT band, operator, candidates, refused, accepted, catastrophe_rate FROM repair_lift") == [
        ("middle", "add_features", 3, 1, 2, 1 / 3),
        ("high", "refine", 1, 0, 1, 0),
    ]
    step = 17.1875  # a quarter of functionality's 55 points in 80
    assert rows(store, "SELECT round, improved, gain FROM repair_gain") == [
        (0, 0, None),
        (1, 1, step),
        (2, 0, 0),
        (3, 1, step),
        (4, 1, step),
    ]
