"""A scripted judge for every role that the judges have."""

import json
import re

from support.agents import texts
from support.model_server import ModelServer
from support.roles import models_at

_ROLES = {
    "You write acceptance": "drafter",
    "You decide whether": "retriever",
    "You are the advocate": "advocate",
    "You are the critic": "critic",
    "You are the judge": "final",
    "You score a web app on one item": "item",
    "You design an interactive": "specifier",
    "You build an interactive": "writer",
    "You build one block": "block",
    "A web app failed to build": "mender",
    "You split the": "splitter",
    "You see a screenshot of one block": "ranker",
    "You review an interactive": "reviewer",
    "You grade the visual design": "visual",
}


def text_of(request):
    return "\n".join(texts(request))


def role_of(request):
    return next((role for start, role in _ROLES.items() if text_of(request).startswith(start)), None)


def ruling(met, *steps):
    return json.dumps({"reason": "Seen.", "steps": steps, "met": met})


def opening(*parts):
    return json.dumps({"reason": "Looking.", "open": [{"what": what, "step": step} for what, step in parts]})


def grade(score, *steps):
    return json.dumps({"reason": "Seen.", "steps": steps or [0], "score": score})


def _retriever(request):
    """Opens the first click, and rules by whether it had an effect."""
    if not (click := re.search(r"^(\d+)\. click.*", text_of(request), re.M)):
        return ruling(False, int(re.search(r"The page after step (\d+)", text_of(request))[1]))
    if len(request.body["messages"]) == 2:
        return opening(("step", int(click[1])))
    return ruling("NO EFFECT" not in click[0], int(click[1]))


_USUAL = {
    "drafter": json.dumps({"criteria": [{"category": "functionality", "text": "Add raises the count."}]}),
    "retriever": _retriever,
    "advocate": json.dumps({"points": [{"claim": "It is tidy.", "steps": [0]}]}),
    "critic": json.dumps({"points": [{"claim": "It is bare.", "steps": [0]}]}),
    "final": grade(60),
    "item": grade(5),
    "reviewer": json.dumps({name: json.loads(grade(8)) for name in ("visual", "interaction", "topic", "clarity")}),
    "visual": json.dumps({"evidence": "Tidy.", "screenshots": [1], "score": 5}),
}


def judging(otherwise=None, **by_role):
    """A script for a ModelServer. A role's reply is a text or a script; `otherwise` answers for other models."""

    def script(request):
        reply = (_USUAL | by_role).get(role_of(request), otherwise)
        return reply(request) if callable(reply) else reply

    return script


async def judged(judge, task, seen, **by_role):
    with ModelServer(judging(**by_role)) as server:
        async with models_at(server, "judge") as models:
            return await judge(task, *seen, models), server.requests
