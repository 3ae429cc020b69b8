"""The packages that an answer tells its reader to install. No command of an answer is ever run."""

import re
from collections.abc import Mapping

_INSTALL = re.compile(r"\b(?:npm|pnpm|yarn|bun) (?:install|add|i) ([\w@/.^~ -]{1,2000}+)")
_PACKAGE = re.compile(r"((?:@[a-z0-9][\w.-]*+/)?[a-z0-9][\w.-]*+)(?:@([\w.^~-]++))?")


def requested_packages(text: str, files: Mapping[str, bytes]) -> dict[str, str]:
    """With their ranges. Only those that a file imports, since prose can follow a command on its line."""
    words = (word for command in _INSTALL.findall(text) for word in command.split())
    named = {package[1]: package[2] or "*" for word in words if (package := _PACKAGE.fullmatch(word))}
    if not named:
        return {}
    imported = re.compile(rb"""(?:\bfrom|\bimport|\brequire)[ (]*+["']((?:@[\w.-]++/)?[\w.-]++)["'/]""")
    used = {name.decode() for data in files.values() for name in imported.findall(data)}
    return {name: wanted for name, wanted in named.items() if name in used}
