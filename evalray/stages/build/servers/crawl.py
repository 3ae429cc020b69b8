"""Copies of a server's first pages and their scripts, from which the walk learns what the app's code can do."""

import html
import re
from collections import deque
from collections.abc import Container
from contextlib import suppress
from urllib.parse import urldefrag, urljoin, urlsplit

from evalray.browser.relay import copy_name
from evalray.core.origins import ORIGIN
from evalray.core.outcomes import Unscorable
from evalray.sandbox.exchange import Server, ServerReply

_MAX_REDIRECTS = 10
_MAX_FILES = 60
_MAX_PAGES = 8
_LOADED = re.compile(r"""<(?:script|link)\b[^<>]*?\b(?:src|href)=["']([^"']++)""", re.IGNORECASE)
_LINKED = re.compile(r"""<a\b[^<>]*?\bhref=["']([^"']++)""", re.IGNORECASE)
_IMPORTED = re.compile(r"""\b(?:from|import)\s*+["'](\.{0,2}/[^"'\s]++)["']""")


async def visit(server: Server, url: str, *, page: bool = True) -> tuple[str, ServerReply]:
    """Where redirects within the app lead, and the reply there. A dev server has a page for any path."""
    headers = {"Accept": "text/html,*/*" if page else "*/*"}
    for _ in range(_MAX_REDIRECTS):
        reply = await server.answer({"method": "GET", "url": url, "headers": headers})
        if not 300 <= reply.status < 400 or not (following := _own(url, reply.header("location"))):
            break
        url = following
    return url, reply


async def crawl(
    server: Server, url: str, home: ServerReply, *, links: bool, known: Container[str] = ()
) -> dict[str, bytes]:
    """A link may change the app's data, so `links` are followed only on a server that is thrown away.

    The files that are `known` are not asked for.
    """
    files: dict[str, bytes] = {}
    unread, seen, pages = deque([(url, home)]), {url}, 1
    with suppress(Unscorable):  # the walk will come to that, with its steps
        while unread:
            url, reply = unread.popleft()
            kind = reply.header("content-type")
            if reply.status != 200 or not (reply.is_html or "javascript" in kind or "css" in kind):
                continue
            files.setdefault(copy_name(url, reply), reply.body)
            text = reply.body.decode(errors="replace")
            loaded = [*_LOADED.findall(text), *_IMPORTED.findall(text)]
            linked = list(dict.fromkeys(_LINKED.findall(text)))[: _MAX_PAGES - pages] if links and reply.is_html else []
            pages += len(linked)
            for address in (*loaded, *linked):
                target = _own(url, html.unescape(address))
                if target and target not in seen and urlsplit(target).path[1:] not in known and len(seen) < _MAX_FILES:
                    seen.add(target)
                    unread.append(await visit(server, target, page=address in linked))
    return dict(sorted(files.items()))


def _own(base: str, address: str) -> str | None:
    with suppress(ValueError):
        url = urldefrag(urljoin(base, address)).url
        if address and url.startswith(f"{ORIGIN}/") and re.fullmatch(r"[!-~]+", url):
            return url
    return None
