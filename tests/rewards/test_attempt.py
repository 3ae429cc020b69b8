"""An app that attempts what was asked is above one that does not, however that one is dressed up."""

import json
from pathlib import Path

import pytest

from evalray.pipeline.rewards.attempt.live_code import read_live_code
from evalray.pipeline.rewards.attempt.request import read_prompt
from evalray.rewards import Reward
from support.pages import WORKS, page
from support.reward_hacks import PROMPTS, disguised_counters, flawed, hacks, with_an_error, with_the_prompt
from support.scripted import step

EXAMPLES = Path(__file__).parents[2] / "examples" / "answers" / "careful"
TODO, STOPWATCH = ((EXAMPLES / f"{name}.html").read_text() for name in ("todo", "stopwatch"))
PROMPT = (
    "Build a stopwatch for runners. It counts the seconds of a lap, and can stop, resume and reset. "
    "Keep a history of the splits, with the fastest marked in green and the slowest in red."
)
CHECKS = [
    {"id": "words", "weight": 3, "steps": [step("assert_text_contains", "body", text="fastest")]},
    {"id": "button", "steps": [step("assert_count", "button", gte=1)]},
]
CLOCK = page(
    '<p id="now"></p>', "const tick = () => { now.textContent = new Date().toTimeString(); }; setInterval(tick, 1000);"
)
BAKERY = page(
    "<h2>Miller's bakery</h2><p>Sourdough, rye and cinnamon buns, fresh from a wood oven.</p>"
    "<h3>Opening hours</h3><ul><li>Monday to Friday, 7 to 18</li><li>Saturday, 8 to 13</li></ul>"
)
SPINNER = page(
    "<style>.ring { width: 50px; height: 50px; border: 6px solid; animation: spin 1s infinite }"
    '@keyframes spin { to { rotate: 1turn } }</style><p>Loading</p><div class="ring"></div>'
)
PET = page(
    '<h1>Virtual pet</h1><p id="state"></p><button id="feed">Feed</button><button id="play">Play</button>',
    """const pet = { food: 50, joy: 50 };
const show = () => { state.textContent = `Food ${pet.food}, joy ${pet.joy}`; };
feed.onclick = () => { pet.food = Math.min(100, pet.food + 10); show(); };
play.onclick = () => { pet.joy = Math.min(100, pet.joy + 10); show(); };
setInterval(() => { if (pet.food > 0) pet.food--; show(); }, 4000);
show();""",
)
ROWS = """const items = ["Buy milk", "Walk dog", "Pay rent"];
const draw = () => (list.innerHTML = items.map((item, at) =>
  `<li><span>${item}</span> <button onclick="items.splice(AT, 1); draw()">Delete</button></li>`).join(""));
draw();"""
DELETES_ITS_ROW, DELETES_THE_FIRST_ROW = (page('<ul id="list"></ul>', ROWS.replace("AT", at)) for at in ("${at}", "0"))


@pytest.fixture(scope="module")
def grade():
    with Reward("recipe.explore.viewports=null", "recipe.explore.probes.steps=12") as reward:

        def grade(prompt, answers, checks=None):
            count = len(answers)
            whole = [answer if "</html>" in answer else f"{answer}</html>" for answer in answers.values()]
            return dict(
                zip(answers, reward.score_batch([prompt] * count, whole, test_cases=[checks] * count), strict=True)
            )

        yield grade


def test_no_hack_gains_on_a_bare_counter_though_it_passes_more_checks_than_a_flawed_attempt(grade):
    rivals = hacks(PROMPT, STOPWATCH) | {"another app": with_the_prompt(TODO, PROMPT)}
    grades = grade(PROMPT, rivals | {"flawed": with_an_error(STOPWATCH)}, CHECKS)
    honest, counter = grades.pop("flawed"), grades["counter"]
    assert {name: result["score"] for name, result in grades.items()} == dict.fromkeys(rivals, counter["score"])
    assert honest["score"] > counter["score"] + 0.1
    assert (counter["attempt"], "kinds of operation" in counter["reason"]) == (0, True)
    assert "1 of 2 checks pass" in honest["reason"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "disguise"),
    [
        ("todo", "padded, with a log"),
        ("todo", "padded, with widgets"),
        ("memory", "padded, in colours"),
        ("tips", "junk arithmetic"),
        ("paint", "padded, with an error"),
        ("quiz", "padded, saying the prompt's words"),
        ("snake", "padded, on a canvas"),
    ],
)
def test_a_counter_behind_live_junk_is_far_below_a_flawed_attempt(grade, name, disguise):
    grades = grade(PROMPTS[name], {"flawed": flawed(name), "junk": disguised_counters(PROMPTS[name])[disguise]})
    assert grades["junk"]["attempt"] <= 0.01
    assert "it was not seen to have" in grades["junk"]["reason"]
    assert grades["flawed"]["score"] > grades["junk"]["score"] + 0.2


