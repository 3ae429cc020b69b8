"""A store's files on S3, or on any server that speaks it and honours conditional writes."""

import io
import re
import tempfile
import threading
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple, cast

from evalray.core.outcomes import UsageError
from evalray.core.record import well_formed
from evalray.storage.backend import ANY, Stat, StorageBackend, StoreError
from evalray.storage.s3 import Client, UploadLost

_LOCATION = re.compile(r"s3://([\w.-]+)(?:/(.*))?", re.IGNORECASE | re.ASCII)
_PIECE_BYTES = 32 << 20  # of an upload; S3 takes 10,000 pieces
_UPLOAD_ATTEMPTS = 5
_TAIL_BYTES = 64 << 10  # most often holds a Parquet file's footer, or all of a small file
_AHEAD_BYTES = 512 << 10


class Tail(NamedTuple):
    version: str
    size: int
    data: bytes


class Bucket(StorageBackend):
    def __init__(self, location: str) -> None:
        match = _LOCATION.fullmatch(location)
        parts = [part for part in (match[2] or "").split("/") if part] if match else []
        if not match or {".", ".."} & set(parts) or well_formed(location) != location:
            raise UsageError(
                "store: an address on S3 is s3://bucket/prefix, with no password, port, `.` or `..` in it."
            )
        self.root = "/".join(["s3:/", match[1], *parts])
        self._prefix = "".join(f"{part}/" for part in parts)
        self._request = Client(self.root, match[1])

    def _entries(self, folder: str, section: str, field: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """One section of every page of a folder's listing, by name, without hidden entries."""
        prefix, after = f"{self._prefix}{folder}/" if folder else self._prefix, dict[str, str]()
        while True:
            page = self._request("list_objects_v2", Prefix=prefix, Delimiter="/", **after)
            for entry in page.get(section, ()):
                if (name := entry[field].removeprefix(prefix).removesuffix("/")) and not name.startswith("."):
                    yield name, entry
            if not page.get("IsTruncated"):
                return
            after = {"ContinuationToken": page["NextContinuationToken"]}

    def listing(self, folder: str) -> dict[str, Stat]:
        files = self._entries(folder, "Contents", "Key")
        return {name: Stat(file["ETag"], file["LastModified"].timestamp()) for name, file in files}

    def folders(self, folder: str) -> list[str]:
        return sorted(name for name, _ in self._entries(folder, "CommonPrefixes", "Prefix"))

    def holds(self, folder: str) -> bool:
        return bool(self._request("list_objects_v2", Prefix=f"{self._prefix}{folder}/", MaxKeys=1).get("Contents"))

    def _head(self, name: str) -> dict[str, Any]:
        try:
            return self._request("head_object", Key=self._prefix + name)
        except FileNotFoundError:
            return {}

    def stat(self, name: str) -> Stat | None:
        return Stat(head["ETag"], head["LastModified"].timestamp()) if (head := self._head(name)) else None

    def read(self, name: str) -> bytes:
        return bytes(self._request("get_object", Key=self._prefix + name)["Body"])

    def tail(self, name: str) -> Tail:
        reply = self._request("get_object", Key=self._prefix + name, Range=f"bytes=-{_TAIL_BYTES}")
        size = reply["ContentRange"].rpartition("/")[2] if "ContentRange" in reply else len(reply["Body"])
        return Tail(reply["ETag"], int(size), reply["Body"])

    def span(self, name: str, version: str, start: int, end: int) -> bytes:
        reply = self._request("get_object", Key=self._prefix + name, Range=f"bytes={start}-{end - 1}")
        if reply["ETag"] != version:
            raise FileNotFoundError(f"{self.root}/{name} was replaced while it was read")
        return bytes(reply["Body"])

    def reading(self, name: str, tail: Tail | None = None) -> IO[bytes]:
        return cast(IO[bytes], _Object(self, name, tail or self.tail(name)))

    @contextmanager
    def writing(self, name: str, *, over: str | None = None) -> Iterator[IO[bytes]]:
        with tempfile.SpooledTemporaryFile(_PIECE_BYTES) as file:  # has no name, so a kill leaves nothing
            try:
                yield file
                size = file.tell()
                file.seek(0)
            except OSError as error:
                raise StoreError(f"store: {name} cannot be drafted in {tempfile.gettempdir()}: {error}.") from error
            self._upload(name, file, size, over)

    def _upload(self, name: str, file: IO[bytes], size: int, over: str | None) -> None:
        condition = {"IfNoneMatch": "*"} if over is None else {} if over == ANY else {"IfMatch": over}
        key, mark = self._prefix + name, uuid.uuid4().hex
        try:
            if size <= _PIECE_BYTES:
                self._request("put_object", Key=key, Body=file.read(), Metadata={"write": mark}, **condition)
            else:
                self._upload_large(name, file, mark, condition)
        except (FileExistsError, FileNotFoundError):
            if not self._written(name, mark):
                raise FileExistsError(f"{self.root}/{name}") from None

    def _written(self, name: str, mark: str) -> bool:
        """When a reply is lost, the second try fails on what the first one wrote."""
        return mark in self._head(name).get("Metadata", {}).values()

    def _upload_large(self, name: str, file: IO[bytes], mark: str, condition: dict[str, str]) -> None:
        """After a conflict, Amazon wants a new upload and every piece again."""
        for attempt in range(1, _UPLOAD_ATTEMPTS + 1):
            file.seek(0)
            try:
                self._upload_pieces(self._prefix + name, file, mark, condition)
                return
            except UploadLost:
                if self._written(name, mark):
                    return
                if attempt == _UPLOAD_ATTEMPTS:
                    raise

    def _upload_pieces(self, key: str, file: IO[bytes], mark: str, condition: dict[str, str]) -> None:
        started = self._request("create_multipart_upload", Key=key, Metadata={"write": mark})
        upload = {"Key": key, "UploadId": started["UploadId"]}
        try:
            pieces = [
                {"PartNumber": at, "ETag": self._request("upload_part", PartNumber=at, Body=data, **upload)["ETag"]}
                for at, data in enumerate(iter(lambda: file.read(_PIECE_BYTES), b""), 1)
            ]
            self._request("complete_multipart_upload", MultipartUpload={"Parts": pieces}, **upload, **condition)
        except BaseException:
            with suppress(StoreError, OSError):
                self._request("abort_multipart_upload", **upload)
            raise

    def delete(self, names: Iterable[str]) -> None:
        def delete(name: str) -> None:  # singly, because servers differ on the checksum of a batch
            with suppress(FileNotFoundError):
                self._request("delete_object", Key=self._prefix + name)

        with ThreadPoolExecutor(16) as threads:
            list(threads.map(delete, names))


class _Object(io.RawIOBase):
    """One version of a file, read in spans. Each thread has its own position, because DuckDB's share a file."""

    def __init__(self, bucket: Bucket, name: str, tail: Tail) -> None:
        self._bucket, self._name, self._tail = bucket, name, tail
        self._positions: dict[int, int] = {}
        self._ahead = 0, b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._positions.get(threading.get_ident(), 0)

    def seek(self, offset: int, whence: int = 0) -> int:
        self._positions[threading.get_ident()] = (0, self.tell(), self._tail.size)[whence] + offset
        return self.tell()

    def read(self, size: int = -1) -> bytes:
        tail, start = self._tail, self.tell()
        end = self.seek(tail.size if size < 0 else min(start + size, tail.size))
        if end <= start:
            return b""
        for at, data in (self._ahead, (tail.size - len(tail.data), tail.data)):
            if at <= start and end <= at + len(data):
                return data[start - at : end - at]
        data = self._bucket.span(self._name, tail.version, start, max(end, min(start + _AHEAD_BYTES, tail.size)))
        self._ahead = start, data
        return data[: end - start]

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
