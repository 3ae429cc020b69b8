"""Requests to S3: whose credentials sign them, and how long an outage is waited for."""

import base64
import hashlib
import io
import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import botocore.session
from botocore import UNSIGNED, exceptions
from botocore.config import Config
from botocore.configprovider import ConfiguredEndpointProvider
from botocore.credentials import Credentials, RefreshableCredentials

from evalray.core.backoff import backoff
from evalray.core.outcomes import UsageError
from evalray.storage.backend import StoreError

_TIMEOUT_VARIABLE = "EVALRAY_S3_PATIENCE"
_TIMEOUT_SECONDS = 120
_FIRST_CONTACT_SECONDS = 3  # a server that has never answered is more likely mistyped than down
_METADATA_PROVIDERS = ("iam-role", "container-role")
_TRANSIENT = {"RequestTimeout", "SlowDown", "ConditionalRequestConflict", "OperationAborted"}
_DROPPED = (exceptions.ConnectionError, exceptions.HTTPClientError, exceptions.IncompleteReadError)
_RENEW = (
    " Renew them and repeat the command. For a run that outlasts its keys, give every node a profile or a role "
    "that renews them."
)


class UploadLost(StoreError):
    """The server will not complete this multipart upload, but may complete a new one."""


def _outage_timeout() -> float:
    try:
        if math.isfinite(seconds := float(os.environ.get(_TIMEOUT_VARIABLE) or _TIMEOUT_SECONDS)) and seconds >= 0:
            return seconds
    except ValueError:
        pass
    raise UsageError(f"{_TIMEOUT_VARIABLE}={os.environ[_TIMEOUT_VARIABLE]} is not a number of seconds.")


@cache
def _descriptions() -> object:
    """What reads and keeps the description of S3's API, which is most of the cost of a client."""
    return botocore.session.Session().get_component("data_loader")


def _route(session: botocore.session.Session) -> tuple[str | None, dict[str, object]]:
    """The endpoint that the user named, if any, and the options that shape an address."""
    named = ConfiguredEndpointProvider(session.full_config, session.get_scoped_config(), "s3").provide()
    options = ("s3", "use_fips_endpoint", "use_dualstack_endpoint")
    return (
        None if session.get_config_variable("ignore_configured_endpoint_urls") else named,
        {name: session.get_config_variable(name) for name in options},
    )


def _keys(credentials: Credentials) -> dict[str, str | None]:
    try:
        current = credentials.get_frozen_credentials()
    except RuntimeError:  # botocore's error for keys that are past their time
        raise StoreError(f"store: the keys for S3 have expired.{_RENEW}") from None
    return dict(zip(("aws_access_key_id", "aws_secret_access_key", "aws_session_token"), current, strict=False))


