"""The Python packages that a project asks for. Only names, extras and versions are taken: no option and no address."""

import posixpath
import re
import sys
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from evalray.assets.pip import PYTHON
from evalray.core.outcomes import Outcome, Unscorable
from evalray.stages.build.servers.found import Texts, nearest, own_code

MANIFESTS = ("requirements.txt", "pyproject.toml", "Pipfile")
MAX_REQUIREMENTS = 300
_MODULE = r"[\w.]++(?: as \w++)?"
_IMPORT = re.compile(
    rf"^[ \t]*+(?:import ({_MODULE}(?:, *+{_MODULE})*+)[ \t\r]*+(?:[#;]|$)|from (\w[\w.]*+) import )", re.MULTILINE
)
_OPTIONAL = re.compile(r"(?:\btry|\bexcept\b[^\n:]{0,99}+|TYPE_CHECKING):\s*?\n(?:[ \t]++(?:import|from) .*+\n)++")
_INSTALL = re.compile(r"\bpip3? install ([^\n&;|`]++)")
_INCLUDE = re.compile(r"(?:-r\s*+|--requirement[ =])(\S++)")
_OUTSIDE_THE_INDEX = re.compile(
    r"^(?:-e |--editable|[./~])|://|\.(?:whl|zip|tar|gz|tgz|bz2|tbz|xz|txz|lz|tlz|lzma)\b", re.I
)
_LEAST_PYTHON = re.compile(r"""^(?:(?:requires-python|python|python_version) *+= *+["'][>=~^ ]*+)?3\.(\d++)""", re.M)
# The packages that are not named after their module.
_PROVIDERS = {
    "Crypto": "pycryptodome",
    "PIL": "pillow",
    "argon2": "argon2-cffi",
    "attr": "attrs",
    "barcode": "python-barcode",
    "bs4": "beautifulsoup4",
    "corsheaders": "django-cors-headers",
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "decouple": "python-decouple",
    "django_filters": "django-filter",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "environ": "django-environ",
    "fitz": "pymupdf",
    "fpdf": "fpdf2",
    "jose": "python-jose",
    "jwt": "pyjwt",
    "multipart": "python-multipart",
    "pptx": "python-pptx",
    "rest_framework": "djangorestframework",
    "rest_framework_simplejwt": "djangorestframework-simplejwt",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "slugify": "python-slugify",
    "yaml": "pyyaml",
}
# Those that a framework imports only for an app that has these words.
_ON_DEMAND = {
    "jinja2": re.compile("Jinja2Templates"),
    "python-multipart": re.compile(r"\b(?:Form|File)\(|UploadFile|OAuth2PasswordRequestForm"),
    "email-validator": re.compile(r"EmailStr|\bEmail\("),
    "bcrypt<5": re.compile(r"""schemes=\[["']bcrypt"""),  # passlib fails on later ones
    "itsdangerous": re.compile(r"starlette\.middleware\.sessions"),
    "djangorestframework": re.compile("""["']rest_framework["']"""),
    "django-cors-headers": re.compile("""["']corsheaders["']"""),
}
# With no manifest the versions are our choice, so code in an older style gets those that it was written for.
_OLD_STYLES = {
    re.compile(r"""TemplateResponse\(\s*+["']"""): ("starlette<1",),
    re.compile(r"before_first_request"): ("flask<2.3", "werkzeug<3"),
    re.compile(r"^(?:if __name__.*+\n(?:\s*+#.*+\n)*+\s++)?db\.create_all\(", re.M): (
        "flask<2.3",
        "werkzeug<3",
        "flask-sqlalchemy<3",
        "sqlalchemy<2",
    ),
}
# Releases before these set no upper bound on their dependencies, whose later releases broke them.
_LOOSE_RELEASES = (
    ("flask", "2", ("werkzeug<2.1", "jinja2<3.1", "itsdangerous<2.1", "markupsafe<2.1")),
    ("flask", "2.2.4", ("werkzeug<3",)),
    ("flask-sqlalchemy", "3", ("sqlalchemy<2",)),
)


def requirements(texts: Texts, entry: str, commands: str) -> tuple[str, ...]:
    """Those of the nearest manifest, or else those that the code imports. Raises `Unscorable` for a bad one."""
    folder = nearest(texts, entry, *MANIFESTS)
    declared = [] if folder is None else list(_declared(texts, folder))
    told = [
        word.strip("'\"") for line in _INSTALL.findall(commands) if "-r" not in line.split() for word in line.split()
    ]
    lines = [*(declared or _imported(texts)), *(word for word in told if word[:1].isalnum())]
    wanted = [_parsed(line) for line in lines]
    named = {canonicalize_name(requirement.name) for requirement in wanted}
    if "uvicorn" not in named and (named & {"fastapi"} or "uvicorn" in commands):
        wanted.append(Requirement("uvicorn"))
    wanted += [bound for bound in _bounds(wanted) if bound.name not in named]
    if len(wanted) > MAX_REQUIREMENTS:
        raise Unscorable(Outcome.UNSUPPORTED, f"the project has more than {MAX_REQUIREMENTS} requirements")
    return tuple(sorted({str(requirement) for requirement in wanted}))


