"""A model's stored answers are found by its name, and two servers can use one name. So its address is pinned."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from evalray.core.keys import content_key
from evalray.core.outcomes import UsageError
from evalray.models.address import Address
from evalray.pipeline.config import Config
from evalray.storage.reader import query
from evalray.storage.store import Store

_ANSWERED = (
    "SELECT called_model FROM all_spending WHERE role != 'ping' UNION SELECT DISTINCT called_model FROM all_model_calls"
)


@contextmanager
def pinned_addresses(config: Config, store: Store) -> Iterator[None]:
    """Used while holding the store's lease. Only digests are kept, since a path can hold a secret."""
    first: dict[str, str] = {}
    moved: list[str] = []
    for name, chat in config.chats().items():
        url, folder = Address(name, chat.endpoint).url, f"_agreed/addresses/{content_key(name, chat.identity)}"
        known, here = store.backend.names(folder), content_key(url)
        if not known:
            first[name] = f"{folder}/{here}"
        elif here not in known:
            if not chat.endpoint.same_model:
                raise UsageError(_changed(name, chat.endpoint.model or name, url))
            moved.append(f"{folder}/{here}")
    for pin in (*first.values(), *moved):
        store.backend.write(pin, b"")
    try:
        yield
    finally:
        if first:  # an address that gave no answer, such as a mistyped one, binds nobody
            with suppress(UsageError):
                answered = query(store, _ANSWERED)["called_model"].to_pylist()
                store.backend.delete(pin for name, pin in first.items() if name not in answered)


def _changed(name: str, served: str, url: str) -> str:
    return (
        f"The store has answers of the model {name!r} from another address than {url}.\n"
        f"If it is the same model, add endpoints.{name}.same_model=true to reuse them.\n"
        f"If it is another, give it a name of its own, with endpoints.NEW_NAME.model={served}, or use another store."
    )
