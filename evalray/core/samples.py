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


class Answer(Record):
    """Raw text, or the files of a page or a project that was given as files."""

    text: str = ""
    reasoning: str | None = None
    finish_reason: str | None = None
    files: dict[str, bytes] = {}  # by relative POSIX path, sorted; a lone page is "index.html"
    # What a server reported in place of an answer. Left out when None, as a run is named by its answers' content.
    error: str | None = Field(None, exclude_if=lambda error: error is None)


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


class Backend(Record):
    """What the server of a built app runs on."""

    files: dict[str, bytes]  # the project's folder after the build
    packages: dict[str, str]  # as its package.json asks for them
    sandbox: bool = True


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
