"""What only S3 has: credentials, outages, lost replies and large uploads."""

import base64
import hashlib
import json
import os
import pickle
import random
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from botocore.exceptions import ClientError, ConnectionClosedError

from evalray.core.outcomes import UsageError
from evalray.storage import bucket
from evalray.storage import s3 as client
from evalray.storage.backend import StoreError
from evalray.storage.compaction import compact
from evalray.storage.store import Store
from evalray.storage.writer import Committer, write_parts
from support.commands import rows
from support.s3 import BUCKET, KEY, SECRET
from support.stores import batch, commit, started


def forget(monkeypatch, *names):
    for name in names:
        monkeypatch.delenv(f"AWS_{name}")


class Unsent(Exception):
    """Holds a request that was stopped before it left the process."""


def next_request(backend):
    def stop(request, **_):
        raise Unsent(request)

    backend._request._client.meta.events.register("before-send.s3", stop)
    with pytest.raises(Unsent) as stopped:
        backend.read("file")
    return stopped.value.args[0]


def on_another_node(backend, monkeypatch, **variables):
    """A copy of the backend, made where the driver's variables and files are absent."""
    sent = pickle.dumps(backend)
    Path(os.environ["AWS_CONFIG_FILE"]).unlink(missing_ok=True)
    for name in [name for name in os.environ if name.startswith("AWS_") and not name.endswith("_FILE")]:
        monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return pickle.loads(sent)


def in_hours(hours):
    return (datetime.now(UTC) + timedelta(hours=hours)).isoformat()


def refusal(status, code, operation):
    return ClientError({"Error": {"Code": code}, "ResponseMetadata": {"HTTPStatusCode": status}}, operation)


def test_a_short_outage_is_waited_out(s3, monkeypatch):
    committer = Committer(store := started(s3.location()), "r")
    pauses = []
    s3.stop()
    monkeypatch.setattr(client, "backoff", lambda *_, **__: (pauses.append(0), len(pauses) == 3 and s3.start(), 0)[2])
    committer.commit(write_parts(store, "r", batch("a")))
    assert (len(pauses), rows(store.root, "SELECT task_id FROM checks")) == (3, [("a",)])


def test_a_long_outage_is_an_error_after_which_all_is_whole(s3, monkeypatch):
    monkeypatch.setenv("EVALRAY_S3_PATIENCE", "0.3")
    commit(store := started(s3.location()), "r", batch("a"))
    committer, parts = Committer(store, "r"), write_parts(store, "r", batch("b"))
    with s3.down(), pytest.raises(StoreError, match=r"has not answered for 0\.3 s"):
        committer.commit(parts)
    commit(store, "r", batch("b"))
    assert rows(store.root, "SELECT task_id FROM checks ORDER BY 1") == [("a",), ("b",)]


@pytest.mark.parametrize(("operation", "size"), [("put_object", 100), ("complete_multipart_upload", 6 << 20)])
def test_a_write_whose_reply_is_lost_is_not_taken_for_a_rivals(s3, monkeypatch, operation, size):
    monkeypatch.setattr(bucket, "_PIECE_BYTES", 5 << 20)
    backend, attempt, lost = Store.create(s3.location()).backend, client.Client._attempt, []

    def losing(self, asked, arguments):
        reply = attempt(self, asked, arguments)
        if asked == operation and not lost:
            lost.append(asked)
            raise ConnectionClosedError(endpoint_url="")
        return reply

    monkeypatch.setattr(client.Client, "_attempt", losing)
    backend.write("file", data := random.Random(0).randbytes(size))
    with pytest.raises(FileExistsError):
        backend.write("file", data[::-1])
    with backend.reading("file") as file:
        file.seek(7)
        assert (lost, file.read(20), file.read() == data[27:]) == ([operation], data[7:27], True)


def test_each_body_goes_with_the_checksum_by_which_a_server_refuses_half_of_it(s3):
    backend, sent = Store.create(s3.location()).backend, []
    events = backend._request._client.meta.events
    events.register("before-send.s3.PutObject", lambda request, **_: sent.append(request.headers["Content-MD5"]))
    backend.write("file", b"whole")
    assert (list(map(base64.b64decode, sent)), backend.read("file")) == ([hashlib.md5(b"whole").digest()], b"whole")


