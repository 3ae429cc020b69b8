"""Whether a server's reply is a fault, and where, from what it printed meanwhile.

js/witness.cjs and python/sitecustomize.py add the lines that start with "evalray:".
"""

import html
import re
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from evalray.sandbox.container import APP
from evalray.sandbox.exchange import BrowserRequest, ServerFault, ServerReply

_MARK = re.compile(r"\n?^evalray: (route|no route|outside|failed) ?(.*)\n?", re.MULTILINE)
_OUTSIDE = re.compile(
    r"\b(?:ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|gaierror)\b|Network is unreachable|Connection refused"
    r"|Temporary failure in name resolution|Name or service not known"
)
_NO_KEY = re.compile(r"api[ _]?key\b.{0,40}\b(?:not (?:set|configured)|must be set)|missing \w+_api_key", re.IGNORECASE)
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*+[A-Za-z]|[\x00-\x08\x0b-\x1f]")
_PYTHON_START = "Traceback (most recent call last):"
_PYTHON_FRAME = re.compile(r'^[ |]*+File "(.+?)", line (\d+).*\n(?:[ |]{4}.*\n)*', re.MULTILINE)
_NODE_ERROR = re.compile(r"^.*?\b(\w*Error\b.*)((?:\n.*){0,15}?)((?:\n\s+at .*)+)", re.MULTILINE)
_ANY_ERROR = re.compile(r"\b\w*Error\b.*")
_PLACE = re.compile(rf"{APP}/([^:\n()]+):(\d+)")
_NOT_SOURCE = re.compile(r"(^|/)(node_modules|\.output|\.nuxt|\.svelte-kit)/")
# The frameworks' own words, for where nothing of ours runs in the server.
_NO_ROUTE = re.compile(rb"Cannot [A-Z]+ /|Route [A-Z]+:\S+ not found|Django tried these URL patterns|Page not found: /")
_IN_A_PAGE = re.compile(r"<(?:pre|title)>\s*+(\w+Error\b[^<]*+)")
_WORD = re.compile(r"[a-z]{3,}(?:[-_][a-z]+)*")
_MAX_FRAMES = 8
_MAX_LINE = 300


def named(request: BrowserRequest) -> str:
    return f"{request['method']} {unquote(urlsplit(request['url']).path)[:200]}"


def needed_outside(output: str) -> bool:
    return "evalray: outside" in output or bool(_OUTSIDE.search(output))


def without_marks(output: str) -> str:
    return _ESCAPES.sub("", _MARK.sub("", output))


def fault_of(request: BrowserRequest, reply: ServerReply, output: str, code: bytes | None) -> ServerFault | None:
    """`code` is the server's source, where we have it."""
    if reply.status in (405, 501) or _lacks_route(request, reply, output, code):
        return ServerFault("no_route", f"the page calls {named(request)}, and the server has no such route")
    if reply.status < 500:
        return failure(request, "failed", output) if ("failed", "") in _MARK.findall(output) else None
    said = " ".join(reply.body[:2000].decode(errors="replace").split())
    if said.startswith("<"):
        said = html.unescape(found[1]) if (found := _IN_A_PAGE.search(said)) else ""
    return failure(request, f"answered {reply.status}", output, said)


def failure(request: BrowserRequest, what: str, output: str, said: str = "") -> ServerFault:
    """`said` stands in for the error, if the server printed none."""
    headline, traceback, places = _last_error(without_marks(output))
    places += [place for kind, told in _MARK.findall(output) if kind == "route" for place in _PLACE.findall(told)]
    file, line = next(((file, int(line)) for file, line in places if not _NOT_SOURCE.search(file)), (None, None))
    cause = (headline or said)[:_MAX_LINE].replace(f"{APP}/", "")
    entries = request.get("postDataEntries") or [{}] * request.get("hasPostData", False)
    incomplete = any("bytes" not in entry for entry in entries)  # Chromium does not hand us a file's content
    ours = incomplete or needed_outside(f"{output}\n{said}") or _NO_KEY.search(f"{headline}\n{said}")
    detail = f"{named(request)} {what}" + f": {cause}" * bool(cause)
    return ServerFault("refused" if ours else "error", detail, traceback, file, line)


def _lacks_route(request: BrowserRequest, reply: ServerReply, output: str, code: bytes | None) -> bool:
    """A route's own 404 means "no such record", which is no fault."""
    marks, path = {kind for kind, _ in _MARK.findall(output)}, unquote(urlsplit(request["url"]).path)
    if "route" in marks:
        return False
    if "no route" in marks:  # a catch-all may have sent the app's page in place of data
        return reply.status == 404 or (reply.status == 200 and reply.is_html and path.startswith("/api/"))
    if reply.status != 404:
        return False
    if _NO_ROUTE.search(reply.body[:20_000]):
        return True
    first = next((part for part in path.split("/") if _WORD.fullmatch(part) and part != "api"), None)
    return code is not None and first is not None and first.encode() not in code


def _last_error(output: str) -> tuple[str, str, list[tuple[str, str]]]:
    """Its first line, its traceback, and its places in the app's files from the innermost."""
    output = "\n".join(line[:_MAX_LINE] for line in output.splitlines()[-400:]) + "\n"
    if _PYTHON_START in output:
        last = output.rpartition(_PYTHON_START)[2]
        if frames := list(_PYTHON_FRAME.finditer(last)):
            own = [frame for frame in frames if frame[1].startswith(f"{APP}/")][-_MAX_FRAMES:]
            headline = last[frames[-1].end() :].partition("\n")[0].strip(" |")
            shown = "".join(re.sub(r"(?m)^[ |~^]+\n", "", frame[0]) for frame in own)
            places = [(frame[1].removeprefix(f"{APP}/"), frame[2]) for frame in reversed(own)]
            return headline, f"{shown}{headline}".replace(f"{APP}/", ""), places
    if found := _NODE_ERROR.search(output):
        own_frames = [frame.rstrip() for frame in found[3].splitlines() if f"{APP}/" in frame][:_MAX_FRAMES]
        traceback = "\n".join([found[1] + found[2], *own_frames]).replace(f"file://{APP}/", "").replace(f"{APP}/", "")
        # A template's error gives its place first, and its message last.
        headline = found[2].strip().rpartition("\n")[2] if _PLACE.search(found[1]) and found[2].strip() else found[1]
        return headline, traceback, _PLACE.findall(found[0]) or _PLACE.findall(output)
    bare = _ANY_ERROR.search(output)
    return bare[0].rstrip(" {]") if bare and "Server Error" not in bare.string else "", "", []


def server_code(files: Mapping[str, bytes]) -> bytes:
    """With the names of the files, which are routes in some frameworks."""
    endings = (".py", ".js", ".mjs", ".cjs", ".ts", ".jsx", ".tsx")
    is_client = re.compile(r"(^|/)(public|static|client|frontend|dist|build)/|(^|/)(App|components/.*)\.[jt]sx$")
    own = (data for path, data in files.items() if path.endswith(endings) and not is_client.search(path))
    return b"\n".join([*(path.encode() for path in files), *own])
