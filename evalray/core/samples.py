"""A model's answer to a task, and the app that is found in it."""

from pydantic import Field, JsonValue

from evalray.core.record import Record
from evalray.core.tasks import Task


class Token(Record):
    """A token of an answer, with the natural logarithm of each likely choice for its place, its own included."""

    text: str
    choices: dict[str, float]


class ModelCall(Record):
    """One completed request to a model. What the server did not report is None."""

    role: str
    model: str
    parameters: dict[str, JsonValue]  # as sent, less the messages
    text: str
    reasoning: str | None = None
    finish_reason: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost: float | None = None
    logprobs: tuple[Token, ...] | None = Field(None, exclude_if=lambda each: each is None)  # of the first tokens
    seconds: float


class Address(Record):
    """An app that is running already, and that the user has named."""

    url: str
    allowed: tuple[str, ...] = ()  # the other origins that its pages may reach
    visit: str  # new for each check, since nothing shows whether the app has changed


class Answer(Record):
    """Raw text, or the files of a page or a project that was given as files."""

    text: str = ""
    reasoning: str | None = None
    finish_reason: str | None = None
    files: dict[str, bytes] = {}  # by relative POSIX path, sorted; a lone page is "index.html"
    # What a server reported in place of an answer. Left out when None, as a run is named by its answers' content.
    error: str | None = Field(None, exclude_if=lambda error: error is None)
    address: Address | None = Field(None, exclude_if=lambda address: address is None)  # in place of text and files


class Sample(Record):
    """One planned unit of work. Without an answer, `model` is asked for one."""

    model: str
    task: Task
    index: int = 0
    answer: Answer | None = None


class CodeMap(Record):
    """Which parts of a built script come from which places in the project's own files."""

    sources: tuple[str, ...]
    # Rows of five 32-bit integers: line and column in the script, then index in `sources`, line and column there.
    # All count from 0, columns in UTF-16 units. Index -1 starts a stretch of library code.
    segments: bytes


class Launch(Record):
    """How an app's own server is installed and started. Commands are lines for `sh`, and run only in the sandbox."""

    root: str = ""  # the folder that they run in: "" or "backend/"
    start: str
    environment: dict[str, str] = {}
    packages: dict[str, str] = {}  # of npm
    package_root: str = ""  # the folder of their package.json
    manifests: dict[str, bytes] = {}  # that file, and its lock files
    requirements: tuple[str, ...] | None = None  # of pip; None where it needs no Python
    proxies: dict[str, str] = {}  # a front end's path prefixes for the server, each with what it is rewritten to
    seconds: float = 20  # to listen or to answer, in CPU time; doing nothing, it gets half
    memory_mb: int = 2048
    installed: str = ""  # a key of every package's version
    substitutes: tuple[str, ...] = ()  # how they differ from what was asked for


class Backend(Record):
    """What the server of an app runs on. With neither `launch` nor `address`, it is Next.js's."""

    files: dict[str, bytes] = {}  # the project's folder after the build
    packages: dict[str, str] = {}  # as its package.json asks for them
    sandbox: bool = True
    launch: Launch | None = None
    address: Address | None = None
    relayed: tuple[str, ...] = ()  # those of the app's files that are only copies of the server's answers

    @property
    def is_next(self) -> bool:
        return not (self.launch or self.address)


class App(Record):
    """Files, served as they are. Text files are UTF-8. The fields from `sources` on are those of a built project."""

    files: dict[str, bytes]
    entry: str = "index.html"  # where a visit starts: a file, or the address of a folder such as ""
    cut_off: bool = False
    sources: dict[str, bytes] = {}
    client_sources: tuple[str, ...] = ()  # those that hold code for the browser
    maps: dict[str, CodeMap] = {}  # by path in `files`
    routes: tuple[str, ...] = ()  # patterns of the paths that its router or its server shows a page for
    backend: Backend | None = None

    @property
    def source(self) -> dict[str, bytes]:
        """The files that findings, logs and coverage cite."""
        return self.sources or self.files

    def for_a_visit(self) -> "App":
        """A visit adds the pages and scripts that a server sends to `files`, so it gets its own."""
        return self.model_copy(update={"files": dict(self.files)}) if self.backend else self
