"""Faults that show at one look, beside the sound pages that resemble them. All are opened in one tab."""
# ruff: noqa: E501 - tables of pages, one to a line

import pytest

from evalray.browser.network import address_of
from evalray.browser.settings import VIEWPORT
from evalray.stages.explore.detectors import detectors
from evalray.stages.explore.sight import LASTING_MS, Sight
from support.pages import page

LONG = "The harvest came in early this year, and the mill ran day and night until the last sack was full. " * 4
AT = "position: absolute; left: 20px;"
LOCKED = "<style>html, body { overflow: hidden; height: 100%; margin: 0 }</style>"
PHONE = (375, 667)


def cards(style="", track=""):
    card = '<div style="flex: 0 0 340px"><h2>A plan for teams</h2><button>Choose this plan</button></div>'
    return f'<div style="{style}"><div style="display: flex; gap: 20px; {track}">{card * 3}</div></div>'


BROKEN = {
    "overlapping_text": {
        "short figures": f'<b style="{AT} top: 90px; font-size: 32px">72°</b><b style="{AT} top: 92px; font-size: 32px">58°</b>',
        "a label on a field's value": '<p style="position: relative"><input value="ada@mill.org" style="padding: 9px"><label style="position: absolute; left: 9px; top: 9px; pointer-events: none">Your address</label></p>',
        "a heading on a paragraph": f'<h2 style="{AT} top: 40px; font-size: 48px">Summer sale</h2><p>{LONG * 2}</p>',
        "placed alike": f'<p style="{AT} top: 130px">Revenue this quarter</p><p style="{AT} top: 134px">Costs last year</p>',
        "spilt from a fixed height": f'<div style="height: 18px; width: 300px">{LONG}</div><div>The next section begins here</div>',
        "spilt into the next cell": '<div style="display: grid; grid-template-columns: 60px 200px; white-space: nowrap"><span>A very long product name</span><span>Another column of text</span></div>',
        "no line height": f'<p style="line-height: 4px; width: 300px">{LONG}</p>',
        "far below": '<p style="margin: 2000px 0 0">Opening hours today</p><p style="margin-top: -16px">Closed on Sundays</p>',
        "labels of a chart": '<svg width="300" height="60"><text x="9" y="30">January sales</text><text x="30" y="32">February sales</text></svg>',
        "displays that take no clicks": '<style>p { position: fixed; top: 90px; pointer-events: none }</style><p>Score: 1200</p><p>Lives left: 3</p>',
        "under a fixed bar": '<nav style="position: fixed; inset: 0 0 auto; height: 80px; background: navy; color: white">Menu</nav>',
    },
    "clipped_text": {
        "a card that the pointer lifts": f'<style>div {{ position: relative; height: 60px; width: 300px; overflow: hidden; transition: all .3s }} div:hover {{ scale: 1.1 }}</style><div>{LONG}</div><button>Clear all</button>',
        "a low box": '<div style="height: 12px; overflow: hidden; font-size: 24px">Revenue this quarter</div>',
        "a narrow button": '<button style="width: 60px; overflow: hidden; white-space: nowrap">Download the report</button>',
        "a card's last lines": f'<div style="height: 60px; width: 300px; overflow: hidden"><p>{LONG}</p></div>',
        "a card's button": '<div style="height: 70px; width: 300px; overflow: hidden"><p style="height: 60px">A plan</p><button>Buy now</button></div>',
        "an axis label": '<svg width="300" height="60"><text x="-60" y="30">Rainfall in millimetres</text></svg>',
    },
    "offscreen_content": {
        "moved far away": LOCKED + '<div style="transform: translateX(2000px); width: 200px"><button>Save it</button></div>',
        "a field": LOCKED + '<input placeholder="Amount" style="position: absolute; left: 1500px">',
        "beyond a corner": LOCKED + '<div style="position: absolute; left: 1400px; top: 900px"><p>Main result</p></div>',
        "beyond the side": LOCKED + '<div style="position: absolute; left: 1400px; top: 90px"><p>Main result</p></div>',
        "under a full canvas": LOCKED + '<div style="height: 100vh"></div><button>Start the game</button>',
        "left of the page": '<p style="position: absolute; left: -400px; top: 90px">Your total is 12</p>',
        "a slider above a centred page": '<div style="height: 100vh; display: flex; flex-direction: column; justify-content: center"><div class="slider-box">Season <input type="range"></div><div style="flex: 0 0 1200px"></div></div>',
        "a tall dialog": '<div style="position: fixed; top: 90px; background: #ddd"><p style="height: 800px">Terms</p><button>Accept</button></div>',
        "a tall sidebar": '<style>body { margin: 0 } h1 { position: fixed; right: 0 }</style><div style="height: 100vh; overflow: hidden"><p style="margin: 0; height: 740px">Tools</p><button>Export</button></div>',
    },
    "invisible_text": {
        "black on navy": '<p style="background: #0f172a; padding: 20px">Total for this month</p>',
        "figures in a table": '<table style="color: white"><td>12<td>45</table>',
        "a choice": '<select style="color: white; background: white"><option>United Kingdom</select>',
        "clipped to no gradient": '<h2 style="color: transparent; background-clip: text">Welcome home</h2>',
        "dark on dark": "<style>body { background: #111; color: #eee } td { color: #111 }</style><table><td>Train ticket</table>",
        "nearly white": '<p style="color: #fdfdfd">Your order has been sent</p>',
        "a white button": '<button style="color: white; background: white; border: 0; cursor: pointer">Send it</button>',
        "inherited in a card": '<div style="color: white; background: navy"><div style="background: white; padding: 9px"><h2>Monthly plan</h2><p>All of the features that you need</p></div></div>',
        "a gradient that is not clipped": '<h2 style="color: transparent; background: linear-gradient(red, blue)">Welcome home</h2>',
        "in a new colour space": '<p style="color: oklch(1 0 0)">Your order has been sent</p>',
        "in a field": '<input style="color: white" value="Ada Lovelace">',
        "far below": '<p style="margin-top: 2000px">Footer</p><p style="color: white">Write to us at any time</p>',
    },
    "raw_markup": {
        "a letter in dollars": "<p>Let $x$ be the width.</p>",
        "TeX without its backslashes": "<p>(T = 2pisqrt{L/g})</p>",
        "TeX in a typewriter's font": r'<p style="font-family: monospace">$$E = mc^2$$</p>',
        "an escape in a placeholder": r'<input placeholder="Search\u2026">',
        "an escape in CSS": r'<style>p::before { content: "\u2713" }</style><p>Done</p>',
        "escaped quotes": r"<p>It\'s late</p>",
        "JSX": "<p>Hello, {user.name}</p>",
        "an icon without its font": '<span class="material-icons">shopping_cart</span>',
        "a diagram that nothing draws": "<pre>flowchart LR\nA --> B</pre>",
        "TeX": r"<p>The period is \(T = 2\pi\sqrt{L/g}\).</p>",
        "TeX in dollars": "<p>Energy is $E = mc^2$ here.</p>",
        "TeX without commands": r"<p>\[ y = x^2 \]</p>",
        "TeX around a value": r"<p>\(P(z) = <span>z^2 - 1</span>\)</p>",
        "an escape": r"<p>Set to 20\u00b0C</p>",
        "a line break": r"<p>Game over!\nPress R</p>",
        "an entity": "<p>Fish &amp;amp; chips</p>",
        "tags": "<p>Total: &lt;strong&gt;12&lt;/strong&gt;</p>",
        "Markdown": "<p>This is **very important** to know.</p>",
        "a fence": "```html",
        "a template": "<p>Hello, {{ user.name }}</p>",
        "mojibake": "<p>Itâ€™s 20Â°C</p>",
        "a diagram": '<pre class="mermaid">graph TD\nA --> B</pre>',
        "a style sheet": ".card { color: red; padding: 4px; } .note { margin: 0; border: none; } </style>",
        "a script": "'; function draw() { const pen = sheet.getContext('2d'); pen.fill(); } draw();",
    },
    "missing_asset": {
        "a picture that is cut short": '<img alt="A fern" width="90" height="90" src="data:image/png;base64,iVBORw0KGgo">',
    },
    "library_error": {
        "Mermaid": '<svg aria-roledescription="error" width="400" height="90"><text class="error-text" y="50">Syntax error in text</text></svg>',
        "KaTeX": r'<span class="katex-error" title="ParseError: Expected group">\frac{1}</span>',
        "MathJax": '<mjx-container><mjx-merror data-mjx-error="Missing close brace">Missing close brace</mjx-merror></mjx-container>',
    },
    "unapplied_styles": {
        "Tailwind's type and margins": '<div class="mx-auto mt-8"><p class="text-2xl font-bold text-gray-700">Plans</p></div>',
        "a brace that is left open": '<style>body { margin: 0 } h1 { color: red; .shop { margin: 0 } .shop-item { padding: 9px } .shop-price { color: red }</style><div class="shop"><p class="shop-item"><b class="shop-price">12</b></p></div>',
        "Tailwind": '<div class="flex min-h-screen items-center bg-slate-900 p-8"><p class="rounded-xl shadow-lg">Plans</p></div>',
        "Bootstrap": '<div class="d-flex justify-content-center"><p class="col-md-4 shadow text-center"><a class="btn btn-primary">Go</a></div>',
        "Tailwind without its theme": '<style>.flex { display: flex } .items-center { align-items: center } .text-center { text-align: center }</style><div class="flex items-center text-center bg-slate-900 p-8 gap-4"><p class="rounded-xl shadow-lg">Plans</p></div>',
        "@apply": '<style>.btn { @apply px-4 py-2; } .card { @apply shadow; }</style><p class="card"><a class="btn">Go</a></p>',
        "a sheet that is not linked": '<div class="shop"><p class="shop-item"><b class="shop-price">12</b></p></div>',
    },
    "overflow": {
        "cards that the pointer lifts": "<style>div div div { transition: transform .2s } div div div:hover { transform: scale(1.1) }</style>" + cards("overflow: hidden"),
        "hidden by the page": "<style>body { overflow-x: hidden }</style>" + cards(),
        "hidden by a box": cards("overflow: hidden"),
    },
}  # fmt: skip

