import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalray.core.checks import Check, Step
from evalray.core.samples import Answer
from evalray.core.tasks import Task
from evalray.recipes.htmlcure.patches import apply_patches, read_patches
from evalray.recipes.htmlcure.policy import hidden_checks
from evalray.recipes.htmlcure.refusal import RepairRefusal
from evalray.recipes.htmlcure.sources import AppSources
from support.repairs import patch

FILES = {"index.html": "<p>one</p>\n  <p>two</p>\naaa", "app.js": "let one = 1;"}


def patched(reply):
    return apply_patches(FILES, read_patches(reply))


def test_patches_apply_in_order_amid_prose_fences_and_crlf():
    reply = f"Two changes:\n```\n{patch('= 1', '= 2', '')}```\nand\n{patch('= 2;', '= 3;', './app.js')}"
    assert patched(reply.replace("\n", "\r\n")) == FILES | {"app.js": "let one = 3;"}
    assert patched(patch("", "b {}", "css/new.css")) == FILES | {"css/new.css": "b {}\n"}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (patch("    <p>two</p>", ""), "where the source has '  <p>two</p>'"),
        (patch("aaa\n<p>one</p>", ""), "not in this order"),
        (patch("<p>", ""), "more than one place"),
        (patch("aa", ""), "more than one place"),
        (patch("one", "", ""), "more than one place"),
        (patch("let", "", "main.js"), "no file 'main.js'"),
        (patch("", "x"), "empty"),
        (patch("", "x", "../x.js"), "not a path inside"),
        (patch("aaa", "b").replace(">>>>>>> REPLACE", "") + patch("two", ""), "patch 1 has no >>>>>>>"),
        (patch("aaa", "=======\nb"), "has 2"),
    ],
)
def test_a_patch_that_does_not_apply_exactly_is_rejected_with_the_reason(reply, reason):
    with pytest.raises(RepairRefusal) as refusal:
        patched(reply)
    assert reason in refusal.value.reason


@settings(derandomize=True, max_examples=100, deadline=None)
@given(*[st.text("ab \\$1{}\n`", max_size=12)] * 3)
def test_a_patch_changes_its_own_text_and_nothing_else(before, after, new):
    files = {"index.html": f"{before}<old>{after}"}
    assert apply_patches(files, read_patches(patch("<old>", new))) == {"index.html": before + new + after}


@pytest.mark.parametrize("inside", ["", "\n```\n", "\n</think>\n", "</html><html>", '<boltAction filePath="a">'])
def test_a_patched_page_is_read_back_as_it_was(inside):
    sources = AppSources({"index.html": f"<!doctype html><html><body><pre>{inside}</pre></body></html>"})
    assert AppSources.of(Answer(text=sources.answer().text)).same_as(sources)


def test_the_held_out_share_is_seeded_and_leaves_a_check_on_each_side():
    def task(count):
        return Task(id="t", checks=[Check(id=str(n), steps=[Step(action="click")]) for n in range(count)])

    assert len(hidden_checks(task(20), 0.3, 0)) == 6
    assert hidden_checks(task(20), 0.3, 0) == hidden_checks(task(20), 0.3, 0) != hidden_checks(task(20), 0.3, 1)
    assert [len(hidden_checks(task(n), share, 0)) for n, share in [(1, 0.5), (2, 0.01), (2, 0.99), (9, 0)]] == [
        0,
        1,
        1,
        0,
    ]
