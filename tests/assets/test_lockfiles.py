import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.assets.asset import Unavailable
from evalray.assets.lockfiles import READERS, read_pins

MANIFEST = json.dumps({"dependencies": {"@s/a": "^1.0.0", "b": "^2.0.0"}, "devDependencies": {"c": "npm:b@^1.0.0"}})
VERSIONS = {
    "node_modules/@s/a": "1.0.1",
    "node_modules/@s/a/node_modules/b": "1.0.2",
    "node_modules/b": "2.0.3",
    "node_modules/c": "npm:b@1.0.2",
}
NPM_1 = """{"dependencies": {"@s/a": {"version": "1.0.1", "dependencies": {"b": {"version": "1.0.2"}}},
  "b": {"version": "2.0.3"}, "c": {"version": "npm:b@1.0.2"}, "d": {"version": "github:a/b"}}}"""
NPM_3 = """{"packages": {"": {"version": "0.0.0"}, "node_modules/@s/a": {"version": "1.0.1"},
  "node_modules/@s/a/node_modules/b": {"version": "1.0.2"}, "node_modules/b": {"version": "2.0.3"},
  "node_modules/c": {"name": "b", "version": "1.0.2"}, "node_modules/../x": {"version": "1.0.0"},
  "node_modules/link": {"link": true, "resolved": "/etc"}, "node_modules/file": {"version": "file:/etc"}}}"""
YARN_1 = """# yarn lockfile v1

"@s/a@^1.0.0":
  version "1.0.1"
  dependencies:
    b "^1.0.0"

b@^1.0.0, "c@npm:b@^1.0.0":
  version "1.0.2"

b@^2.0.0:
  version "2.0.3"
"""
YARN_4 = """__metadata:
  version: 8

"@s/a@npm:^1.0.0":
  version: 1.0.1
  dependencies:
    b: "npm:^1.0.0"

"b@npm:^1.0.0, c@npm:b@^1.0.0":
  version: 1.0.2

"b@npm:^2.0.0":
  version: 2.0.3
"""
PNPM_6 = """dependencies:
  '@s/a': {specifier: ^1.0.0, version: 1.0.1(b@2.0.3)}
  b: {specifier: ^2.0.0, version: 2.0.3}
devDependencies:
  c: {specifier: 'npm:b@^1.0.0', version: /b@1.0.2}
packages:
  /@s/a@1.0.1(b@2.0.3):
    dependencies: {b: 1.0.2}
"""
PNPM_9 = """importers:
  .:
    dependencies:
      '@s/a': {specifier: ^1.0.0, version: 1.0.1}
      b: {specifier: ^2.0.0, version: 2.0.3}
      c: {specifier: 'npm:b@^1.0.0', version: b@1.0.2}
snapshots:
  '@s/a@1.0.1':
    dependencies: {b: 1.0.2}
"""
BUN = """{"packages": {"@s/a": ["@s/a@1.0.1", "", {}], "@s/a/b": ["b@1.0.2"], "b": ["b@2.0.3"], "c": ["b@1.0.2"],},}"""
LOCKS = [
    ("npm-shrinkwrap.json", NPM_1),
    ("package-lock.json", NPM_3),
    ("yarn.lock", YARN_1),
    ("yarn.lock", YARN_4),
    ("pnpm-lock.yaml", PNPM_6),
    ("pnpm-lock.yaml", PNPM_9),
    ("bun.lock", BUN),
]


def versions(name, text):
    return read_pins({"package.json": MANIFEST.encode(), name: text.encode()}).versions


@pytest.mark.parametrize(("name", "text"), LOCKS, ids=[name for name, _ in LOCKS])
def test_each_format_gives_the_same_releases_and_nothing_else(name, text):
    assert versions(name, text) == versions(name, text.replace("\n", "\r\n")) == VERSIONS


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(sorted(READERS)), st.sampled_from(LOCKS), st.integers(0, 400), st.integers(0, 40))
def test_a_damaged_lock_file_is_no_error(name, lock, start, length):
    found = versions(name, lock[1][:start] + lock[1][start + length :])
    assert all(path.startswith("node_modules/") and ".." not in path.split("/") for path in found)


def test_an_override_cannot_leave_the_registry():
    with pytest.raises(Unavailable):
        read_pins({"package.json": b'{"overrides": {"a": {"b": "file:/etc"}}}'})