def test_a_listing_of_several_pages_has_every_file_and_folder(s3, monkeypatch):
    backend, attempt = bucket.Bucket(s3.location()), client.Client._attempt
    for name in ("a", "b", "c", ".hidden", "one/a", "one/b", "two/a"):
        backend.write(f"top/{name}", name.encode())
    monkeypatch.setattr(
        client.Client,
        "_attempt",
        lambda self, asked, arguments: attempt(self, asked, arguments | ({"MaxKeys": 2} if "list" in asked else {})),
    )
    assert (backend.names("top"), backend.folders("top")) == (["a", "b", "c"], ["one", "two"])
    assert backend.listing("top")["c"].version == backend.stat("top/c").version


def test_a_server_that_ignores_conditions_is_refused(s3, monkeypatch):
    store, attempt = Store.create(s3.location()), client.Client._attempt

    def careless(self, asked, arguments):
        return attempt(self, asked, {name: it for name, it in arguments.items() if not name.startswith("If")})

    monkeypatch.setattr(client.Client, "_attempt", careless)
    with pytest.raises(StoreError, match="ignores conditional writes"), store.writing():
        pass


def test_keys_from_a_profile_reach_a_worker_and_never_the_store(s3, monkeypatch):
    forget(monkeypatch, "ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "ENDPOINT_URL")
    keys, config = Path(os.environ["AWS_SHARED_CREDENTIALS_FILE"]), Path(os.environ["AWS_CONFIG_FILE"])
    keys.write_text(f"[default]\naws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}\n")
    config.write_text(f"[default]\nendpoint_url = {s3.variables['AWS_ENDPOINT_URL']}\n")
    with (store := started(s3.location() + "/a b+%20数/")).writing():
        sent = pickle.dumps(store)
        keys.unlink()
        config.unlink()
        Committer(store, "r").commit(write_parts(pickle.loads(sent), "r", batch("a")))
        compact(store, "r")
    listed = s3.client.list_objects_v2(Bucket=BUCKET, Prefix=store.root.split("/")[3])["Contents"]
    stored = b"".join(s3.client.get_object(Bucket=BUCKET, Key=each["Key"])["Body"].read() for each in listed)
    assert (b"scored" in stored, SECRET.encode() in stored, KEY.encode() in stored) == (True, False, False)


PRIVATE_LINK = "https://bucket.vpce-0a1b2c3d-4e5f.s3.us-east-1.vpce.amazonaws.com"


@pytest.mark.parametrize(
    ("variables", "profile", "host"),
    [
        ({"AWS_ENDPOINT_URL": PRIVATE_LINK}, "", "vpce.amazonaws.com"),
        ({"AWS_ENDPOINT_URL_S3": PRIVATE_LINK}, "", "vpce.amazonaws.com"),
        ({}, f"endpoint_url = {PRIVATE_LINK}\ns3 =\n  addressing_style = virtual", "//evalray.bucket.vpce-"),
        ({"AWS_USE_FIPS_ENDPOINT": "true"}, "", "s3-fips."),
        ({"AWS_REGION": "eu-west-1"}, "", "s3.eu-west-1.amazonaws.com"),
        ({"AWS_ENDPOINT_URL": PRIVATE_LINK, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "true"}, "", "//evalray.s3."),
    ],
)
def test_a_node_uses_the_drivers_address_and_never_its_own(use_s3, monkeypatch, variables, profile, host):
    use_s3("moto")
    forget(monkeypatch, "ENDPOINT_URL")
    Path(os.environ["AWS_CONFIG_FILE"]).write_text(f"[default]\n{profile}\n")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    driver = bucket.Bucket(f"s3://{BUCKET}/prefix")
    node = on_another_node(driver, monkeypatch, AWS_ENDPOINT_URL="http://127.0.0.1:9")
    assert host in next_request(node).url == next_request(driver).url


def test_keys_with_an_expiry_reach_a_node(s3, monkeypatch):
    monkeypatch.setenv("AWS_CREDENTIAL_EXPIRATION", in_hours(1))
    (driver := bucket.Bucket(s3.location())).write("file", b"private")
    node = on_another_node(driver, monkeypatch, AWS_ACCESS_KEY_ID="other", AWS_SECRET_ACCESS_KEY="other")
    assert node.read("file") == b"private"
    assert f"Credential={KEY}/".encode() in next_request(node).headers["Authorization"]


@pytest.mark.parametrize(
    ("own", "used"), [({}, "drivers"), ({"ACCESS_KEY_ID": "own", "SECRET_ACCESS_KEY": "s"}, "own")]
)
def test_renewable_keys_are_lent_to_a_node_that_has_none(s3, monkeypatch, tmp_path, own, used):
    forget(monkeypatch, "ACCESS_KEY_ID", "SECRET_ACCESS_KEY")
    keys = {"Version": 1, "AccessKeyId": "drivers", "SecretAccessKey": "s", "Expiration": in_hours(1)}
    (tmp_path / "keys").write_text(json.dumps(keys))
    Path(os.environ["AWS_CONFIG_FILE"]).write_text(f"[default]\ncredential_process = cat {tmp_path}/keys\n")
    driver = bucket.Bucket(s3.location())
    node = on_another_node(driver, monkeypatch, **{f"AWS_{name}": value for name, value in own.items()})
    assert f"Credential={used}/".encode() in next_request(node).headers["Authorization"]


def test_expired_keys_are_named(s3, monkeypatch):
    def expired(*_):
        raise refusal(400, "ExpiredToken", "GetObject")

    monkeypatch.setattr(client.Client, "_attempt", expired)
    with pytest.raises(StoreError, match=r"have expired\. Renew"):
        bucket.Bucket(s3.location()).read("file")
    monkeypatch.setenv("AWS_CREDENTIAL_EXPIRATION", in_hours(-1))
    with pytest.raises(StoreError, match=r"have expired\. Renew"):
        bucket.Bucket(s3.location())


@pytest.fixture
def conflicts(s3, monkeypatch):
    """Each function in the list ends one upload as on Amazon: it runs, the answer is 409, and the upload is gone."""
    monkeypatch.setattr(bucket, "_PIECE_BYTES", 5 << 20)
    attempt, waiting, gone = client.Client._attempt, [], set()

    def conflicting(self, asked, arguments):
        if asked == "complete_multipart_upload" and arguments["UploadId"] in gone:
            raise refusal(404, "NoSuchUpload", "CompleteMultipartUpload")
        if asked == "complete_multipart_upload" and waiting:
            gone.add(arguments["UploadId"])
            waiting.pop()()
            raise refusal(409, "ConditionalRequestConflict", "CompleteMultipartUpload")
        return attempt(self, asked, arguments)

    monkeypatch.setattr(client.Client, "_attempt", conflicting)
    return waiting


def test_a_conflict_starts_the_upload_again(s3, conflicts):
    backend, data = bucket.Bucket(s3.location()), random.Random(0).randbytes(6 << 20)
    conflicts += [lambda: None] * 2
    backend.write("file", data)
    assert (conflicts, backend.read("file") == data) == ([], True)
    assert not s3.client.list_multipart_uploads(Bucket=BUCKET, Prefix=backend.root.split("/")[3]).get("Uploads")


def test_a_conflict_with_a_rivals_write_leaves_the_rivals_file(s3, conflicts):
    backend = bucket.Bucket(s3.location())
    conflicts.append(lambda: backend.write("file", b"rival"))
    with pytest.raises(FileExistsError):
        backend.write("file", bytes(6 << 20))
    assert backend.read("file") == b"rival"


def test_endless_conflicts_are_an_error_and_not_an_existing_file(s3, conflicts):
    conflicts += [lambda: None] * 100
    with pytest.raises(StoreError, match="keeps dropping the upload"):
        bucket.Bucket(s3.location()).write("file", bytes(6 << 20))


def test_the_metadata_service_is_asked_only_after_opting_in(s3, monkeypatch):
    asked = []

    class Metadata(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_PUT = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Metadata) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        forget(monkeypatch, "ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "DEFAULT_REGION")
        monkeypatch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_DEFAULTS_MODE", "auto")
        bucket.Bucket(s3.location())
        before = len(asked)
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "false")
        bucket.Bucket(s3.location())
        server.shutdown()
    assert (before, bool(asked)) == (0, True)


def test_mistakes_in_the_set_up_are_named(s3, monkeypatch):
    with pytest.raises(UsageError, match="no bucket 'absent'"):
        Store.create("s3://absent/prefix")
    s3.client.put_object(Bucket=BUCKET, Key="project/tasks/a.json", Body=b"{}")
    with pytest.raises(UsageError, match="holds a tasks/"):
        Store.create(f"s3://{BUCKET}/project")
    for name, value, message in (
        ("AWS_PROFILE", "absent", "absent"),
        ("AWS_ENDPOINT_URL", "no address", "no address"),
        ("EVALRAY_S3_PATIENCE", "soon", "not a number"),
    ):
        with monkeypatch.context() as patch, pytest.raises(UsageError, match=message):
            patch.setenv(name, value)
            Store.create(s3.location())
    Store.create(private := s3.location())
    forget(monkeypatch, "ACCESS_KEY_ID", "SECRET_ACCESS_KEY")
    with pytest.raises(UsageError, match="No credentials were found"):
        Store(private)
