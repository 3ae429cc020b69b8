"""The functions and statements of a script, counted as Istanbul counts them."""

from dataclasses import dataclass

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser, Query, QueryCursor

_JAVASCRIPT = Language(tree_sitter_javascript.language())
_STATEMENTS = "expression break continue debugger return throw try if for for_in while do switch with labeled"
_QUERY = Query(
    _JAVASCRIPT,
    f"""
    [(function_declaration) (function_expression) (generator_function) (generator_function_declaration)
     (arrow_function) (method_definition)] @function
    [{" ".join(f"({name}_statement)" for name in _STATEMENTS.split())}
     (variable_declarator value: (_)) (field_definition value: (_))] @statement
    """,
)


@dataclass(frozen=True)
class Site:
    """A place that has run if V8 counted a run at `offset`, which is in UTF-16 units."""

    offset: int
    line: int  # from 0
    name: str = ""


@dataclass(frozen=True)
class Outline:
    functions: tuple[Site, ...]
    statements: tuple[Site, ...]


def _name(function: Node, source: bytes) -> str:
    for node, field in ((function, "name"), *((function.parent, each) for each in ("name", "key", "property"))):
        if node and (name := node.child_by_field_name(field)):
            return source[name.start_byte : name.end_byte].decode("utf-16-le", "replace")
    return "(anonymous)"


def _is_directive(statement: Node) -> bool:
    return statement.type == "expression_statement" and statement.children[0].type == "string"


def outline(text: str) -> Outline:
    """A script with syntax errors is outlined as far as it can be read."""
    source = text.encode("utf-16-le", "surrogatepass")
    tree = Parser(_JAVASCRIPT).parse(source, encoding="utf16le")
    found = QueryCursor(_QUERY).captures(tree.root_node)
    statements = [
        Site(node.start_byte // 2, node.start_point[0])
        for node in found.get("statement", [])
        if not _is_directive(node)
    ]
    functions = []
    for node in found.get("function", []):
        # The parameters lie inside this function and no other, even in `a => b => c`.
        inside = node.child_by_field_name("parameters") or node.child_by_field_name("parameter") or node
        functions.append(Site(inside.start_byte // 2, node.start_point[0], _name(node, source)))
        body = node.child_by_field_name("body")
        if body and body.type != "statement_block":
            statements.append(Site(inside.start_byte // 2, body.start_point[0]))
    return Outline(*(tuple(sorted(sites, key=lambda site: site.offset)) for sites in (functions, statements)))
