"""Serves packages as ES modules, as esm.sh, Skypack and jsDelivr's /+esm do.

A browser keeps one instance of a module per address that was asked for, whatever it redirects to. So the code
of a file has a single address, and every other way to name it gets a few lines that re-export that one.
"""

import json
import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote, urlencode

from evalray.assets.addresses import EsModule
from evalray.assets.asset import JAVASCRIPT, Asset, Missing, NotFound, Unavailable
from evalray.assets.bundler import Bundler
from evalray.assets.packages import Package, Packages
from evalray.assets.specs import Spec, split_spec

# How js/module.mjs marks an import of another package.
_IMPORT = re.compile(r'"evalray-import:([^"]+)"')


def module(packages: Packages, bundler: Bundler, wanted: EsModule) -> Asset:
    try:
        return _module(packages, bundler, wanted)
    except NotFound as absent:
        if wanted.role is None:
            raise
        # We chose this address, so its absence is not the app's fault.
        raise Unavailable(str(absent)) from absent


def _module(packages: Packages, bundler: Bundler, wanted: EsModule) -> Asset:
    package = packages.get(wanted.spec)

    def run(job: str, path: str) -> Any:
        options = {"name": package.name, "version": package.version, "path": path}
        return bundler.run(job, options, lambda: [package])

    file = wanted.path if wanted.role == "code" else run("entry", wanted.path)
    if file not in package.paths:
        raise NotFound(f"{package} has no {file}")
    built = run("module", file)
    # Linked even when only re-exported, so that a dependency we cannot name is reported for the page's URL.
    code = _IMPORT.sub(lambda match: json.dumps(_link(package, match[1], wanted)), built["code"])
    if wanted.role != "code":
        # Options cannot change a module without imports, and must not make a second React of it.
        options = wanted if _IMPORT.search(built["code"]) else EsModule(wanted.spec, file)
        address = json.dumps(_url(replace(options, spec=_pinned(package), path=file, role="code")))
        code = f"export * from {address};\n"
        if built["hasDefault"]:
            code += f"export {{ default }} from {address};\n"
    return Asset(200, JAVASCRIPT, code.encode(), "package", f"{package}/{file}, as an ES module", built=True)


def _link(importer: Package, specifier: str, options: EsModule) -> str:
    try:
        named, path = split_spec(specifier)
        covers_it = {"*", named.name.partition("/")[0]} & set(options.external)  # all packages, or its scope
        if named.name in options.external or (covers_it and named.name != importer.name):
            return specifier
        spec = _dependency(importer, named.name, options.deps)
    except Missing as missing:
        raise Unavailable(f"{importer} imports {specifier} from outside the registry") from missing
    return _url(replace(options, spec=spec, path=path, role="import"))


def _dependency(importer: Package, name: str, chosen: tuple[Spec, ...]) -> Spec:
    if name == importer.name:
        return _pinned(importer)
    if choice := next((spec for spec in chosen if spec.name == name), None):
        return choice
    if (importer.name, name) == ("react-dom", "react"):  # they are released together and work only so
        return Spec(name, importer.version)
    for section in ("dependencies", "peerDependencies", "optionalDependencies"):
        ranges = importer.manifest.get(section)
        if isinstance(ranges, dict) and isinstance(ranges.get(name), str):
            return Spec(name, ranges[name].strip() or "latest")
    return Spec(name)


def _pinned(package: Package) -> Spec:
    return Spec(package.name, package.version)


def _url(target: EsModule) -> str:
    options = {
        "deps": ",".join(map(str, target.deps)),
        "external": ",".join(target.external),
        "evalray": target.role,
    }
    query = urlencode({name: value for name, value in options.items() if value}, safe="@,*")
    path = quote(f"{target.spec}/{target.path}".rstrip("/"), safe="@/")
    return f"https://esm.sh/{path}?{query}"