class Client:
    """Pickled, it takes its endpoint and its keys along.

    Where the keys come from a source that renews them, a process that has credentials of its own uses those.
    """

    def __init__(self, location: str, bucket: str) -> None:
        self._location, self._bucket = location, bucket
        self._timeout = _outage_timeout()
        self._metadata = os.environ.get("AWS_EC2_METADATA_DISABLED", "").lower() == "false"
        self._region = os.environ.get("AWS_REGION") or None
        self._fixed_keys: dict[str, str | None] = {}
        self._borrowed_keys: dict[str, str | None] = {}  # the sender's renewable ones, as they were when it sent them
        self._reached = False
        with self._explained():
            self._endpoint, self._addressing = _route(botocore.session.Session())
        self._connect()

    def __getstate__(self) -> dict[str, object]:
        with self._explained():
            keys = _keys(self._renewable) if self._renewable else self._borrowed_keys
        return {**vars(self), "_client": None, "_renewable": None, "_borrowed_keys": keys}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._connect()

    def _connect(self) -> None:
        self._down_since: float | None = None
        self._renewable: Credentials | None = None
        with self._explained():
            session = botocore.session.Session()
            session.register_component("data_loader", _descriptions())
            if not self._fixed_keys:
                self._find_credentials(session)
            keys = {} if self._renewable else self._fixed_keys or self._borrowed_keys
            self._signed = bool(self._renewable or keys)
            self._client = session.create_client(
                "s3", self._region, endpoint_url=self._endpoint, config=self._config(), **keys
            )
        self._region = self._client.meta.region_name

    def _find_credentials(self, session: botocore.session.Session) -> None:
        if not self._metadata:
            for provider in _METADATA_PROVIDERS:
                session.get_component("credential_provider").remove(provider)
        credentials = session.get_credentials()
        # Keys in the environment may name their expiry, but nothing renews them.
        if isinstance(credentials, RefreshableCredentials) and credentials.method != "env":
            self._renewable = credentials
        elif credentials:
            self._fixed_keys = _keys(credentials)

    def _config(self) -> Config:
        return Config(
            signature_version=None if self._signed else UNSIGNED,
            defaults_mode="legacy",  # "auto" would ask the metadata address for the region
            retries={"total_max_attempts": 1},
            connect_timeout=5,
            read_timeout=min(30, max(5, self._timeout)),
            max_pool_connections=32,
            # Many servers other than Amazon's reject the newer checksums.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
            ignore_configured_endpoint_urls=True,  # or a node would send the driver's requests to its own endpoint
            **self._addressing,
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (exceptions.BotoCoreError, ValueError) as error:
            raise StoreError(f"store: {self._location} cannot be used: {error}") from None

    def __call__(self, operation: str, **arguments: Any) -> dict[str, Any]:
        """The reply, with its body read. A missing key is a FileNotFoundError, a failed condition a FileExistsError."""
        retry = 0
        while True:
            started = time.monotonic()
            with self._explained():
                try:
                    return self._attempt(operation, arguments)
                except exceptions.ClientError as error:
                    cause = self._transient(error, arguments.get("Key", ""))
                except _DROPPED as error:
                    cause = type(error).__name__
            self._down_since = since = self._down_since or started
            timeout = self._timeout if self._reached else min(self._timeout, _FIRST_CONTACT_SECONDS)
            if time.monotonic() - since > timeout or not threading.main_thread().is_alive():
                raise StoreError(
                    f"store: {self._location} has not answered for {timeout:g} s ({cause}). What was saved is whole. "
                    "Check the server and AWS_ENDPOINT_URL, and repeat the command."
                )
            time.sleep(backoff(retry, first=0.1, longest=2))
            retry += 1

    def _attempt(self, operation: str, arguments: dict[str, Any]) -> dict[str, Any]:
        if (body := arguments.get("Body")) is not None:
            # Without this checksum, SeaweedFS keeps an empty object when a writer dies after sending the headers.
            checksum = base64.b64encode(hashlib.md5(body, usedforsecurity=False).digest()).decode()
            arguments = {**arguments, "Body": io.BytesIO(body), "ContentMD5": checksum}
        reply: dict[str, Any] = getattr(self._client, operation)(Bucket=self._bucket, **arguments)
        if "Body" in reply:
            reply["Body"] = reply["Body"].read()
        self._reached, self._down_since = True, None
        return reply

    def _transient(self, error: exceptions.ClientError, key: str) -> str:
        """The name of a transient refusal. Any other is raised."""
        code = error.response.get("Error", {}).get("Code", "")
        status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        if code == "NoSuchUpload" or (status == 409 and error.operation_name == "CompleteMultipartUpload"):
            self._down_since = None
            raise UploadLost(
                f"store: {self._location} keeps dropping the upload of {key} ({status} {code}). "
                "Check that nothing else writes there, and repeat the command."
            ) from None
        if code in _TRANSIENT or status in (408, 429) or (status >= 500 and status not in (501, 507)):
            return f"{status} {code}"
        self._reached, self._down_since = True, None
        if code == "NoSuchBucket":
            raise StoreError(f"store: there is no bucket {self._bucket!r}. Make it first, or check AWS_ENDPOINT_URL.")
        if code == "ExpiredToken":
            raise StoreError(f"store: the keys for {self._location} have expired.{_RENEW}") from None
        if status in (404, 412):
            raise (FileNotFoundError if status == 404 else FileExistsError)(f"s3://{self._bucket}/{key}") from None
        advice = (
            " No credentials were found: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE. "
            "To use the role of the machine or container, set AWS_EC2_METADATA_DISABLED=false."
        )
        hint = advice if status in (401, 403) and not self._signed else ""
        raise StoreError(f"store: {self._location} refused {error.operation_name}: {status} {code}.{hint}") from None
