"""Runs our build scripts in js/ on cached packages. esbuild reads a package's code; nothing runs it."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from evalray.assets.asset import MAX_BODY_BYTES, NotFound, Unavailable
from evalray.assets.cache import Cache
from evalray.assets.packages import Package, Packages
from evalray.assets.specs import Spec
from evalray.assets.trees import PLATFORM
from evalray.core.keys import content_key
from evalray.core.outcomes import HarnessFault

ESBUILD = "0.28.2"
_SCRIPTS = Path(__file__).parent / "js"
_DEADLINE_SECONDS = 120
_MAX_PROCESSES = 2


class Bundler:
    def __init__(self, cache: Cache, packages: Packages) -> None:
        self._cache = cache
        self._packages = packages
        self._slots = threading.Semaphore(_MAX_PROCESSES)

    def run(self, job: str, options: dict[str, Any], inputs: Callable[[], Iterable[Package]]) -> Any:
        """The result of a job in js/build.mjs. `options` must determine `inputs`, which only a miss needs."""

        def fill(folder: Path) -> None:
            result = self._execute(job, options, list(inputs()))
            (folder / "result.json").write_text(json.dumps(result))

        package = self._packages.key(Spec(options["name"], options["version"]))
        key = f"{package} {job} {content_key(options, _code_key())}"
        return json.loads((self._cache.entry("builds", key, fill) / "result.json").read_bytes())

    def _execute(self, job: str, options: dict[str, Any], inputs: list[Package]) -> Any:
        library, binary = self.esbuild()
        node = shutil.which("node")
        if node is None:
            raise HarnessFault(f"Node.js is needed to build {options['name']} but is not on PATH. Install it.")
        folders = {package.name: str(package.folder) for package in inputs}
        request = {"job": job, "options": options, "folders": folders, "esbuild": str(library)}
        with self._slots, tempfile.TemporaryDirectory(prefix="evalray-build-") as scratch:
            try:
                done = subprocess.run(
                    [node, _SCRIPTS / "build.mjs"],
                    input=json.dumps(request).encode(),
                    cwd=scratch,
                    env=os.environ | {"ESBUILD_BINARY_PATH": str(binary)},
                    capture_output=True,
                    timeout=_DEADLINE_SECONDS,
                )
            except subprocess.TimeoutExpired as error:
                raise HarnessFault(f"building {options['name']} took over {_DEADLINE_SECONDS} s") from error
        if done.returncode != 0:
            stderr = done.stderr.decode(errors="replace")[-500:]
            raise HarnessFault(f"esbuild could not run (it needs Node.js 18 or later): {stderr}")
        if len(done.stdout) > MAX_BODY_BYTES:
            raise Unavailable(f"{options['name']} builds to more than {MAX_BODY_BYTES:,} bytes")
        answer = json.loads(done.stdout)
        if "notFound" in answer:
            raise NotFound(answer["notFound"])
        if "failure" in answer:
            raise Unavailable(f"{options['name']} could not be built for the browser: {answer['failure']}")
        return answer["result"]

    def esbuild(self) -> tuple[Path, Path]:
        """The library and its binary. All that esbuild's install script does is to bring these together."""
        library = self._packages.tool(Spec("esbuild", ESBUILD))
        binary = self._packages.tool(Spec(f"@esbuild/{PLATFORM}", ESBUILD)).folder / "bin/esbuild"
        if not os.access(binary, os.X_OK):
            binary.chmod(0o755)
        return library.folder / "lib/main.js", binary


@cache
def _code_key() -> str:
    """Of all our code that decides a job's result. This file holds esbuild's version."""
    return content_key([file.read_bytes() for file in (Path(__file__), *sorted(_SCRIPTS.glob("*js")))])