SOUND = {
    "a label on a hidden placeholder": '<style>::placeholder { color: transparent }</style><p style="position: relative"><input placeholder="Address here" style="padding: 9px"><label style="position: absolute; left: 9px; top: 9px">Your address</label></p>',
    "a pale heading behind another": f'<h2 style="{AT} top: 40px; font-size: 60px; color: #dde">About us</h2><p>{LONG}</p>',
    "a box that the pointer unfolds": f'<style>div {{ max-height: 45px; width: 300px; overflow: hidden; transition: all .3s }} div:hover {{ max-height: 400px }}</style><div>{LONG}</div>',
    "a pale numeral": '<b style="font-size: 60px; color: #e8e8e8">2024</b>',
    "a placeholder that shows a syntax": r'<input placeholder="Such as \sqrt{2} or **bold**">',
    "nested rules": '<style>body { .shop { margin: 0 } .shop-item { padding: 9px } .shop-price { color: red } }</style><div class="shop"><p class="shop-item"><b class="shop-price">12</b></p></div>',
    "a picture in its address": """<img alt="A dot" width="90" src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 9'><circle r='9'/></svg>"/> """,
    "an ellipsis": f'<p style="width: 200px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis">{LONG}</p>',
    "clamped lines": f'<p style="width: 200px; overflow: hidden; display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2">{LONG}</p>',
    "read more": f'<p style="width: 200px; max-height: 45px; overflow: hidden">{LONG}</p><button>Read more</button>',
    "a fade at the end": f'<p style="width: 200px; height: 45px; overflow: hidden; mask-image: linear-gradient(red, #0000)">{LONG}</p>',
    "a scrolling box": f'<p style="width: 200px; height: 45px; overflow: auto">{LONG}</p><p>And the text after it</p>',
    "a closed accordion": f'<div style="max-height: 0; overflow: hidden">{LONG}</div><p>The next question</p>',
    "a padded accordion": f'<div style="max-height: 0; padding: 9px; overflow: hidden; transition: max-height .3s">{LONG}</div>',
    "closed details": f"<details><summary>More</summary>{LONG}</details><p>The next question</p>",
    "a carousel": cards("width: 500px; overflow: hidden", "transition: transform .3s"),
    "a carousel that jumps": cards("width: 340px; overflow: hidden"),
    "a carousel that peeks": cards("width: 400px; overflow: hidden") + "<button>‹</button><button>›</button>",
    "a marquee": f'<style>@keyframes m {{ to {{ translate: -100% }} }}</style><div style="overflow: hidden"><p style="white-space: nowrap; animation: m 9s infinite">{LONG}</p></div>',
    "a caption on hover": '<div style="position: relative; height: 90px; overflow: hidden"><p style="position: absolute; top: 100%; transition: top .2s">A caption</p></div>',
    "a drawer by transform": '<nav style="position: fixed; right: 0; width: 300px; transform: translateX(100%)">Your basket</nav>',
    "a drawer by position": '<nav style="position: fixed; top: 0; right: -320px; width: 300px">Your basket</nav>',
    "a skip link": '<a href="#" style="position: absolute; top: -40px">Skip to the content</a>',
    "text for screen readers": '<p style="position: absolute; left: -9999px">Opens a menu</p><p style="position: absolute; width: 1px; height: 1px; overflow: hidden">Opens a menu</p><p style="text-indent: -9999px">A logo</p>',
    "slides of a screen each": LOCKED + '<style>h1 { position: fixed }</style>' + '<section style="height: 100vh; align-content: center">A slide of the talk</section>' * 3,
    "a page that is locked for a dialog": f'<body style="overflow: hidden"><p style="margin-top: 900px">{LONG}</p><div style="position: fixed; inset: 0; background: #0008"><p style="background: white">Accept cookies?</p></div>',
    "a shadow of copies": f'<p style="{AT} top: 130px; color: grey">Neon nights</p><p style="{AT} top: 132px">Neon nights</p>',
    "a watermark": f'<p style="{AT} top: 70px; font-size: 30px; opacity: .1">Draft copy</p><p>{LONG}</p>',
    "a large numeral": f'<b style="{AT} top: 40px; font-size: 120px; color: #ccf">01</b><p>{LONG}</p>',
    "a menu over the text": f'<p>{LONG}</p><ul style="{AT} top: 65px; background: white"><li>Open the file</li></ul>',
    "a tip over the text": f'<p>{LONG}</p><p style="{AT} top: 65px; background: #ffd; pointer-events: none">Open the file</p>',
    "a card with two faces": f'<style>p {{ {AT} top: 90px; backface-visibility: hidden }}</style><p>The question</p><p style="transform: rotateY(180deg)">Its own answer</p>',
    "slides in one place": f'<p style="{AT} top: 90px">The first slide</p><p style="{AT} top: 90px; opacity: 0">Another of them</p>',
    "labels that pass each other": f"""<p id="a" style="{AT} top: 90px">Mercury rises</p><p style="{AT} top: 90px">Venus is setting</p>
        <script>let x = 0; setInterval(() => a.style.left = (x += .1) + "px", 100)</script>""",
    "a tight heading": '<h2 style="font-size: 60px; line-height: .85; width: 400px">Bread baked every morning</h2>',
    "a fixed bar with room": '<body style="padding-top: 80px"><nav style="position: fixed; inset: 0 0 auto; height: 80px; background: #ccf">Menu</nav>',
    "gradient text": '<h2 style="color: transparent; background: linear-gradient(red, blue); background-clip: text"><span>Welcome home</span></h2>',
    "outlined text": '<h2 style="color: white; -webkit-text-stroke: 1px black">Welcome home</h2>',
    "text with a shadow": '<h2 style="color: white; text-shadow: 0 0 3px black">Welcome home</h2>',
    "a spoiler": '<p>The murderer is <span style="color: black; background: black">the gardener</span>, as it turns out.</p>',
    "a card turned down": '<div style="color: teal; background: teal; cursor: pointer; width: 90px">Apple</div>',
    "text on a layer": f'<div style="{AT} top: 90px; width: 300px; height: 60px; background: navy"></div><p style="{AT} top: 90px; color: white">Welcome home</p>',
    "text on a video": f'<video style="{AT} top: 90px"></video><p style="{AT} top: 90px; color: white">Welcome home</p>',
    "text on a pseudo-element": '<style>p::before { content: ""; position: absolute; inset: 0; z-index: -1; background: navy }</style><p style="position: relative; color: white">Welcome home</p>',
    "pale text": '<p style="color: #ccc">A footnote in grey</p>',
    "code samples": r"<pre>\frac{1}{2} &lt;b&gt;bold&lt;/b&gt;</pre><p>Write <code>\u00b0</code> or <code>{{ name }}</code>.</p>",
    "a lesson in TeX": r"<h2>A LaTeX cheat sheet</h2><table><td>\alpha<td>α</table>",
    "a preview of a field": r"<textarea>x = \sqrt{2}</textarea><p>x = \sqrt{2}</p>",
    "prices": "<p>From $5 to $10, or $$ for two. US$20 = A$30 today.</p>",
    "a path": r"<p>Saved in C:\text\new\Notes and D:\sum</p>",
    "stars": "<p>Card **** **** 1234, and 2 ** 3 ** 2 is large.</p>",
    "TeX that is typeset late": r'<p id="p">\(x^2\)</p><script>setTimeout(() => p.textContent = "x²", 700)</script>',
    "classes for scripts": '<div class="list"><p class="item"><b class="cost">12</b></p></div>',
    "utilities of its own": '<style>.flex { display: flex } .text-center { text-align: center } .items-center { align-items: center }</style><div class="flex text-center items-center rounded shadow">Plans</div>',
}  # fmt: skip
SOUND_ON_A_PHONE = {
    "cards that scroll": cards("overflow-x: auto"),
    "cards that slide": cards("overflow: hidden", "transition: transform .3s"),
    "cards that wrap": cards("overflow: hidden", "flex-wrap: wrap"),
}

