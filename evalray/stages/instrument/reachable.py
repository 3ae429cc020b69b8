"""The code of a built project that the app cannot reach: modules that no bundle holds, and exports that nothing uses.

A bundler keeps an unused component whose making might have a side effect, so its output alone does not tell.
Imports are matched by name and not by path, so in doubt code counts as reachable.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from tree_sitter import Node

from evalray.stages.instrument.outline import dialect_of, parse

Extent = tuple[int, int]  # in UTF-16 units

_NAMES = ("identifier", "shorthand_property_identifier")
_DECLARES_ONE = ("function_declaration", "generator_function_declaration", "class_declaration")
_COMPONENT_MAKERS = re.compile(r"(React\.)?(forwardRef|memo|lazy|createContext)|cva|defineComponent|styled\b.*", re.S)
_LITERALS = ("arrow_function", "function_expression", "class", "object", "array", "member_expression", "identifier")
_TAKEN_WHOLE = re.compile(r"""(?:\bimport\s*\(|\brequire\s*\(|\*\s*(?:as\s+\w+\s+)?from)\s*["'`]([^"'`]+)""")
_PASSED_ON = re.compile(r"\bexport\s*\{([^}]*)\}\s*from")
_IMPORTED = re.compile(r"\bimport\s[^{};\"']*\{([^}]*)\}")


@dataclass
class _Module:
    parts: dict[str, list[Node]] = field(default_factory=dict)  # top-level statements, by the name that they define
    imports: dict[str, str] = field(default_factory=dict)  # from the local name to the exported one
    exports: dict[str, str] = field(default_factory=dict)  # from the exported name to the local one
    used: set[str] = field(default_factory=set)


def unreachable_parts(sources: Mapping[str, str]) -> dict[str, list[Extent]]:
    """By path. `sources` are the texts of the modules that the app loads, and of those that only pass exports on."""
    wanted = {"default"}
    for path, text in sources.items():
        lists = _PASSED_ON.findall(text) + ([] if dialect_of(path) else _IMPORTED.findall(text))
        wanted.update(re.findall(r"[\w$]+", " ".join(lists)))
    whole = {_stem(address) for text in sources.values() for address in _TAKEN_WHOLE.findall(text)}
    modules = {}
    for path, text in sources.items():
        if dialect := dialect_of(path):
            module = modules[path] = _Module()
            for name in _read(parse(text, dialect), module):
                _use(module, name, wanted)
            if _stem(path) in whole:
                wanted.update(module.exports)
    while needed := [
        (module, local)
        for module in modules.values()
        for name, local in module.exports.items()
        if name in wanted and local not in module.used
    ]:
        for module, local in needed:
            _use(module, local, wanted)
    return {
        path: [
            (node.start_byte // 2, node.end_byte // 2)
            for name, nodes in module.parts.items()
            for node in nodes
            if name not in module.used
        ]
        for path, module in modules.items()
    }


def _stem(path: str) -> str:
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    return posixpath.basename(folder) if stem == "index" else stem


def _text(node: Node | None) -> str:
    return node.text.decode("utf-16-le", "replace") if node and node.text else ""


def _below(node: Node, types: tuple[str, ...]) -> Iterator[Node]:
    stack = [node]
    while stack:
        if (node := stack.pop()).type in types:
            yield node
        stack += node.named_children


def _use(module: _Module, name: str, wanted: set[str]) -> None:
    stack = [name]
    while stack:
        if (name := stack.pop()) not in module.used:
            module.used.add(name)
            if name in module.imports:
                wanted.add(module.imports[name])
            stack += (_text(each) for node in module.parts.get(name, ()) for each in _below(node, _NAMES))


def _read(program: Node, module: _Module) -> list[str]:
    """Fill in the module. Returns the names that loading it uses."""
    roots: list[str] = []
    for statement in program.named_children:
        is_export = statement.type == "export_statement"
        declaration = statement.child_by_field_name("declaration") if is_export else statement
        is_default = is_export and any(child.type == "default" for child in statement.children)
        if statement.type == "import_statement" or (is_export and not declaration and not is_default):
            for specifier in _below(statement, ("import_specifier", "export_specifier")):
                name, alias = (_text(specifier.child_by_field_name(each)) for each in ("name", "alias"))
                (module.exports if is_export else module.imports)[alias or name] = name
        elif declaration and not is_default and (defined := _defined_by(declaration, module)):
            module.parts.setdefault(defined, []).append(statement)
            if is_export:
                module.exports[defined] = defined
        else:
            roots += map(_text, _below(statement, _NAMES))
    return roots


def _defined_by(statement: Node, module: _Module) -> str | None:
    """The name that the statement defines, if it does nothing else."""
    if statement.type in _DECLARES_ONE:
        return _text(statement.child_by_field_name("name"))
    if statement.type == "expression_statement":
        named = re.match(r"([\w$]+)\.(displayName|propTypes|defaultProps) *=", _text(statement))
        return named[1] if named and named[1] in module.parts else None
    if statement.type != "lexical_declaration" or statement.named_child_count != 1:
        return None
    name, value = (statement.named_children[0].child_by_field_name(each) for each in ("name", "value"))
    if not name or not value or name.type != "identifier":
        return None
    made = value.type == "call_expression" and _COMPONENT_MAKERS.fullmatch(_text(value.child_by_field_name("function")))
    return _text(name) if made or value.type in _LITERALS else None
