"""A form in a person's own browser. It runs in a sandboxed frame that can reach nothing but the page around it."""

import asyncio
import base64
import hashlib
import json
import re
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evalray.generating import App, Assets
from evalray.judging import Message, Model, blockquote
from evalray.recipes import (
    HarnessFault,
    HttpRequest,
    HttpResponse,
    LoopbackServer,
    UsageError,
    clipped,
    resource,
    well_formed,
)
from evalray.recipes.genui.coder import Coder, brief_for, write_form
from evalray.recipes.genui.compiler import SCRIPTS, compile_form, component_in
from evalray.recipes.genui.domain import Domain
from evalray.recipes.genui.replies import visible_text
from evalray.recipes.genui.rungs import FormError
from evalray.recipes.genui.tool_agent import Question
from evalray.recipes.genui.toolchain import load_toolchain

_TRIES = 3
_AROUND = "frame-src 'self'; connect-src 'self'; frame-ancestors 'none'"  # frame-src also holds the form's navigations
_WITHIN = "sandbox allow-scripts allow-forms allow-modals; img-src data:; frame-ancestors 'self'"


@dataclass(frozen=True)
class LiveChannel:
    """Nothing is measured here, so a form that does not work goes back to the coder with its error."""

    coder: Coder
    model: Model
    domain: Domain | None
    assets: Assets
    show: Callable[[str], object]  # is given each form's address
    timeout: float | None

    async def __call__(self, question: Question) -> str:
        toolchain, messages = await load_toolchain(self.assets), self.coder.opening(brief_for(question, self.domain))
        for _ in range(_TRIES):
            answer = await write_form(self.model, messages)
            try:
                source = component_in(answer)
                if "submitData" not in source:
                    raise FormError("nearly_empty", "the form never calls submitData")
                return await submission_of(compile_form(source, toolchain), self.show, self.timeout)
            except FormError as error:
                problem = str(error)
            complaint = f"That form cannot be used:\n{blockquote(problem, 2000)}\nWrite it again, whole."
            messages.append(Message(role="assistant", text=visible_text(answer.text) or "(nothing)"))
            messages.append(Message(role="user", text=complaint))
        raise HarnessFault(f"{self.model.name} wrote no form that works in {_TRIES} tries. The last: {problem}")


async def submission_of(app: App, show: Callable[[str], object], timeout: float | None) -> str:
    """Serve the form until it is submitted. Raises `FormError` if it crashes, and `TimeoutError`."""
    loop, ends = asyncio.get_running_loop(), asyncio.Queue[str | FormError]()
    form = f"/form/{secrets.token_urlsafe(24)}"  # the form can read its own address, so that must not hold the token
    pages = {
        "/": _page("live.html", [resource(__name__, "js/live.js").strip().replace("FORM_PATH", form)], _AROUND),
        form: _page("page.html", [app.files[name].decode() for name in SCRIPTS], _WITHIN),
    }

    def answer(request: HttpRequest) -> HttpResponse:
        if (request.method, request.path) == ("POST", "/end"):
            loop.call_soon_threadsafe(ends.put_nowait, _end(request))
            return HttpResponse(b"")
        return pages.get(request.path) or HttpResponse.refusal(404, "There is no such page.")

    with LoopbackServer(answer, public={form}) as server:
        await asyncio.to_thread(show, server.address)
        try:
            end = await asyncio.wait_for(ends.get(), timeout)
        except TimeoutError:
            raise TimeoutError(f"the form was not submitted within {timeout:g} s") from None
    if isinstance(end, FormError):
        raise end
    return end


def _end(request: HttpRequest) -> str | FormError:
    match request.json():
        case {"submission": str(text)}:
            try:
                json.loads(text)
            except (ValueError, RecursionError):
                return FormError("does_not_render", "what it submitted is not JSON")
            return well_formed(text)
        case {"failure": str(text)}:
            return FormError("does_not_render", clipped(text))
    raise UsageError("The request holds no submission.")


def _page(template: str, scripts: Sequence[str], policy: str) -> HttpResponse:
    """Scripts are inline and allowed by their hashes, so that the page needs no request and can add no script."""
    scripts = [re.sub(r"<(?=/script|!--)", r"\\x3c", script, flags=re.IGNORECASE) for script in scripts]
    hashes = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in hashes)
    closed = "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'"
    headers = {"Content-Security-Policy": f"{closed}; script-src {allowed}; {policy}", "X-DNS-Prefetch-Control": "off"}
    page = (
        resource(__name__, template)
        .strip()
        .replace("<!-- scripts -->", "".join(f"<script>{script}</script>" for script in scripts))
    )
    return HttpResponse(page.encode(), "text/html; charset=utf-8", headers=headers)
