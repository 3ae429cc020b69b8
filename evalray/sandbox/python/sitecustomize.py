"""Loaded first by a Python server. It prints what a reply does not show; sandbox/server_faults.py reads that.

It also turns off reloaders and debuggers, and lets Django answer to the page's host name.
"""

import functools
import inspect
import random
import re
import sys
import traceback
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

_CATCH_ALL = re.compile(r"/?(<path:\w+>|\{\w+:path\}|\^?\(?(\?P<\w+>)?\.\*\)?\$?)")
_LOCAL = (None, "", "localhost", "sandbox", "127.0.0.1", "0.0.0.0", "::", "::1")


def _say(text: str) -> None:
    print(f"\nevalray: {text}", file=sys.stderr, flush=True)


def _say_route(view: Any, pattern: str) -> None:
    if view is None or _CATCH_ALL.fullmatch(pattern):
        return _say("no route")
    code = getattr(inspect.unwrap(view), "__code__", None)
    return _say(f"route {code.co_filename}:{code.co_firstlineno}" if code else "route")


def _before(owner: Any, name: str, act: Callable[..., object], **forced: object) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapped(*values: Any, **options: Any) -> Any:
        act(*values)
        return original(*values, **{**options, **forced})

    setattr(owner, name, wrapped)


def _flask(module: Any) -> None:
    def route(app: Any, *_: object) -> None:
        rule = sys.modules["flask"].request.url_rule
        _say_route(app.view_functions.get(rule.endpoint) if rule else None, rule.rule if rule else "")

    def thrown(*values: Any) -> None:
        if not isinstance(values[-1], sys.modules["werkzeug.exceptions"].HTTPException):
            traceback.print_exception(values[-1])

    _before(module.Flask, "full_dispatch_request", route)
    _before(module.Flask, "handle_user_exception", thrown)


def _starlette(module: Any) -> None:
    original = module.Starlette.__call__

    async def call(app: Any, scope: Any, receive: Any, send: Any) -> None:
        async def sending(message: Any) -> None:
            if message["type"] == "http.response.start":
                view = scope.get("endpoint")
                _say_route(view if inspect.isroutine(view) else None, getattr(scope.get("route"), "path", ""))
            await send(message)

        await original(app, scope, receive, sending)

    module.Starlette.__call__ = call


def _django(module: Any) -> None:
    original = module.BaseHandler.get_response

    def get_response(handler: Any, request: Any) -> Any:
        response, match = original(handler, request), request.resolver_match
        _say_route(match and match.func, getattr(match, "route", ""))
        return response

    module.BaseHandler.get_response = get_response


_PATCHES: dict[str, Callable[[Any], None]] = {
    "flask.app": _flask,
    "werkzeug.serving": lambda it: _before(it, "run_simple", lambda *_: None, use_reloader=False, use_debugger=False),
    "starlette.applications": _starlette,
    "uvicorn.config": lambda it: _before(it.Config, "__init__", lambda *_: None, reload=False, workers=1),
    "django.core.handlers.base": _django,
    "django.core.handlers.exception": lambda it: _before(
        it, "handle_uncaught_exception", lambda *_: traceback.print_exc()
    ),
    "django.http.request": lambda it: setattr(it, "validate_host", lambda *_: True),
}


class _Patcher:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in _PATCHES or not (spec := PathFinder.find_spec(name, path)):
            return None
        loader: Any = spec.loader
        run = loader.exec_module

        def run_and_patch(module: Any) -> None:
            run(module)
            _PATCHES[name](module)

        loader.exec_module = run_and_patch
        return spec


def _watch(event: str, values: tuple[Any, ...]) -> None:
    if event == "socket.getaddrinfo" and values[0] not in _LOCAL:
        _say("outside")


random.seed(" ".join(sys.orig_argv))  # or a server would draw the very ids that its seed script drew
sys.meta_path.insert(0, _Patcher)
sys.addaudithook(_watch)
