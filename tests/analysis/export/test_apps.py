import asyncio
from pathlib import Path

from evalray.analysis.export.names import safe_names
from evalray.assets import Asset, Assets
from evalray.assets.asset import content_type_of

CDN = "https://unpkg.com"
LIBRARIES = {
    "plain@1.0.0/plain.js": "window.said = ['classic'];",
    "kit@1.0.0/main.js": "import { word } from './lib/word.js'; said.push(word);",
    "kit@1.0.0/lib/word.js": "export const word = 'module';",
    "kit@1.0.0/extras/more.js": "said.push('prefix');",
    "kit@1.0.0/css/kit.css": "body { background: url(../dot.svg?v=1#top) }",
    "kit@1.0.0/dot.svg": "<svg xmlns='http://www.w3.org/2000/svg'/>",
}
PAGE = f"""<!doctype html><link rel=stylesheet href="{CDN}/kit@1.0.0/css/kit.css">
<script src="{CDN}/plain" integrity="sha384-x" crossorigin></script><script src="{CDN}/absent.js"></script>
<script type=importmap>
{{"imports": {{"kit": "{CDN}/kit@1.0.0/main.js", "extras/": "{CDN}/kit@1.0.0/extras/"}}}}</script>
<script type=module>import "kit"; import "extras/more.js";</script><a href="https://example.com/">Link</a>"""


def answer(self, url, kind):
    if (path := url.removeprefix(f"{CDN}/").split("?")[0]) == "plain":
        return Asset.redirect(f"{CDN}/plain@1.0.0/plain.js", "package", "")
    if path in LIBRARIES:
        return Asset(200, content_type_of(path), LIBRARIES[path].encode(), "package", "")
    return Asset(404, "text/plain", b"", "not_found", "")


async def test_an_exported_app_runs_on_its_own_files(run, exported, open_tab, monkeypatch):
    monkeypatch.setattr(Assets, "_answer", answer)
    run.add("a", 90, PAGE, tables={"requests": [{"url": f"{CDN}/absent.js", "kind": "Script"}]})
    run.finish()
    [row], _ = await asyncio.to_thread(exported, "apps")
    folder = Path("out", row["folder"])
    files = {each.relative_to(folder).as_posix(): each.read_bytes() for each in folder.rglob("*") if each.is_file()}
    page = files["index.html"].decode()
    assert (row["missing"], row["needs_server"], page.count(CDN)) == ([f"{CDN}/absent.js"], True, 1)
    assert ('href="https://example.com/"' in page, "crossorigin" in page) == (True, False)
    [picture] = [Path(each).name for each in files if each.endswith(".svg")]
    assert f"url(../{picture}#top)" in files["_libraries/unpkg.com/kit@1.0.0/css/kit.css"].decode()
    async with open_tab(files | {"index.html": page.replace(f"{CDN}/absent.js", "")}) as tab:
        assert (await tab.call("steps.evaluate", "said", 1000))["value"] == ["classic", "module", "prefix"]


def test_a_project_comes_built_and_no_name_leads_out_of_the_folder(run, exported):
    built = [{"path": "index.html", "digest": run.keep("built")}]
    run.add("../../project", 10, files={"src/App.jsx": "source"}, tables={"built_files": built}, entry="")
    run.add("odd", 90, model="..", files={"index.html": "page", "../../../../../x": "1", "a": "2", "a/b": "3"})
    run.add("refused", 0, outcome="no_app", files={})
    run.finish()
    (project, odd), funnel = exported("apps")
    assert Path("out", project["folder"], "index.html").read_text() == "built"
    assert Path("out", project["source"], "src/App.jsx").read_text() == "source"
    assert len([each for each in Path("out", odd["folder"]).rglob("*") if each.is_file()]) == 4
    assert (sorted(each.name for each in Path().iterdir()), funnel["no app was found or built"]) == (
        ["out", "store"],
        1,
    )
    assert [row["task_id"] for row in exported("apps", "--min-score", "80")[0]] == ["odd"]
    assert not Path("out", project["folder"]).exists()


def test_a_simple_built_app_becomes_one_page_and_one_with_a_router_does_not(run, exported):
    page = '<script type="module" crossorigin src="/a.js"></script><link rel="stylesheet" href="/a.css">'
    for task, code in (("routed", "history.pushState()"), ("simple", "say('</script>')")):
        built = {"index.html": page, "a.js": code, "a.css": "p{}"}
        run.add(task, 90, tables={"built_files": [{"path": at, "digest": run.keep(it)} for at, it in built.items()]})
    run.finish()
    rows, _ = exported("apps")
    assert [(row["needs_server"], Path("out", row["folder"], row["entry"]).read_text()) for row in rows] == [
        (True, page),
        (False, "<script type=\"module\">say('<\\/script>')</script><style>p{}</style>"),
    ]


def test_names_stay_apart_on_any_disk():
    names = {"App", "app", "a/b", "a_b", "a\\b", "..", "", "NUL.txt", "end.", "数" * 200, "数" * 201, "task-1"}
    chosen = safe_names(names)
    assert (len({each.casefold() for each in chosen.values()}), chosen["task-1"]) == (len(names), "task-1")
    for name in chosen.values():
        assert 0 < len(name.encode()) < 120 and not set(name) & set("/\\") and "." not in (name[0], name[-1])
    assert not chosen["NUL.txt"].startswith("NUL.")
