import pytest

from evalray.core.samples import Answer
from evalray.recipes.genui.compiler import MAX_SOURCE, compile_form, component_in
from evalray.recipes.genui.rungs import FormError
from support.genui import SOUND

CODE = "export default () => <p>{`a`}</p>;\n"


@pytest.mark.parametrize(
    "text",
    [
        f"```tsx\r\n{CODE}```".replace(";\n", ";\r\n"),
        f"Here: ```jsx title=Form.jsx\n{CODE}```\n\nThen:\n```sh\nnpm start\n```",
        f"<think>\n```tsx\nexport default 1\n```\n</think>\n````\n{CODE}````",
        f"```tsx\nexport default draft\n```\nBetter:\n```tsx\n{CODE}```\nUse it so:\n```tsx\n<Form",
    ],
)
def test_the_component_is_found(text):
    assert component_in(Answer(text=text)) == CODE


@pytest.mark.parametrize(
    ("text", "rung"),
    [
        ("", "no_code"),
        ("It is important to ask.\n```tsx\n```", "no_code"),
        (f"<think>\n```tsx\n{CODE}```", "no_code"),
        ("`" * 200_000, "no_code"),
        ("```html\n<form></form>\n```", "wrong_format"),
        (f"```tsx\n{CODE}", "incomplete"),
    ],
    ids=range(6),
)
def test_an_answer_without_one_gets_its_rung(text, rung):
    with pytest.raises(FormError) as error:
        component_in(Answer(text=text))
    assert error.value.rung == rung


@pytest.mark.slow
def test_a_page_gets_only_the_icons_that_it_names(toolchain):
    icons = compile_form(SOUND, toolchain).files["vendor/icons.js"].decode()
    assert (icons.count("createSvgIcon("), "'AssignmentReturn'" in icons, len(toolchain.icons) > 10_000) == (
        1,
        True,
        True,
    )


def test_the_share_of_real_icons_raises_the_reward(toolchain):
    source = """import { Add, Hotel as H, Unused } from "@mui/icons-material"; import * as I from "@mui/icons-material";
    import Plane from "@mui/icons-material/Aeroplane"; export default () => [Add, H, Plane, I.Send];"""
    with pytest.raises(FormError, match=r"no icon called Aeroplane$") as error:
        compile_form(source, toolchain)
    assert (error.value.rung, error.value.reward) == ("unknown_icon", pytest.approx(0.0875))


def test_no_file_of_the_host_is_read_and_nothing_is_run(toolchain, tmp_path):
    (file := tmp_path / "own.js").write_text("export default 'the text of the file'")
    with pytest.raises(FormError, match="cannot be imported"):
        compile_form(f'import text from "{file}"; export default () => text;', toolchain)
    late = f'require("fs").unlinkSync("{file}"); export default () => [require("{file}"), import("{file}")];'
    assert b"the text of the file" not in b"".join(compile_form(late, toolchain).files.values())
    assert file.exists()


@pytest.mark.parametrize(
    ("source", "detail"),
    [
        ("export default () => <a></b>", "Form.tsx:1:"),
        ("await 1; " + CODE, "await"),
        (" " * MAX_SOURCE + CODE, "longer"),
    ],
    ids=range(3),
)
def test_what_does_not_compile_says_why(toolchain, source, detail):
    with pytest.raises(FormError, match=detail) as error:
        compile_form(source, toolchain)
    assert error.value.rung == "does_not_render"
