"""Calls the reward from the places that trainers do, in a process of its own, and prints what it saw."""

import asyncio
import json
import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from evalray.rewards import Reward
from support.commands import CHECK, page
from support.judges import judging
from support.model_server import Error, ModelServer

SETTINGS = ("recipe.explore.viewports=null", "browser.per_worker=1")


def browsers():
    found = []
    for each in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            found += [each] if each.name() == "sh" and "--remote-debugging-pipe" in each.cmdline() else []
    return found


def score(reward, title):
    return reward(["A counter."], [page(title)], test_cases=[[CHECK]])[0]


def in_process():
    reward = Reward(*SETTINGS)

    async def within_a_loop():
        return score(reward, "loop")

    scores = [asyncio.run(within_a_loop())]
    first = browsers()
    with ThreadPoolExecutor(2) as threads:
        scores += threads.map(lambda number: score(reward, f"thread {number}"), range(2))
    with multiprocessing.get_context("fork").Pool(1) as children:
        scores.append(children.apply(score, (reward, "child")))
    scores.append(score(reward, "after the fork"))
    warm = len(first) == 1 and first[0].is_running()
    for each in first[0].children():
        each.kill()
    return {"scores": [*scores, score(reward, "after the browser died")], "warm": warm}


def on_ray():
    from evalray.actors.cluster import embedded

    server = ModelServer(lambda _: Error(401))
    judged = "judge=eyes", f"endpoints.eyes.base_url={server.url}", "reward.weights.visual=0", "reward.on_fault=skip"
    with server, embedded(1), Reward(*SETTINGS, *judged, workers=1) as reward:
        assert score(reward, "first") is None
        server.script = judging()
        scores = [score(reward, "first")]
        [browser] = browsers()
        scores.append(score(reward, "second"))
        actor, warm = browser.parent(), browsers() == [browser]
        assert actor.pid != psutil.Process().pid
        actor.kill()
        return {"scores": [*scores, score(reward, "after the actor died")], "warm": warm}


if __name__ == "__main__":
    print(json.dumps({"in_process": in_process, "on_ray": on_ray}[sys.argv[1]]()))
