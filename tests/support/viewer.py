"""A store for the viewer's tests, and a tab on the viewer."""

import asyncio
import json
from pathlib import Path
from urllib.parse import urlencode, urljoin

from evalray.pipeline.evaluation import Evaluation
from evalray.pipeline.ledger import Ledger
from evalray.pipeline.overrides import load_config
from evalray.pipeline.plan import FilePlan
from evalray.pipeline.store_cache import StoreCache
from evalray.storage.store import Store
from evalray.storage.writer import write_parts
from support.commands import write_rows

EXAMPLES = Path(__file__).parents[2] / "examples"
# Playwright's own waiting looks again only after pauses that grow to a second.
_SETTLED = """() => new Promise((done, fail) => {
    const look = () => (document.querySelector("[aria-busy]") ? setTimeout(look, 10) : done());
    setTimeout(fail, 30000, new Error("the page stays busy"));
    look();
})"""


def markup(place):
    return f'"></script><img id=planted src=x onerror=alert(1)><b>{place}</b>'


HASTY = "=" + markup("model")
_LOGGING = f"<script>console.log({json.dumps(markup('console')).replace('</', '<' + chr(92) + '/')})</script></body>"


async def evaluate(store, *overrides, run_id="run", more=lambda memory: {}):
    """A whole run without Ray. `more` gives rows to add."""
    config = load_config(overrides)
    with store.writing():
        evaluation, plan, ledger = Evaluation(config, StoreCache(store)), FilePlan(config), Ledger(store, run_id)
        try:
            results = await asyncio.gather(*map(evaluation, plan.samples(ledger.begin(config, plan))))
            rows = more(evaluation.memory)
            await evaluation.memory.save()
        finally:
            await evaluation.close()
        ledger.record(results)
        ledger.commit(write_parts(store, run_id, rows))
        ledger.finish()
    return store


def _example(model, task):
    return (EXAMPLES / "answers" / model / f"{task}.html").read_text()


def _repair_and_rulings(memory):
    whose = {"model": "careful", "task_id": "todo", "sample": 0}
    broken, mended = (memory.keep_file(_example(model, "todo").encode()) for model in ("hasty", "careful"))
    later = {"round": 1, "operator": "fix_errors", "parent": broken, "score_before": 50}
    rounds = [
        {"round": 0, "candidate": 0, "answer": broken, "score": 50, "accepted": True},
        {**later, "candidate": 0, "refusal": "bad_patch", "reason": markup("refusal")},
        {**later, "candidate": 1, "answer": mended, "score": 100, "accepted": True, "best": True},
    ]
    ruling = {"criterion_id": "c1", "criterion": "Items can be added", "value": 1, "steps": [4, 6]}
    run = {"episode": "test c1", "first_step": 3, "last_step": 6, "ended": "passed", "flagged": False, "test": "{}"}
    return {
        "rounds": [whose | each for each in rounds],
        "rulings": [whose | ruling | {"reason": markup("ruling")}],
        "episodes": [whose | run],
    }


async def planted_store(folder):
    """Two of the example tasks, answered well by `careful` and badly by HASTY. `mute` gives no app."""
    tasks = [each for each in json.loads((EXAMPLES / "tasks.json").read_text()) if each["id"] != "tips"]
    for task in tasks:
        task |= {"prompt": f"{markup('prompt')} {task['prompt']}", "category": f"{task['id']} apps"}
    answers = [
        {"id": task["id"], "model": name, "response": _example(model, task["id"]).replace("</body>", _LOGGING)}
        for task in tasks
        for model, name in (("careful", "careful"), ("hasty", HASTY))
    ]
    answers.append({"id": "todo", "model": "mute", "response": "I would rather not, for $NaN."})
    inputs = {"tasks": tasks, "responses": answers}
    overrides = [f"{name}={write_rows(folder / f'{name}.jsonl', rows)}" for name, rows in inputs.items()]
    return await evaluate(Store.create(folder / "store"), *overrides, more=_repair_and_rulings)


class Site:
    def __init__(self, page, address, votes):
        self.page, self.address, self.votes = page, address, votes
        self.errors = []
        page.on("pageerror", self.errors.append)
        page.on("dialog", lambda dialog: self.errors.append(dialog.message) or dialog.dismiss())
        page.on("response", lambda response: response.status == 500 and self.errors.append(response.url))

    async def open(self, path, **values):
        await self.page.goto(urljoin(self.address, path + "?" * bool(values) + urlencode(values)))
        await self.settled()
        return self.page

    async def settled(self):
        await self.page.evaluate(_SETTLED)

    async def press(self, *keys):
        for key in keys:
            await self.page.keyboard.press(key)
            await self.settled()

    async def texts(self, selector):
        await self.settled()
        return await self.page.locator(selector).all_text_contents()

    async def api(self, name, body=None, **values):
        address = f"{self.address.replace('/?', f'/api/{name}?')}&{urlencode(values)}"
        return await self.page.request.fetch(address, method="GET" if body is None else "POST", data=body)

    async def sql(self, query):
        return (await (await self.api("sql", {"query": query})).json())["rows"]
