"""Goes through an app's screens, and tries each law on each sort of control that it applies to."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from evalray.core.keys import content_key
from evalray.core.reproductions import UserStep
from evalray.stages.explore.laws.law import Law, Violation
from evalray.stages.explore.laws.reading.lists import choices, chosen
from evalray.stages.explore.laws.reading.parts import Part
from evalray.stages.explore.laws.reading.views import PageView
from evalray.stages.explore.laws.user import CannotGoOn, PageUser

_MAX_TRIALS = 6  # of one law
_MAX_RETURNS = 4  # fresh loads, to get back to what was left untried
_MAX_OPENINGS = 12
_NOT_A_WAY_IN = re.compile(r"log ?out|sign ?out|export|download|print|copy|share|upload|退出|导出|下载|复制", re.I)


@dataclass(frozen=True)
class Suspicion:
    """A violation that no replay has confirmed yet."""

    name: str
    violation: Violation
    route: tuple[UserStep, ...]  # the steps before the law's own
    subject: str | None  # the sort of control on which the law was tried. None if it only watched


def sort_of(subject: Part) -> str:
    """The same for controls that do the same, such as the Delete buttons of a list."""
    return f"{subject.kind} {subject.role} {subject.intent} {subject.name if subject.intent == 'add' else ''}"


def subjects_of(law: Law, view: PageView) -> dict[str, Part]:
    found: dict[str, Part] = {}
    for subject in law.subjects(view) if view.whole else ():
        found.setdefault(sort_of(subject), subject)
    return found


def watch(law: Law, view: PageView) -> Violation | None:
    return law.watch(view.previous, view) if view.previous and view.whole and view.previous.whole else None


class Tour:
    def __init__(self, user: PageUser, laws: Mapping[str, Law]) -> None:
        self.suspicions: list[Suspicion] = []
        self.trials = 0
        self.digest = ""  # of all that was seen, so that two versions of an app can be compared
        self._user = user
        self._laws = dict(sorted(laws.items(), key=lambda item: item[1].rank))
        self._tried: set[tuple[str, str]] = set()
        self._waiting: dict[tuple[str, str], PageView] = {}  # where each was first on offer
        self._opened: set[str] = set()
        self._renamed: set[str] = set()  # what a click made of its own button, such as "3 likes"
        self._ways: dict[str, PageView] = {}  # where each link was first on offer
        self._returns = 0

    async def run(self) -> None:
        self._user.on_step = self._watch
        with suppress(CannotGoOn):
            await self._user.replay(())
            while not self._user.is_spent and (await self._go_on() or await self._go_back()):
                pass
        self._user.on_step = lambda _: None

    def _watch(self, view: PageView) -> None:
        self.digest = content_key(self.digest, ascii([view.root.state, view.stored, view.messages]))
        for name, law in self._laws.items():
            if not self._suspects(name) and (violation := watch(law, view)):
                self.suspicions.append(Suspicion(name, violation, view.steps, None))

    def _suspects(self, name: str) -> bool:
        return any(suspicion.name == name for suspicion in self.suspicions)

    def _untried(self, view: PageView) -> Iterator[tuple[str, str, Part]]:
        for name, law in self._laws.items():
            if not self._suspects(name) and sum(name == tried for tried, _ in self._tried) < _MAX_TRIALS:
                subjects = subjects_of(law, view).items()
                yield from ((name, sort, part) for sort, part in subjects if (name, sort) not in self._tried)

    async def _go_on(self) -> bool:
        view = self._user.view
        untried = list(self._untried(view))
        for name, sort, _ in untried:
            self._waiting.setdefault((name, sort), view)
        if untried:
            await self._try(*untried[0])
            return True
        return await self._open_something(view)

    async def _try(self, name: str, sort: str, subject: Part) -> None:
        self._tried.add((name, sort))
        self.trials += 1
        route = self._user.view.steps
        with suppress(CannotGoOn):
            if violation := await self._laws[name].check(self._user, subject):
                self.suspicions.append(Suspicion(name, violation, route, sort))

    async def _open_something(self, view: PageView) -> bool:
        """Click what may lead to another screen, or leave a dialog."""
        ways = {_way_name(each, view): each for each in reversed(view.controls) if _may_lead_on(each, view)}
        untaken = sorted(
            (name for name in reversed(ways) if name not in self._opened | self._renamed),
            key=lambda name: not _promises(ways[name]),
        )
        self._ways |= {name: view for name in untaken if name not in self._ways and _promises(ways[name])}
        for name in untaken if len(self._opened) < _MAX_OPENINGS else ():
            self._opened.add(name)
            with suppress(CannotGoOn):
                after = await self._user.click(ways[name])
                if (same := after.at(ways[name])) and after.address == view.address and len(after.new_since(view)) < 3:
                    self._renamed.add(_way_name(same, after))
                return True
        if not view.dialog or (view.steps and view.steps[-1].value == "Escape"):
            return False
        exits = [each for each in view.meant_to("close", "cross") if view.dialog.holds(each)]
        stayed = view.target is not None and view.target.intent in ("close", "cross")
        with suppress(CannotGoOn):
            await (self._user.click(exits[0]) if exits and not stayed else self._user.press("Escape"))
            return True
        return False

    async def _go_back(self) -> bool:
        trials = [trial for trial in self._waiting if trial not in self._tried and not self._suspects(trial[0])]
        ways = [name for name in self._ways if name not in self._opened and len(self._opened) < _MAX_OPENINGS]
        if not (trials or ways) or self._returns >= _MAX_RETURNS:
            return False
        self._returns += 1
        with suppress(CannotGoOn):
            await self._user.rewind(self._waiting.pop(trials[0]) if trials else self._ways.pop(ways[0]))
        return True


def _promises(control: Part) -> bool:
    return control.role in ("link", "tab") or control.intent == "add"


def _may_lead_on(control: Part, view: PageView) -> bool:
    anchor = re.match(r"#(?!/)\w", control.facts.get("href", ""))
    pressed = control.role in ("button", "link", "tab", "clickable", "menuitem") and control.type != "submit"
    worded = control.intent in (None, "add", "start", "submit") and len(control.name) > 1
    here = control.current or control.facts.get("href") == view.address
    chip = (
        control.role == "button"
        and chosen(choices(control))
        and any(re.match(r"all\b", each.name, re.I) for each in choices(control))
    )
    return pressed and worded and not (anchor or here or chip or _NOT_A_WAY_IN.search(control.name))


def _way_name(control: Part, view: PageView) -> str:
    """Each entry of a menu is a way of its own. The rows of a list lead to screens of one sort."""
    in_menu = any(outer.tag in ("nav", "aside", "header") for outer in control.ancestors())
    alone = len(view.like(control)) <= max(1, len(choices(control))) and len(control.parts) < 4
    if (href := control.facts.get("href", "#")) != "#":
        return re.sub(r"(?<=\w/)[^/]+$|\d+", "", href) if len(view.like(control)) > 1 and not in_menu else str(href)
    return control.name if in_menu or control.role == "tab" or alone else sort_of(control)
