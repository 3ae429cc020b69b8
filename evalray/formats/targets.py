"""The one app that `evalray check` is given."""

import ipaddress
import os
import re
import uuid
from collections.abc import Sequence
from urllib.parse import quote, urlsplit

from evalray.core.origins import origin_of
from evalray.core.outcomes import UsageError
from evalray.core.samples import Address, Answer
from evalray.formats.app_files import (
    check_size,
    is_component,
    is_page,
    page_assets,
    read_component,
    read_page,
    read_project,
)
from evalray.formats.locations import locate
from evalray.formats.messages import at
from evalray.formats.zips import is_zip, read_zip

_TEXTS = (".md", ".txt")
_HOST_AND_PORT = re.compile(r"(localhost|[\w.-]+\.localhost|[\d.]+|\[::1\]):\d+([/?#].*)?")


def allowed_origins(given: Sequence[str]) -> tuple[str, ...]:
    for address in given:
        if not origin_of(address) or "@" in address or "*" in address or urlsplit(address).path not in ("", "/"):
            raise UsageError(f"--allow takes an origin, such as https://staging.example.com, not {address!r}.")
    return tuple(sorted(set(map(origin_of, given))))


def _is_local(host: str) -> bool:
    """By its spelling alone. A name that resolves to this machine today may not tomorrow."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _address(url: str, allowed: tuple[str, ...]) -> Address:
    if not (origin := origin_of(url)) or not re.fullmatch(r"https?://[a-z0-9_.:\[\]-]+", origin):
        raise UsageError(f"{url}: an address starts with http:// or https:// and a host's name in ASCII.")
    parts = urlsplit(url)
    if "@" in parts.netloc:
        raise UsageError("An address cannot hold a user's name or a password.")
    if not _is_local(parts.hostname or "") and origin not in allowed:
        raise UsageError(
            f"{origin} is not on this machine. evalray fills in forms and presses every button, Delete included. "
            f"If its data is yours to change, start evalray with --allow {origin}"
        )
    rest = parts._replace(scheme="", netloc="", path="/" + parts.path.lstrip("/")).geturl()
    return Address(url=origin + quote(rest, safe="/?#%&=+:;,@!$'()*[]"), allowed=allowed, visit=uuid.uuid4().hex)


def read_target(target: str, allowed: tuple[str, ...] = ()) -> Answer:
    """`allowed` are the origins that the user has said are theirs to change."""
    if "://" in target:
        return Answer(address=_address(target, allowed))
    if _HOST_AND_PORT.fullmatch(target) and not os.path.lexists(target):
        return Answer(address=_address(f"http://{target}", allowed))
    path, *others = locate(target)
    if others:
        raise UsageError(f"{target} names {len(others) + 1} apps. For several, use `evalray run responses=...`.")
    if path.is_dir():
        if not (files := read_project(path)):
            raise UsageError(f"{target}: the folder has no files.")
        return Answer(files=files)
    if is_page(path):
        return Answer(files=read_page(path, page_assets(path)))
    if is_zip(path):
        return Answer(files=read_zip(path))
    if is_component(path):
        return Answer(files=read_component(path))
    if path.suffix.lower() in _TEXTS:
        with at(target):
            check_size(path.stat().st_size)
            return Answer(text=path.read_bytes().decode("utf-8-sig", "replace"))
    raise UsageError(
        f"{target}: give a page, a component, a zip file, a model's answer as .md or .txt, or the project's folder."
    )
