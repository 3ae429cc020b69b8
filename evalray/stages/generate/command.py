"""A coding agent as the generator: the user's own command, run in an empty folder."""

import asyncio
import os
import re
import signal
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from evalray.core.outcomes import HarnessFault, Outcome, Unscorable, UsageError
from evalray.core.record import Record
from evalray.core.resources import resource
from evalray.core.samples import Answer, Sample
from evalray.formats.app_files import read_project
from evalray.models import Cached
from evalray.stages.extract import find_app

_MAX_VARIABLE_BYTES = 100_000  # Linux takes 128 KiB for one
_MAX_PRINTED_BYTES = 4 << 20
_OF_AN_APP = re.compile(r"^(?!\.)[^/]*(/.*)?\.(html?|[cm]?[jt]sx?|vue|svelte|astro|py|php|css|ejs)$")
_COULD_NOT_WORK = re.compile(
    r"quota|rate.?limit|(usage|session|weekly|your) limit|limit reached|credit|billing|overloaded|\b(401|429|529)\b"
    r"|api.?(key|error)|log ?in\b|unauthori[sz]ed|authenticat|connection (error|refused)",
    re.IGNORECASE,
)
_SECRET = re.compile(r"""(?:key|token|secret|password)[= ]["']?((?=[\w.+/=-]*\d)[\w.+/=-]{16,})""", re.IGNORECASE)


class _Left(Record):
    answer: Answer
    stopped_after: float | None = None  # seconds


async def answer_by_command(line: str, seconds: float, sample: Sample, cached: Cached) -> Answer:
    """Like a model's answer, it is stored at once and outlives our code. Another limit repeats only what ran out."""
    task = sample.task
    prompt = "\n\n".join(filter(None, (task.system_prompt, task.prompt)))
    variables = {"TASK_ID": task.id, "SAMPLE": str(sample.index)}
    inputs = "command", line, sample.model, prompt, variables

    async def run() -> _Left:
        with tempfile.TemporaryDirectory(prefix="evalray-agent-", ignore_cleanup_errors=True) as folder:
            return await _run(line, seconds, prompt, variables, Path(folder))

    left = await cached("call", inputs, _Left, run, paid=True)
    if left.stopped_after not in (None, seconds):
        left = await cached("call", (inputs, seconds), _Left, run, paid=True)
    return left.answer


async def _run(line: str, seconds: float, prompt: str, variables: Mapping[str, str], folder: Path) -> _Left:
    (folder / "app").mkdir()
    (folder / "prompt").write_text(prompt, "utf-8")
    given = {**variables, "PROMPT_FILE": str(folder / "prompt")}
    if len(prompt.encode()) <= _MAX_VARIABLE_BYTES:
        given["PROMPT"] = prompt
    elif re.search(r"\$\{?PROMPT\b", line):
        raise HarnessFault("the prompt is too long for $PROMPT. Read standard input, or $PROMPT_FILE.")
    status = await _status(line, seconds, {name: value.replace("\0", "") for name, value in given.items()}, folder)
    secrets = _secrets(line)
    printed, complaints = (
        _without(secrets, _end_of(folder / name)).decode(errors="replace") for name in ("out", "errors")
    )
    said = f"{printed[-500:]}\n{complaints[-500:]}".strip()
    if status:
        raise HarnessFault(f"the command ended with status {status}: {said}")
    try:
        files = await asyncio.to_thread(read_project, folder / "app")
    except UsageError as error:
        raise Unscorable(
            Outcome.UNSUPPORTED, f"the command's folder{str(error).removeprefix(str(folder / 'app'))}"
        ) from None
    if any(map(_OF_AN_APP.match, files)):
        ran_out = status is None
        answer = Answer(
            files={path: _without(secrets, data) for path, data in files.items()},
            finish_reason="length" if ran_out else "stop",
        )
        return _Left(answer=answer, stopped_after=seconds if ran_out else None)
    if status is None:  # it may have been waiting for a quota, or for a person
        raise HarnessFault(f"the command wrote no app in {seconds:g} s (command_seconds): {said}")
    answer = Answer(text=printed, finish_reason="stop")
    if _COULD_NOT_WORK.search(said) and not _holds_an_app(answer):
        raise HarnessFault(f"the command wrote no app, and said: {said}")
    return _Left(answer=answer)


async def _status(line: str, seconds: float, variables: Mapping[str, str], folder: Path) -> int | None:
    """None if it ran out of time. Its process group ends with it, and with us."""
    (alive, held), began = os.pipe(), time.time()
    with open(alive) as stdin, (folder / "out").open("wb") as out, (folder / "errors").open("wb") as errors:  # noqa: PTH123
        process = await asyncio.create_subprocess_exec(
            *("/bin/sh", "-c", resource(__name__, "command.sh"), "sh", line),
            cwd=folder / "app",
            env={**os.environ, **variables},
            stdin=stdin,
            stdout=out,
            stderr=errors,
            start_new_session=True,
        )
    try:
        return await asyncio.wait_for(process.wait(), seconds)
    except TimeoutError:
        return None
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        os.close(held)
        await process.wait()
        await asyncio.to_thread(_end_strays, variables["PROMPT_FILE"], began)


def _end_strays(prompt_file: str, began: float) -> None:
    """An agent starts a dev server in a session of its own. That still has the variable, which no other run shares."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            is_new = process.create_time() > began - 2  # Linux rounds the time of its start
            if is_new and process.environ().get("PROMPT_FILE") == prompt_file:
                process.kill()


def _secrets(line: str) -> list[bytes]:
    """An agent may print a key or put it in a file, and both are stored. A short value could be a word of the app's."""
    given = "\n".join([line, *(f"{name}={value}" for name, value in os.environ.items())])
    return sorted(map(os.fsencode, _SECRET.findall(given)), key=len, reverse=True)


def _without(secrets: list[bytes], data: bytes) -> bytes:
    for secret in secrets:
        data = data.replace(secret, b"REDACTED")
    return data


def _end_of(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _MAX_PRINTED_BYTES))
        return file.read(_MAX_PRINTED_BYTES)


def _holds_an_app(answer: Answer) -> bool:
    try:
        find_app(answer)
    except Unscorable as end:
        return end.outcome is not Outcome.NO_APP
    return True
