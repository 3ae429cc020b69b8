"""A specification in blocks, and the blocks' components merged into one app."""

from collections.abc import Sequence
from importlib.resources import files

from pydantic import BaseModel, Field

from evalray.generating import Answer, App, answer_text, find_app, mounts, read_object
from evalray.judging import Model, conversation
from evalray.recipes import Outcome, Unscorable, prompt
from evalray.recipes.papers.specification import Specification, Words

_COMPONENTS = (".tsx", ".jsx", ".js")


class Block(BaseModel):
    name: Words = Field(max_length=200)
    content: Words
    interactions: list[int]

    def brief(self, specification: Specification) -> str:
        points = [f"- {specification.interactions[number - 1]}" for number in self.interactions]
        return "\n".join([f"{self.name}: {self.content}", *points])


class _Split(BaseModel):
    blocks: list[Block] = Field(min_length=1)


async def split(specification: Specification, model: Model, most: int) -> list[Block]:
    """By the model under test, which is asked once. If its reply is of no use, each module is a block."""
    messages = conversation(prompt(__name__, "split"), str(specification), f"Make at most {most} blocks.")
    call = await model.complete(messages, role="splitter", schema=_Split.model_json_schema())
    points = dict(enumerate(specification.interactions, 1))
    try:
        blocks = read_object(call.text, _Split).blocks
    except ValueError:
        blocks = []
    if len(blocks) <= most and {number for each in blocks for number in each.interactions} == points.keys():
        return blocks
    return [
        Block.model_construct(
            name=module.name,
            content=module.content,
            interactions=[at for at, each in points.items() if each.module.casefold() == module.name.casefold()],
        )
        for module in specification.modules
    ]


def component_in(answer: Answer) -> tuple[str, bytes]:
    """The ending and the code of the one file that a block may have: a component, or else a whole page."""
    found = find_app(answer)
    if isinstance(found, App) and len(found.files) == 1:
        return "html", found.files[found.entry]
    scripts = {path: code for path, code in found.files.items() if path.endswith(_COMPONENTS)}
    own = {path: code for path, code in scripts.items() if not mounts(code.decode(errors="replace"))}
    if not scripts:
        raise Unscorable(Outcome.NO_APP, "the answer holds no React component")
    if not own:  # it would take over the page that it must share
        raise Unscorable(Outcome.BUILD_FAILED, "a block must not mount itself: export its component as the default")
    path = max(own, key=lambda each: (b"export default" in own[each], len(own[each])))
    return "tsx" if path.endswith(".tsx") else "jsx", own[path]


def merged(title: str, parts: Sequence[tuple[str, Answer]]) -> Answer:
    """Each block stays a module of its own and one is mounted at a time, so no names, ids or styles can clash."""
    project = {"src/App.jsx": (files("evalray.recipes.papers") / "frame.jsx").read_bytes()}
    imports, listed = [], []
    for number, (name, answer) in enumerate(parts, 1):
        ending, code = component_in(answer)
        project[f"src/blocks/Block{number}.{ending}"] = code
        query, key = ("?raw", "page") if ending == "html" else ("", "View")
        imports.append(f'import Block{number} from "./blocks/Block{number}.{ending}{query}";')
        listed.append(f"{{ name: {_literal(name)}, {key}: Block{number} }}")
    exports = [f"export const title = {_literal(title)};", f"export const blocks = [{', '.join(listed)}];"]
    project["src/contents.js"] = "\n".join([*imports, "", *exports, ""]).encode()
    return Answer(text=answer_text(project))


def _literal(text: str) -> str:
    """With every sign escaped, so that no reader of the source takes a paper's words for code or markup."""
    escaped = (each if each.isalnum() or each == " " else f"\\u{{{ord(each):x}}}" for each in text)
    return f'"{"".join(escaped)}"'
