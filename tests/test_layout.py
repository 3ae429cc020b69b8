"""Recipes stand alone. Both tests work on a copy of the source."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
VIOLATIONS = {
    "recipes/new/private.py": ("evalray.core.keys", "A recipe imports only the public modules"),
    "recipes/new/sibling.py": ("evalray.recipes.iwc", "No recipe imports another"),
    "pipeline/knowing.py": ("evalray.recipes.new", "Nothing shared imports a recipe"),
    "recipes/__init__.py": ("evalray.recipes.papers", "Nothing shared imports a recipe"),
}


@pytest.fixture
def package(tmp_path):
    """The four source roots as one ordinary package, which hides the installed one."""
    for root in (".", "conf", "actors", "storage"):
        shutil.copytree(ROOT / root / "evalray", tmp_path / "evalray", dirs_exist_ok=True)
    (tmp_path / "evalray/__init__.py").touch()
    return tmp_path / "evalray"


def test_each_contract_fails_on_a_violation_by_a_recipe_that_it_has_never_heard_of(package):
    (package / "recipes/new").mkdir()
    (package / "recipes/new/__init__.py").write_text("from evalray import exploring, generating, judging, recipes")
    for path, (imported, _) in VIOLATIONS.items():
        (package / path).write_text(f"import {imported}")
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache", "--config", ROOT / "pyproject.toml"]
    output = " ".join(subprocess.run(command, cwd=package.parent, capture_output=True, text=True).stdout.split())
    for path, (imported, contract) in VIOLATIONS.items():
        importer = "evalray." + path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        assert f"{contract} BROKEN" in output
        assert f"{importer} -> {imported}" in output.rpartition(contract)[2]
    assert "evalray.recipes.new -> evalray.judging" not in output


def test_the_shared_code_needs_no_recipe_and_no_recipe_needs_another(package):
    shutil.unpack_archive(ROOT / "tests/storage/formats/1.zip", package.parent / "store")
    script = shutil.copy(ROOT / "tests/support/without_recipes.py", package.parent)
    done = subprocess.run([sys.executable, script], cwd=package.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == sorted(path.parent.name for path in ROOT.glob("evalray/recipes/*/__init__.py"))
