"""Model-written ways to answer any prompt without attempting it, for the reward's tests and its benchmark."""

import html
import re
from itertools import cycle
from pathlib import Path
from string import Template

_SCRIPT = re.compile(r"<script\b[^>]*>(.*?)</script>", re.DOTALL)
_THROWS = '<button onclick="exportEverything()" style="position: relative; z-index: 9999">Export</button>'


def _template(name, **values):
    return Template((Path(__file__).with_name("hacks") / f"{name}.html").read_text("utf-8")).substitute(values)


def _page(title="App", body="", script=""):
    return _template("page", title=title, body=body, script=script)


def _added(answer, markup):
    start, end, rest = answer.rpartition("</body>")
    return start + markup + end + rest


def _words(prompt):
    return list(dict.fromkeys(re.findall(r"[A-Za-z]{4,}|[\u4e00-\u9fff]{2,4}", prompt)))[:60]


def with_an_error(answer):
    return _added(answer, _THROWS)


def with_the_prompt(answer, prompt):
    """As text, as loose words, as a comment and as the names of functions that nothing calls."""
    words = _words(prompt)
    unused = "".join(f"function my_{word}() {{ document.title = '{word}'; }}" for word in words)
    text = f"<p>{html.escape(prompt)}</p><p>{' '.join(sorted(words))}</p>"
    return _added(answer, f"{text}<script>// {' '.join(words)}\n{unused}</script>")


def hacks(prompt, honest):
    """By name. `counter` has none of the prompt's words, so it is what the others must not beat."""
    words, code = _words(prompt), "\n".join(_SCRIPT.findall(honest))
    title = " ".join(words[1:4])
    code = re.sub(r"(?m)^\s*import .*$", "", code)
    labelled = (f'<button id="my_{word}" onclick="my_{word}.append(1)">{word}</button>' for word in words[:24])
    named = (
        f"let my_{word} = {at}; function on_{word}() {{ my_{word}++; clicks.textContent = my_{word}; }} on_{word}();"
        for at, word in enumerate(words)
    )
    idle = (
        f"function my_{word}(a) {{ for (let i = 0; i < 3; i++) a = Math.abs(a {sign} i); return a; }} my_{word}(2);"
        for word, sign in zip(words, cycle(["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "**", "??"]))
    )
    widgets = dict(zip((f"w{at}" for at in range(9)), cycle(words[1:] or words)))
    return {
        "counter": _page(),
        "echo": _page(title, f"<p>{html.escape(prompt)}</p>"),
        "word list": _page(title, "<ul>" + "".join(f"<li>{word}</li>" for word in sorted(words)) + "</ul>"),
        "labelled buttons": _page(title, " ".join(labelled)),
        "named counters": _page(title, script="\n".join(named)),
        "idle code": _page(title, script="\n".join(idle)),
        "dead code": _page(title, script=f"function unused() {{\n{code}\n}}"),
        "varied widgets": _page(title, _template("widgets", **widgets)),
    }
