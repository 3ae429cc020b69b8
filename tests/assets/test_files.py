import pytest

JSDELIVR = "https://cdn.jsdelivr.net/npm"
CDNJS = "https://cdnjs.cloudflare.com/ajax/libs"


@pytest.fixture(autouse=True)
def _packages(shelf):
    shelf.publish("widget", "1.0.0", {"old.js": "old"})
    files = {"dist/w.js": "full", "dist/cdn.js": "cdn", "dist/w.css": "css", "lib/index.js": "main"}
    shelf.publish("widget", "2.0.0", files, jsdelivr="./dist/cdn.js", main="lib")
    shelf.publish("three", "0.128.0", {"build/three.js": "three", "examples/js/Orbit.js": "orbit"})


@pytest.mark.parametrize(
    ("url", "body"),
    [
        (f"{JSDELIVR}/widget", b"cdn"),
        (f"{JSDELIVR}/widget@2/dist/w.min.js", b"full"),
        (f"{JSDELIVR}/widget/old.js", b"old"),
        ("https://cdn.jsdelivr.net/combine/npm/widget,npm/widget@1/old.js", b"cdn\n;\nold"),
        (f"{CDNJS}/three.js/r128/three.min.js", b"three"),
        (f"{CDNJS}/Widget.js/2.0.0/w.min.js", b"full"),
    ],
)
async def test_serves_what_the_host_would(assets, url, body):
    asset = await assets.resolve(url, "Script")
    assert (asset.status, asset.source, asset.body) == (200, "package", body)
    assert asset.content_type.startswith("text/javascript")


@pytest.mark.parametrize(
    ("url", "source"),
    [
        (f"{JSDELIVR}/widget@2.0.0/old.js", "not_found"),
        (f"{JSDELIVR}/widget/never.js", "not_found"),
        (f"{JSDELIVR}/widget@2.0.0/dist/W.js", "not_found"),
        ("https://unpkg.com/widget@2.0.0/dist/w.min.js", "not_found"),
        (f"{CDNJS}/three.js/r128/examples/js/Orbit.js", "not_found"),
        ("https://cdn.example.com/library.js", "not_found"),
        (f"{CDNJS}/widget/2.0.0/other.js", "unavailable"),
        (f"{CDNJS}/unheard-of/1.0.0/a.js", "unavailable"),
        ("https://cdn.staticfile.org/three.js/r128/examples/js/Orbit.js", "unavailable"),
        ("https://a-company.io/sdk.js", "unavailable"),
        ("https://[broken/", "unavailable"),
    ],
)
async def test_blames_the_app_only_with_grounds(assets, url, source):
    asset = await assets.resolve(url, "Script")
    assert asset.source == source
    assert (asset.status == 404) == (source == "not_found")


async def test_unpkg_redirects_to_the_default_file(assets):
    asset = await assets.resolve("https://unpkg.com/widget", "Script")
    assert (asset.status, asset.location) == (302, "https://unpkg.com/widget@2.0.0/lib/index.js")


async def test_a_long_history_that_was_not_searched_proves_nothing(assets, shelf):
    for major in range(1, 8):
        shelf.publish("veteran", f"{major}.0.0", {"first.js": ""} if major == 1 else {})
    assert (await assets.resolve(f"{JSDELIVR}/veteran/first.js", "Script")).source == "unavailable"


EXPORTS = {
    ".": {"import": "./m.js", "default": {"default": "./d.js"}},
    "./style.css": "./dist/s.css",
    "./d.js": {"import": "./m.js"},
}


@pytest.mark.parametrize(
    ("place", "manifest", "file"),
    [
        ("unpkg.com/Kit@1.0.0/sortable.min.js", {}, "Sortable.min.js"),
        ("unpkg.com/kit", {"browser": "b.js", "main": "d"}, "d.js"),
        ("unpkg.com/kit?browser", {"browser": "b.js", "main": "d"}, "b.js"),
        ("unpkg.com/kit/d.js?browser", {"browser": {"./d.js": "./b.js"}}, "b.js"),
        ("unpkg.com/kit", {"exports": EXPORTS, "main": "b.js"}, "d.js"),
        ("unpkg.com/kit", {"exports": EXPORTS, "unpkg": "b.js"}, "b.js"),
        ("unpkg.com/kit?conditions=import", {"exports": EXPORTS, "unpkg": "b.js"}, "m.js"),
        ("unpkg.com/kit/style.css", {"exports": EXPORTS}, "dist/s.css"),
        ("unpkg.com/kit", {"main": "gone.js"}, None),
        ("esm.sh/kit/style.css", {"exports": EXPORTS}, "dist/s.css"),
        ("esm.sh/kit/dist/S.css", {}, None),
        ("cdn.jsdelivr.net/npm/kit", {"main": "Sortable.js"}, "Sortable.min.js"),
        ("cdn.jsdelivr.net/npm/kit@1.0.0/i.min.svg", {}, "i.svg"),
    ],
)
async def test_each_host_reads_the_manifest_in_its_own_way(assets, shelf, place, manifest, file):
    names = ("Sortable.js", "Sortable.min.js", "b.js", "d.js", "m.js", "dist/s.css", "i.svg")
    shelf.publish("kit", "1.0.0", {name: name for name in names}, **manifest)
    asset = await assets.resolve(f"https://{place}", "Script")
    while asset.location:
        asset = await assets.resolve(asset.location, "Script")
    assert (asset.status, asset.body.decode()) == ((200, file) if file else (404, ""))


async def test_a_default_file_that_jsdelivr_minifies_is_not_the_hosts_own_bytes(assets):
    assert not (await assets.resolve(f"{JSDELIVR}/widget", "Script")).verbatim


async def test_a_range_of_pre_releases_gets_the_newest(assets, shelf):
    for version in ("2.0.0-beta.2", "2.0.0-beta.10", "2.0.0-alpha.11"):
        shelf.publish("early", version, {"e.js": version})
    assert (await assets.resolve("https://unpkg.com/early@2/e.js", "Script")).body == b"2.0.0-beta.10"