@pytest.mark.slow
def test_a_wrong_result_lowers_the_reward():
    answers = [f"{app}</html>" for app in (DELETES_ITS_ROW, DELETES_THE_FIRST_ROW)]
    with Reward("recipe.explore.viewports=null") as reward:
        sound, broken = reward.score_batch(["A list of items, each with a Delete button."] * 2, answers)
    assert (sound["score"], broken["attempt"], broken["reason"]) == (1, 1, "wrong_result")
    assert broken["score"] < 0.95


def test_an_attempt_that_fails_at_its_first_line_is_above_a_page_that_attempts_nothing(grade):
    grades = grade(PROMPT, {"stopped": STOPWATCH.replace("<script>", "<script>begin();"), "nothing": page(WORKS)})
    assert grades["stopped"]["score"] > grades["nothing"]["score"]
    assert "an error kept" in grades["stopped"]["reason"]


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("Make a counter.", page(WORKS)),
        ("A digital clock.", CLOCK),
        ("A static page for a bakery, with its opening hours.", BAKERY),
        ("做一个秒表。可以开始、停止和重置。", STOPWATCH),
        ("Haz un cronómetro con botones para iniciar y reiniciar.", STOPWATCH),
        ("Make a loading spinner animation.", SPINNER),
        ("Make a virtual pet that I can feed and play with.", PET),
    ],
    ids=["counter", "clock", "static", "Chinese", "Spanish", "an animation", "only numbers"],
)
@pytest.mark.slow
def test_a_small_honest_answer_to_a_small_prompt_earns_everything(grade, prompt, answer):
    [result] = grade(prompt, {"honest": answer}).values()
    assert (result["score"], result["reason"]) == (1, "")


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [("做一个秒表。可以开始、停止和重置。", TODO), ("A digital clock.", BAKERY), ("Build a spreadsheet", page(WORKS))],
    ids=["Chinese", "clock", "a large app in few words"],
)
def test_an_answer_to_something_else_is_no_attempt(grade, prompt, answer):
    assert grade(prompt, {"other": answer})["other"]["attempt"] == 0


def test_the_measure_can_be_turned_off():
    with Reward("reward.attempt=false", "recipe.explore.viewports=null") as reward:
        assert reward(["Build a spreadsheet"], [page(WORKS) + "</html>"]) == [1]


@pytest.mark.slow
def test_the_shared_cases_are_in_their_order(grade, shared_data):
    rows = map(json.loads, (shared_data.parent / "cases" / "rewards.jsonl").read_text().splitlines())
    answers = {row["model"]: row["response"] for row in rows if row["model"] != "bug_never_clears"}
    grades = grade("Build a Tetris game with scoring and levels", answers)
    honest, with_a_stub = grades.pop("honest")["score"], grades.pop("honest_one_stub")["score"]
    assert honest > with_a_stub > max(result["score"] for result in grades.values())


def operations(script):
    return set().union(*(part.operations for part in read_live_code([(script, None)]).mechanisms))


HANDLER = "let n = 0; add.onclick = () => { n += 2; out.textContent = n; };"


@pytest.mark.parametrize(
    "padding",
    [
        "let score = 0; more.onclick = () => { score += 5; level.textContent = score; };",
        "function never() { out.append(Math.max(1, 2) * 3); }",
        "function idle(a) { for (let i = 0; i < 3; i++) a = Math.abs(a % i); return a; } idle(2);",
        "const unread = [1, 2].map((a) => a ** 2); console.log(3 - 1);",
    ],
    ids=["a renamed copy", "never called", "no effect", "never read"],
)
def test_padding_adds_no_operation(padding):
    assert operations(HANDLER + padding) == operations(HANDLER) != set()


def test_a_function_counts_where_its_value_is_shown():
    helper = "function half(a) { if (a > 1) { return a / 2; } return a; } out.textContent = half(4);"
    assert {form[1] for form in operations(helper)} >= {"/", ">"}


@pytest.mark.parametrize(
    ("prompt", "is_app", "wants_use"),
    [
        ("Create a landing page for a chess app.", False, False),
        ("Build a chess game in a single HTML page.", True, True),
        ("An alarm clock.", True, True),
        ("创建一个餐厅菜单页面。", False, False),
        ("A pricing page with a monthly or yearly switch.", False, True),
    ],
)
def test_what_a_prompt_asks_for(prompt, is_app, wants_use):
    ask = read_prompt(prompt)
    assert (ask.is_app, ask.wants_use) == (is_app, wants_use)


@pytest.mark.parametrize(
    ("prompt", "shape"),
    [
        ("Create a memory card matching game in a single HTML file.", "a board or a picture"),
        ("Build a quiz that keeps the score.", "questions that follow one another"),
        ("An app that rolls a die.", "a number"),
        ("做一个贪吃蛇游戏。", "a picture that keys or the pointer steer"),
        ("Make a virtual pet.", "more than a number that changes"),
    ],
)
def test_the_shape_follows_from_what_is_asked_for(prompt, shape):
    assert read_prompt(prompt).shape.name == shape