CASES = {f"{kind}: {name}": (body, [kind]) for kind, bodies in BROKEN.items() for name, body in bodies.items()}
CASES |= {name: (body, []) for name, body in (SOUND | SOUND_ON_A_PHONE).items()}
FILES = {name: f"{number}.html" for number, name in enumerate(CASES)}


@pytest.fixture(scope="module")
async def tab(open_tab):
    pages = {FILES[name]: page(body) for name, (body, _) in CASES.items()}
    sheet = ".shop { margin: 0 } .shop-item { padding: 9px } .shop-price { color: red }"
    async with open_tab({"index.html": "", "shop.css": sheet, **pages}) as tab:
        yield tab


@pytest.mark.parametrize("name", CASES)
async def test_what_one_look_finds(tab, name):
    size = PHONE if name.startswith("overflow") or name in SOUND_ON_A_PHONE else VIEWPORT
    if size != tab.viewport:
        await tab.resize(*size)
    await tab.page.navigate(address_of(FILES[name]))
    sight = Sight()
    findings = await sight.examine(tab, 0, detectors("in_sight"), may_scroll=True)
    if sight.pending:
        await tab.advance(LASTING_MS)
        findings += await sight.examine(tab, 0, detectors("in_sight"), may_scroll=True)
    assert [finding.kind for finding in findings] == CASES[name][1], findings
    assert not [log for log in tab.visit.journal.logs.values() if log.kind == "limit"]
