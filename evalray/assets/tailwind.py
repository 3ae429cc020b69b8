"""Tailwind's Play CDN, whose script is not on npm: the same compiler, bundled with a loader of ours."""

from evalray.assets import tables
from evalray.assets.addresses import PlayCdn
from evalray.assets.asset import JAVASCRIPT, Asset, NotFound, Unavailable
from evalray.assets.bundler import Bundler
from evalray.assets.packages import Package, Packages
from evalray.assets.specs import Spec


def play_cdn(packages: Packages, bundler: Bundler, wanted: PlayCdn) -> Asset:
    known = tables.tailwind()
    pins = dict(known.dependencies)
    for plugin in wanted.plugins:
        pins |= known.plugins[plugin]
    plugins = [name for name in pins if name.startswith("@tailwindcss/")]

    def inputs() -> list[Package]:
        try:
            compiler = packages.get(Spec("tailwindcss", wanted.version))
        except NotFound as absent:
            raise Unavailable(str(absent)) from absent
        return [compiler, *(packages.tool(Spec(name, version)) for name, version in pins.items())]

    options = {"name": "tailwindcss", "version": wanted.version, "plugins": plugins, "pins": pins}
    code: str = bundler.run("tailwind", options, inputs)
    detail = " with ".join([f"tailwindcss@{wanted.version}", *plugins]) + ", bundled in place of the Play CDN"
    return Asset(200, JAVASCRIPT, code.encode(), "package", detail, built=True)
