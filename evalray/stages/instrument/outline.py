"""The functions and statements of a script, counted as Istanbul counts them."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser, Query, QueryCursor

Dialect = Literal["js", "ts", "tsx"]  # "js" includes JSX

# The grammar stumbles over `import("./tags").Tag[]`, and then takes the types after it for functions.
_IMPORTED_TYPE = re.compile(r"""\bimport\(["'][ -~]*?["']\)(?=\.[A-Z])""")
_MAX_CACHED = 50_000  # characters, since the cache outlives the app
_STATEMENTS = "expression break continue debugger return throw try if for for_in while do switch with labeled"


@dataclass(frozen=True)
class CoverageSite:
    """A place that has run if V8 counted a run at `offset`. Positions are in UTF-16 units."""

    offset: int
    line: int  # from 0
    name: str = ""
    extent: tuple[int, int] = (0, 0)  # of a statement, or of a function's body
    block: int = 0  # where the node that holds a statement starts; -1 at the top level


@dataclass(frozen=True)
class ScriptOutline:
    functions: tuple[CoverageSite, ...]
    statements: tuple[CoverageSite, ...]


@cache
def _grammar(dialect: Dialect) -> tuple[Language, Query]:
    if dialect == "js":
        language, field = Language(tree_sitter_javascript.language()), "field_definition"
    else:
        from tree_sitter_typescript import language_tsx, language_typescript

        language = Language(language_tsx() if dialect == "tsx" else language_typescript())
        field = "public_field_definition"
    patterns = f"""
        [(function_declaration) (function_expression) (generator_function) (generator_function_declaration)
         (arrow_function) (method_definition)] @function
        [{" ".join(f"({name}_statement)" for name in _STATEMENTS.split())}
         (variable_declarator value: (_)) ({field} value: (_))] @statement
        """
    return language, Query(language, patterns)


def _name(function: Node, source: bytes) -> str:
    for node, field in ((function, "name"), *((function.parent, each) for each in ("name", "key", "property"))):
        if node and (name := node.child_by_field_name(field)):
            return source[name.start_byte : name.end_byte].decode("utf-16-le", "replace")
    return "(anonymous)"


def _is_directive(statement: Node) -> bool:
    return statement.type == "expression_statement" and statement.children[0].type == "string"


def _extent(node: Node) -> tuple[int, int]:
    return node.start_byte // 2, node.end_byte // 2


def _statement(node: Node) -> CoverageSite:
    holder = node.parent.parent if node.parent and node.type == "variable_declarator" else node.parent
    if holder and holder.type == "export_statement":
        holder = holder.parent
    block = _extent(holder)[0] if holder and holder.parent else -1
    return CoverageSite(node.start_byte // 2, node.start_point[0], extent=_extent(node), block=block)


def dialect_of(path: str) -> Dialect | None:
    """None for a file that is not a script as a whole."""
    if path.endswith((".js", ".jsx", ".mjs", ".cjs")):
        return "js"
    return "tsx" if path.endswith(".tsx") else "ts" if path.endswith((".ts", ".mts")) else None


def parse(text: str, dialect: Dialect) -> Node:
    if dialect != "js":
        text = _IMPORTED_TYPE.sub(lambda found: "_" * len(found[0]), text)
    return Parser(_grammar(dialect)[0]).parse(text.encode("utf-16-le", "surrogatepass"), encoding="utf16le").root_node


def outline(text: str, dialect: Dialect = "js") -> ScriptOutline:
    """A script with syntax errors is outlined as far as it can be read."""
    return (_outline if len(text) > _MAX_CACHED else _cached_outline)(text, dialect)


def _outline(text: str, dialect: Dialect) -> ScriptOutline:
    source = text.encode("utf-16-le", "surrogatepass")
    found = QueryCursor(_grammar(dialect)[1]).captures(parse(text, dialect))
    statements = [_statement(node) for node in found.get("statement", []) if not _is_directive(node)]
    functions = []
    for node in found.get("function", []):
        # The parameters lie inside this function and no other, even in `a => b => c`.
        inside = node.child_by_field_name("parameters") or node.child_by_field_name("parameter") or node
        body = node.child_by_field_name("body")
        extent = _extent(body or node)
        functions.append(CoverageSite(inside.start_byte // 2, node.start_point[0], _name(node, source), extent))
        if body and body.type != "statement_block":
            statements.append(CoverageSite(inside.start_byte // 2, body.start_point[0], extent=extent, block=extent[0]))
    return ScriptOutline(*(tuple(sorted(sites, key=lambda site: site.offset)) for sites in (functions, statements)))


_cached_outline = lru_cache(maxsize=256)(_outline)
