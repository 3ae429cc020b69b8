"""Which top-level definitions of a project's modules nothing can reach."""

import re

import pytest

from evalray.stages.instrument.component_kits import copied_kit_files
from evalray.stages.instrument.reachable import unreachable_parts

KIT = """
const helper = () => 1;
const onlyForFooter = () => 2;
const Card = React.forwardRef(() => helper());
Card.displayName = "Card";
const Footer = React.forwardRef(() => onlyForFooter());
Footer.displayName = "Footer";
export { Card, Footer };
"""
FOOTER = {"Footer", "onlyForFooter"}


def unreachable(kit=KIT, **others):
    parts = unreachable_parts({"src/kit.tsx": kit} | {f"src/{name}.tsx": text for name, text in others.items()})
    return {re.match(r"(?:export |const |function )*(\w+)", kit[start:end])[1] for start, end in parts["src/kit.tsx"]}


@pytest.mark.parametrize(
    ("main", "expected"),
    [
        ('import { Card } from "./kit"; render(<Card />);', FOOTER),
        ('import { Card as Box } from "./kit"; export default () => <Box />;', FOOTER),
        ('import { Card, Footer } from "./kit"; const Old = () => <Footer />; render(<Card />);', FOOTER),
        ('import { Card, Footer } from "./kit"; render({ Card, Footer });', set()),
        ('import * as kit from "./kit"; render(kit);', set()),
        ('const Lazy = lazy(() => import("./kit")); render(<Lazy />);', set()),
        ('export { Card, Footer as Foot } from "./kit";', set()),
    ],
    ids=["named", "renamed", "used by unused code", "shorthand", "namespace", "lazy", "passed on"],
)
def test_an_export_is_reachable_through_what_uses_it(main, expected):
    assert unreachable(main=main) == expected


def test_code_that_runs_on_loading_is_reachable():
    kit = "function tick() {}\nconst timer = setInterval(tick);\nexport function spare() {}"
    assert unreachable(kit, main='import "./kit";') == {"spare"}


def test_a_copied_kit_is_told_from_the_authors_components():
    copied = {"src/components/ui/alert-dialog.tsx", "src/hooks/use-toast.ts"}
    own = {"src/components/ui/status-badge.tsx", "src/components/table.tsx", "src/hooks/use-tasks.ts"}
    sources = dict.fromkeys(copied | own, b"")
    assert copied_kit_files(sources) == set()
    assert (
        copied_kit_files(sources | {"components.json": b'{"$schema": "https://ui.shadcn.com/schema.json"}'}) == copied
    )
