import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.assets import tables
from evalray.assets.addresses import AssetAddress, Combined, EsModule, HostedFile, NpmFile, PlayCdn, locate
from evalray.assets.asset import Missing, NotFound, Unavailable
from evalray.assets.specs import Spec

CDNJS = "cdnjs.cloudflare.com/ajax/libs"


def target(place):
    return locate(AssetAddress.parse(f"https://{place}"))


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        ("cdn.jsdelivr.net/npm/chart.js", NpmFile("jsdelivr", Spec("chart.js"), "")),
        ("fastly.jsdelivr.net/npm/a@v1.2.3//b.js?x#y", NpmFile("jsdelivr", Spec("a", "1.2.3"), "b.js")),
        ("UNPKG.com:443/@a/b@%5E1/c/d.js", NpmFile("unpkg", Spec("@a/b", "^1"), "c/d.js")),
        ("unpkg.com/a@1?module", EsModule(Spec("a", "1"), "")),
        ("cdn.jsdelivr.net/npm/a@1/auto/+esm", EsModule(Spec("a", "1"), "auto")),
        ("esm.sh/v135/a@1/b?deps=c@2&external=d", EsModule(Spec("a", "1"), "b", (Spec("c", "2"),), ("d",))),
        ("esm.sh/a@1&external=d/b", EsModule(Spec("a", "1"), "b", external=("d",))),
        ("esm.sh/*a", EsModule(Spec("a"), "", external=("*",))),
        ("esm.sh/a/style.css", NpmFile("esm.sh", Spec("a"), "style.css")),
        ("esm.sh/normalize.css", NpmFile("esm.sh", Spec("normalize.css"), "normalize.css")),
        ("esm.sh/a?path=/b.js", EsModule(Spec("a"), "b.js")),
        ("esm.sh/a@1?external=d/jsx-runtime", EsModule(Spec("a", "1"), "jsx-runtime", external=("d",))),
        ("esm.sh/a@1?dev/jsx-runtime", EsModule(Spec("a", "1"), "jsx-runtime")),
        ("cdn.tailwindcss.com?plugins=typography,forms@0.5.7", PlayCdn("3.4.17", ("forms", "typography"))),
    ],
)
def test_reads_the_forms_of_hosts_that_serve_all_of_npm(place, expected):
    assert target(place) == expected


@pytest.mark.parametrize(
    ("place", "file"),
    [
        ("cdn.plot.ly/plotly-latest.min.js", "plotly.js-dist-min@1.58.5/plotly.min.js"),
        ("cdn.plot.ly/plotly-basic-2.27.0.min.js", "plotly.js@2.27.0/dist/plotly-basic.min.js"),
        (f"{CDNJS}/three.js/r128/three.min.js", "three@0.128.0/build/three.min.js"),
        (f"{CDNJS}/three.js/0.164.1/three.module.js", "three@0.164.1/build/three.module.js"),
        (f"{CDNJS}/font-awesome/4.7.0/css/font-awesome.css", "font-awesome@4.7.0/css/font-awesome.css"),
        (f"{CDNJS}/font-awesome/6.4.0/css/all.css", "@fortawesome/fontawesome-free@6.4.0/css/all.css"),
        ("cdn.bootcdn.net/ajax/libs/p5.js/1.4.0/p5.js", "p5@1.4.0/lib/p5.js"),
        ("cdn.jsdelivr.net/gh/mrdoob/three.js@r128/build/three.js", "three@0.128/build/three.js"),
        ("d3js.org/d3.v7.min.js", "d3@7/dist/d3.min.js"),
        ("code.jquery.com/jquery-3.6.0.slim.min.js", "jquery@3.6.0/dist/jquery.slim.min.js"),
        ("maxcdn.bootstrapcdn.com/bootstrap/4.5.2/js/bootstrap.js", "bootstrap@4.5.2/dist/js/bootstrap.js"),
        ("cdn.babylonjs.com/babylon.js", "babylonjs@latest/babylon.js"),
    ],
)
def test_maps_other_layouts_to_packages(place, file):
    spec, path = target(place).places[0]
    assert f"{spec}/{path}" == file


@pytest.mark.parametrize(
    ("place", "verdict"),
    [
        (f"{CDNJS}/three.js/r152/three.min.js", NotFound),
        (f"{CDNJS}/orbitcontrols/5.2.0/OrbitControls.js", NotFound),
        ("threejs.org/examples/js/controls/OrbitControls.js", NotFound),
        ("unpkg.com/a@1/%2e%2e/%2e%2e/secret", NotFound),
        ("unpkg.com/--registry=x", NotFound),
        ("unpkg.com/a@github:user%2Frepo", NotFound),
        ("unpkg.com/a@npm:b", NotFound),
        ("unpkg.com/a@file:..", NotFound),
        ("unpkg.com/a@..", NotFound),
        ("unpkg.com/a.tgz@1", Unavailable),
        ("cdn.bootcdn.net/ajax/libs/three.js/r152/three.min.js", Unavailable),
        ("cdn.jsdelivr.net/gh/someone/something/a.js", Unavailable),
        ("esm.sh/jsr/@std/path", Unavailable),
        ("unpkg.com:8080/a", Unavailable),
        ("unpkg.com@elsewhere.example/a", Unavailable),
    ],
)
def test_settles_some_addresses_without_the_registry(place, verdict):
    with pytest.raises(verdict):
        target(place)


PREFIXES = [f"{host}/" for host in sorted(tables.hosts().cdns)]
PREFIXES += [
    f"{CDNJS}/",
    "cdn.jsdelivr.net/npm/",
    "cdn.jsdelivr.net/combine/npm/",
    "unpkg.com/",
    "esm.sh/",
] * 5
PIECES = "a p5.js 1.2.3 r128 @ @ / / / .. . - -- : file: git+ssh: npm: .tgz %2f %5c %00 %0a %20 ^ * , ?deps= & { ["


def requested_files(found):
    match found:
        case HostedFile(places):
            return list(places)
        case Combined(parts):
            return [(part.spec, part.path) for part in parts]
        case EsModule():
            return [(found.spec, found.path), *((dependency, "") for dependency in found.deps)]
        case NpmFile():
            return [(found.spec, found.path)]
    return [(Spec("tailwindcss", found.version), "")]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(
    st.sampled_from(PREFIXES),
    st.lists(st.sampled_from(PIECES.split()) | st.text("aé٣\\\n #", max_size=2), max_size=9),
)
def test_any_address_is_refused_or_names_a_registry_package_and_a_path_inside_it(prefix, pieces):
    try:
        found = target(prefix + "".join(pieces))
    except Missing:
        return
    for spec, path in requested_files(found):
        assert re.fullmatch(r"(@\w[^/:@]*/|(?=\w))[^/:@]+@[^-./:\\][^/:@\\]*", str(spec), re.ASCII)
        assert str(spec).isprintable()
        assert not spec.name.endswith(".tgz")
        assert not spec.wanted.endswith(".tgz")
        assert ".." not in path.split("/")
        assert not path.startswith("/")


@pytest.mark.parametrize(
    "path", ["github.com/a/b", "jsr.io/@a/b", "a@2024-05-01", "a/b.css?module", "react/jsx-dev-runtime"]
)
def test_what_esm_sh_serves_and_we_do_not_is_never_a_404(path):
    with pytest.raises(Unavailable):
        target(f"esm.sh/{path}")
