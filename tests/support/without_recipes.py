"""Run beside a copy of the package and a store: takes every recipe away, and then puts each back alone."""

import sys
from importlib import import_module, invalidate_caches
from pathlib import Path

PACKAGE, ASIDE = Path("evalray").resolve(), Path("aside")


def import_all(folder):
    invalidate_caches()
    for path in sorted(folder.rglob("*.py")):
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
        if name != "evalray.forms" and path.stem != "__main__":  # the first is genui's public module
            assert import_module(name).__file__ == str(path)


def load(files):
    load_config = import_module("evalray.pipeline.overrides").load_config
    assert [load_config([f"recipe={path.stem}"]).recipe.name for path in files] == [path.stem for path in files]


def take_away(paths):
    for path in paths:
        path.rename(ASIDE / path.name)


ASIDE.mkdir()
recipes = {
    folder: [path for path in PACKAGE.glob("conf/recipe/*") if f"evalray.recipes.{folder.name}." in path.read_text()]
    for folder in sorted(path.parent for path in PACKAGE.glob("recipes/*/__init__.py"))
}
for folder, files in recipes.items():
    take_away([folder, *files])
import_all(PACKAGE)
load(list(PACKAGE.glob("conf/recipe/*")))
assert import_module("evalray.api").sql("store", "FROM all_samples").num_rows == 6

for folder, files in recipes.items():
    for path in (folder, *files):
        (ASIDE / path.name).rename(path)
    import_all(folder)
    load(files)
    take_away([folder, *files])
    for name in [name for name in sys.modules if name.startswith("evalray.recipes.")]:
        del sys.modules[name]
    print(folder.name)
