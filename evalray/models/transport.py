"""One HTTP request. `Chat` imports this on first use, as most workers call no model.

The `openai` client is not used: it adds headers from the environment to a request for any address.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime

import httpx2
from pydantic import JsonValue

from evalray.models.address import Address
from evalray.models.faults import Cause, RequestError, from_status
from evalray.models.reply import Reply, ReplyReader

_CONNECT_TIMEOUT = 5.0
# It logs every address, query included, at level INFO.
_HTTP_LOG = logging.getLogger("httpx2")


class Transport:
    def __init__(self, address: Address, on_output: Callable[[], None]) -> None:
        self._address = address
        self._on_output = on_output
        # A redirect would lead to a host that the user did not configure. `Chat` limits the connections.
        self._client = httpx2.AsyncClient(
            headers={"Accept": "application/json", "User-Agent": "evalray", **address.headers},
            params=address.query,
            timeout=httpx2.Timeout(None, connect=_CONNECT_TIMEOUT),
            follow_redirects=False,
            limits=httpx2.Limits(),
        )
        _HTTP_LOG.addFilter(self._redact_log)

    async def send(self, body: dict[str, JsonValue], timeout: float) -> Reply:
        """Return a whole answer or raise a RequestError."""
        reader, url = ReplyReader(), f"{self._address.url}/chat/completions"
        try:
            async with asyncio.timeout(timeout) as deadline, self._client.stream("POST", url, json=body) as response:
                if not response.is_success:
                    await response.aread()
                    raise _status_fault(response)
                async for data in response.aiter_bytes():
                    before = len(reader.pieces), len(reader.thoughts)
                    reader.feed(data)
                    # Keep-alives and empty deltas are not output, or they could hold a call for ever.
                    if (len(reader.pieces), len(reader.thoughts)) != before:
                        deadline.reschedule(asyncio.get_running_loop().time() + timeout)
                        self._on_output()
                    if reader.done:
                        break
        except (httpx2.RequestError, OSError) as error:
            if reader.finish_reason is None:
                raise _connection_fault(error, timeout) from None
            # Only the token counts were lost, and a finished answer is never sampled again.
            return reader.reply()
        return reader.finish()

    async def close(self) -> None:
        await self._client.aclose()
        _HTTP_LOG.removeFilter(self._redact_log)

    def _redact_log(self, record: logging.LogRecord) -> bool:
        if self._address.query:
            record.msg, record.args = self._address.redact(record.getMessage()), None
        return True


def _status_fault(response: httpx2.Response) -> RequestError:
    body = "redirects are not followed" if response.is_redirect else response.text
    return from_status(response.status_code, body, _retry_after(response.headers))


def _connection_fault(error: BaseException, timeout: float) -> RequestError:
    detail = str(error) or type(error).__name__
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return RequestError(Cause.UNREACHABLE, detail)
    if isinstance(error, TimeoutError):
        return RequestError(Cause.SILENT, f"nothing came for {timeout:g} s")
    return RequestError(Cause.BROKEN, f"the connection was lost: {detail}")


def _retry_after(headers: httpx2.Headers) -> float | None:
    """Seconds to wait. The header holds a number or a date."""
    value = headers.get("retry-after", "")
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    try:
        return parsedate_to_datetime(value).timestamp() - time.time()
    except (ValueError, OverflowError):
        return None