def _bounds(wanted: Sequence[Requirement]) -> list[Requirement]:
    """Those that old pins lack. They choose among the versions that the project allows."""
    return [
        Requirement(bound)
        for name, fixed, bounds in _LOOSE_RELEASES
        if any(canonicalize_name(own.name) == name and _is_before(own, Version(fixed)) for own in wanted)
        for bound in bounds
    ]


def _is_before(requirement: Requirement, release: Version) -> bool:
    """Whether it allows only earlier releases."""
    return any(
        release not in part and Version(part.version.removesuffix(".*")) <= release
        for part in requirement.specifier
        if part.operator in ("==", "~=", "<", "<=")
    )


def newer_python(texts: Texts, entry: str) -> tuple[str, ...]:
    """As a substitute, if the project asks for a later Python than ours. Most such projects run all the same."""
    names = ("pyproject.toml", "Pipfile", ".python-version")
    folder = nearest(texts, entry, *names) or ""
    asked = [int(found[1]) for name in names if (found := _LEAST_PYTHON.search(texts.get(folder + name, "")))]
    return (f"{PYTHON} in place of 3.{max(asked)}",) if max(asked, default=0) > sys.version_info.minor else ()


def _parsed(line: str) -> Requirement:
    if _OUTSIDE_THE_INDEX.search(line) or "@" in line:
        reason = f"the requirement {line[:200]} is an address or a file. Only registry packages are installed"
        raise Unscorable(Outcome.UNSUPPORTED, reason)
    try:
        return Requirement(line)
    except InvalidRequirement:
        raise Unscorable(Outcome.BUILD_FAILED, f"pip: invalid requirement: {line[:200]!r}") from None


def _declared(texts: Texts, folder: str) -> Iterator[str]:
    if f"{folder}requirements.txt" in texts:
        yield from _listed(texts, f"{folder}requirements.txt", set())
        return
    for name in (name for name in MANIFESTS[1:] if folder + name in texts):
        try:
            yield from _in_toml(tomllib.loads(texts[folder + name]))
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise Unscorable(Outcome.BUILD_FAILED, f"{folder}{name} cannot be read: {error}") from None


def _listed(texts: Texts, path: str, seen: set[str]) -> Iterator[str]:
    seen.add(path)
    for raw in texts.get(path, "").replace("\\\r\n", " ").replace("\\\n", " ").splitlines():
        line = re.split(r"(?:^|\s)#|\s--hash", raw)[0].strip()
        if included := _INCLUDE.fullmatch(line):
            other = posixpath.normpath(posixpath.join(posixpath.dirname(path), included[1]))
            yield from _listed(texts, other, seen) if other not in seen and len(seen) < 20 else ()
        elif line and (not line.startswith("-") or _OUTSIDE_THE_INDEX.match(line)) and line not in (".", "-e ."):
            yield line


def _in_toml(document: Mapping[str, Any]) -> Iterator[str]:
    yield from map(str, document.get("project", {}).get("dependencies", ()))
    poetry = document.get("tool", {}).get("poetry", {}).get("dependencies", {})
    for name, given in {**poetry, **document.get("packages", {})}.items():  # the second are a Pipfile's
        table = given if isinstance(given, dict) else {"version": given}
        extras = f"[{','.join(table['extras'])}]" if table.get("extras") else ""
        if name != "python":
            yield name + extras + _specifier(str(table.get("version", "*")))


def _specifier(version: str) -> str:
    """From Poetry's way of writing it."""
    if found := re.fullmatch(r"([\^~]?)((\d+)(?:\.(\d+))?[\w.]*)", version):
        mark, whole, major, minor = found.groups()
        fixed = f"{major}.{minor}" if minor and (mark == "~" or major == "0") else major
        return f">={whole},=={fixed}.*" if mark else f"=={whole}"
    return version if version[:1] in "<>=!~" else ""


def _imported(texts: Texts) -> Iterator[str]:
    code = "\n".join(own_code(texts, ".py").values())
    own = {part.removesuffix(".py") for path in texts if path.endswith(".py") for part in path.split("/")}
    named = (name for found in _IMPORT.findall(_OPTIONAL.sub("\n", code)) for name in "".join(found).split(","))
    modules = {name.split()[0].partition(".")[0] for name in named} - sys.stdlib_module_names - {""}
    for module in sorted(modules - (own - {"flask", "fastapi", "django"})):
        yield _PROVIDERS.get(module, module.replace("_", "-"))
    yield from (package for package, words in _ON_DEMAND.items() if words.search(code))
    yield from (package for words, packages in _OLD_STYLES.items() if words.search(code) for package in packages)
