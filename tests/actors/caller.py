"""A user's script: evalray.api twice on its own Ray, then on the script's. Prints what came of each."""

import json
import os
import signal
import sys
from pathlib import Path

from evalray import api
from evalray.stages.judge import PassRate


class Fatal(PassRate):
    async def __call__(self, task, trace, evidence, model):
        if task.id == "fatal":
            os.kill(os.getpid(), signal.SIGKILL)
        return await super().__call__(task, trace, evidence, model)


def main(url):
    def state():
        return dict(os.environ), signal.getsignal(signal.SIGTERM), ray.is_initialized()

    import ray

    settings = {"recipe": "checks", "tasks": Path("tasks.jsonl"), "store": "store", "workers": 1}
    before = state()
    runs = [api.run(responses=name, **settings) for name in ("first.jsonl", "second.jsonl")]
    untouched = [state() == before]

    ray.init(address="local", num_cpus=1, include_dashboard=False, _temp_dir=os.environ["CALLERS_TEMP"])
    os.environ |= {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "set-after-init"}
    before = state()
    runs.append(api.run("recipe.judge._target_=caller.Fatal", models=["m"], **settings))
    untouched.append(state() == before)
    print(json.dumps({"runs": [[run.id, run.complete] for run in runs], "untouched": untouched}))


if __name__ == "__main__":
    main(sys.argv[1])
