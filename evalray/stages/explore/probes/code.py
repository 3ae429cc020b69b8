"""What the app's source says about its handlers, its loops and its keys."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from evalray.browser.executions import Span
from evalray.core.samples import App
from evalray.interaction.effects import Function
from evalray.stages.explore.probes.definitions import FUNCTIONS, Definition, Definitions, descendants, text_of
from evalray.stages.instrument.sources import CompiledInPage, own_sources

__all__ = ["Code", "text_of"]

_HARMLESS_CALL = re.compile(
    r"console\.\w+|Math\.\w+|parse(Int|Float)|Number|String|unref|.*\.(preventDefault|stop(Immediate)?Propagation|"
    r"getElementById|querySelector(All)?|toFixed|trim)",
    re.S,
)
_OF_THE_BROWSER = re.compile(
    r"textContent|inner(HTML|Text)|className|value|checked|disabled|hidden|src|href|hash|title|open|muted|volume|"
    r"scroll(Top|Left)|currentTime|selectedIndex|width|height|cookie"
)
_NAMED_KEYS = {
    **{
        key: key
        for key in ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Enter", "Escape", "Backspace", "Delete")
    },
    "Space": r"Space|[\"'] [\"']",
    "Home": "[\"']Home[\"']",
    "End": "[\"']End[\"']",
}
_GESTURE_WORDS = {
    "wheel": "wheel|zoom|orbit|Controls\\(",
    "dblclick": "dblclick|doubleclick",
    "contextmenu": "contextmenu",
    "key": "key(down|up|press|code|IsDown|IsPressed|Typed|Released)|keyboard",
}
_ARROWS = ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Space")
_SOURCE_ENDINGS = (".html", ".htm", ".js", ".mjs", ".css", ".jsx", ".ts", ".tsx", ".vue", ".svelte", ".astro")
_MAX_KEYS = 12


class Code:
    def __init__(self, app: App) -> None:
        try:
            sources = list({each.text: each for each in own_sources(app)}.values())
        except CompiledInPage:
            sources = []
        self.is_built = bool(app.sources)
        self.text = "\n".join(each.text for each in sources)
        self.handlers = {each.text for each in sources if each.handler}
        self.page = "\n".join(body.decode(errors="replace") for path, body in app.source.items() if _is_source(path))
        self.called_for_interval = set(re.findall(r"setInterval\(\s*([\w$]+)\(\)\s*,", self.text))
        self._definitions = Definitions(sources)
        self.by_end = self._definitions.by_end
        self.is_parsed = not self._definitions.unparsed
        self._read: dict[str, bool] = {}

    def definitions(self, function: Function) -> list[Definition]:
        """In `a => b => c`, two functions end at one place. V8's start is near the parser's, but not the same."""
        start, end = function[0][:2]
        found = self._definitions.at(start, end)

        def distance(each: Definition) -> int:
            return abs((each.node.end_byte - each.node.start_byte) // 2 - (end - start))

        def nearest_in_its_source(each: Definition) -> bool:
            rivals = (other for other in found if other.source is each.source and other.node.type in FUNCTIONS)
            return each.node.type not in FUNCTIONS or each is min(rivals, key=distance)

        return list(filter(nearest_in_its_source, found))

    def all_ran(self, ran: Iterable[Span]) -> bool:
        return not self._definitions.unparsed and self.by_end.keys() <= {span[1] for span in ran}

    def gestures(self) -> set[str]:
        """Libraries listen for everything. These are the rarer gestures that the app's own source speaks of."""
        return {kind for kind, pattern in _GESTURE_WORDS.items() if re.search(pattern, self.page, re.I)}

    def keys(self) -> list[str]:
        """Those that the source names, or else those that most games use."""
        named = [key for key, pattern in _NAMED_KEYS.items() if re.search(pattern, self.page)]
        letters = re.findall(r"(?:key|code)[\w.()]*\s*={2,3}\s*[\"'](?:Key|Digit)?(\w)[\"']", self.page)
        letters += re.findall(r"(?:case |keys\[)[\"'](?:Key|Digit)?(\w)[\"']", self.page)
        chords = [f"Control+{each}" for each in letters[:2] if "ctrlKey" in self.page]
        guessed = _ARROWS if not named or re.search(r"keyCode|_ARROW|[\"']Arrow[\"']", self.page) else ()
        return list(dict.fromkeys([*named, *guessed, *chords, *map(str.lower, letters), "a"]))[:_MAX_KEYS]

    def mention(self, ran: Iterable[Function], words: Sequence[str]) -> bool:
        """Whether any of these functions has one of the words. One that we cannot find might."""
        found = [self.definitions(function) for function in ran]
        pattern = re.compile("|".join(rf"(?<![\w-]){re.escape(word)}(?![\w-])" for word in words))
        return not all(found) or any(pattern.search(text_of(each.node)) for some in found for each in some)

    def inert(self, ran: Iterable[Function]) -> bool:
        """Whether these functions could do nothing, whatever state the app is in: stubs, and dead ends."""
        found = [self.definitions(function) for function in ran]  # all first, since a call is known by its name
        return all(found) and not any(
            self.matters(node) for some in found for each in some for node in descendants(each.node)
        )

    def matters(self, node: Node) -> bool:
        if node.type == "call_expression":
            callee = text_of(node.child_by_field_name("function"))
            # A call that is sure to happen is judged by the function that it calls, which ran too.
            return not _HARMLESS_CALL.fullmatch(callee) and not (
                callee in self._definitions.names and _unconditional(node)
            )
        if node.type in ("assignment_expression", "augmented_assignment_expression", "update_expression"):
            target = node.child_by_field_name("left") or node.child_by_field_name("argument")
            if not target or target.type not in ("identifier", "member_expression") or ".style." in text_of(target):
                return True
            word = text_of(target).rpartition(".")[2]
            return self._is_read(word) or (target.type != "identifier" and not self._is_misspelt(target, word))
        return node.type in ("new_expression", "throw_statement", "await_expression")

    def nodes(self) -> Iterator[Node]:
        """Of every script that has a function."""
        roots = {root.id: root for some in self.by_end.values() for each in some for root in [_root(each.node)]}
        return (node for root in roots.values() for node in descendants(root))

    def outside(self, ran: Iterable[Function]) -> str:
        """The source without these functions."""
        text = self.text
        for definition in (each for function in ran for each in self.definitions(function)):
            text = text.replace(text_of(definition.node), " ")
        return text

    def _is_read(self, word: str) -> bool:
        if word not in self._read:
            name = re.escape(word)
            uses = re.finditer(rf"(?<![\w$]){name}(?![\w$])", self.text)
            writes = re.finditer(
                rf"(?<![\w$]){name}\s*(?:[-+*/]?=(?!=)|\+\+|--)|(?:let|var) {name}\s*[;,\n]", self.text
            )
            self._read[word] = sum(1 for _ in uses) > sum(1 for _ in writes)
        return self._read[word]

    @staticmethod
    def _is_misspelt(target: Node, word: str) -> bool:
        """A property of a library's object may be read by the library, so only an element's can be judged."""
        return text_of(target).startswith("document.") and not _OF_THE_BROWSER.fullmatch(word) and word[:2] != "on"


def _root(node: Node) -> Node:
    while node.parent:
        node = node.parent
    return node


def _unconditional(call: Node) -> bool:
    statement = call.parent
    if statement and statement.type == "arrow_function":
        return True
    block = statement.parent if statement and statement.type == "expression_statement" else None
    outermost = bool(block and (block.type == "program" or (block.parent and block.parent.type in FUNCTIONS)))
    return outermost and "return" not in text_of(block).replace("return false", "")


def _is_source(path: str) -> bool:
    return path.endswith(_SOURCE_ENDINGS) and ".min." not in path
