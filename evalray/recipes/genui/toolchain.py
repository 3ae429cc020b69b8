"""What every form is compiled against: React, Material UI and its icons, built once into the asset cache."""

import json
import re
import subprocess
import tarfile
import threading
from dataclasses import dataclass
from pathlib import Path

from evalray.generating import ESBUILD, Assets, Missing, Spec
from evalray.recipes import HarnessFault, content_key, resource

# Version 6 takes both the props that models learnt from version 5 and the `slotProps` that replaced them.
MUI = "6.5.0"
_PACKAGES = {
    "react": "18.3.1",
    "react-dom": "18.3.1",
    "@mui/material": MUI,
    "@mui/system": MUI,
    "@emotion/react": "11.14.0",
    "@emotion/styled": "11.14.1",
}
_ICON_FILE = re.compile(r"package/esm/(\w+)\.js")
_ICON = re.compile(r"export default (createSvgIcon\(.*\));", re.DOTALL)
_DEADLINE_SECONDS = 120


@dataclass(frozen=True)
class Toolchain:
    esbuild: Path
    host: bytes
    icons: dict[str, str]  # the expression that makes each. A page gets only those that its form names


_toolchains: dict[Path, Toolchain] = {}  # by cache
_loading = threading.Lock()


async def load_toolchain(assets: Assets) -> Toolchain:
    if assets.cache.root not in _toolchains:
        tree = await assets.install(_PACKAGES)
        await assets.in_thread(lambda: _load_once(assets, tree))
    return _toolchains[assets.cache.root]


def esbuild(binary: Path, source: str, *options: str, folder: Path | None = None) -> subprocess.CompletedProcess[bytes]:
    line = [str(binary), "--log-level=error", "--log-limit=3", "--color=false", *options]
    try:
        return subprocess.run(
            line, input=source.encode(), cwd=folder, env={}, capture_output=True, timeout=_DEADLINE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise HarnessFault(f"esbuild could not run: {error}") from error


def _load_once(assets: Assets, tree: Path) -> None:
    with _loading:
        if assets.cache.root not in _toolchains:
            _toolchains[assets.cache.root] = _built(assets, tree)


def _built(assets: Assets, tree: Path) -> Toolchain:
    binary, source = assets.bundler.esbuild()[1], resource(__name__, "js/host.js").strip()

    def bundle(folder: Path) -> None:
        done = esbuild(binary, source, "--bundle", "--minify", "--tsconfig-raw={}", folder=tree)
        if done.returncode:
            raise HarnessFault(f"React and Material UI could not be bundled: {done.stderr.decode()[:500]}")
        (folder / "host.js").write_bytes(done.stdout)

    def gather(folder: Path) -> None:
        (folder / "icons.json").write_text(json.dumps(_icons(assets)))

    code = Path(__file__).read_text("utf-8")  # which holds the versions too
    host = assets.cache.entry("builds", f"form host {content_key(code, ESBUILD, source)}", bundle)
    icons = assets.cache.entry("builds", f"form icons {content_key(code)}", gather)
    return Toolchain(binary, (host / "host.js").read_bytes(), json.loads((icons / "icons.json").read_bytes()))


def _icons(assets: Assets) -> dict[str, str]:
    """Read from the archive, because unpacking it would write 32,000 files."""
    icons: dict[str, str] = {}
    spec = Spec("@mui/icons-material", MUI)
    try:
        with assets.npm.tarball(spec) as archive, tarfile.open(archive, "r:gz") as tar:
            for member in tar:
                named = _ICON_FILE.fullmatch(member.name)
                if named and (file := tar.extractfile(member)) and (found := _ICON.search(file.read().decode())):
                    icons[named[1]] = found[1].replace("/*#__PURE__*/", "")
    except Missing as missing:
        raise HarnessFault(f"evalray needs {spec}, but {missing}") from missing
    return icons
