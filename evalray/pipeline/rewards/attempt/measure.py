"""From what was asked and what the app did, to the share of an attempt that it makes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from evalray.pipeline.rewards.attempt.conduct import Conduct
from evalray.pipeline.rewards.attempt.live_code import ONE_LINER, Form, LiveCode, is_arithmetic
from evalray.pipeline.rewards.attempt.request import Ability, Ask
from evalray.pipeline.rewards.attempt.shapes import has_shape, would_have_shape
from evalray.pipeline.rewards.attempt.words import terms

_CARRIED = 3  # of the prompt's terms, by one statement, one kind of control or one look
_CUT_SHORT = 0.25  # the worth of code that an error kept from running
_MOCK_UP = 0.5  # the worth of a page's content, where it was also asked to do something
_UNABLE = 0.2  # what is kept by an app with none of the abilities that were asked for
_SHAPELESS = 0.01  # not 0, so that honest answers whose shape we miss still rank by their faults
_ABLE = 0.6  # the share of them that is enough, since the walk does not reach everything
# The share of a prompt's terms that an app for another prompt has, which grows with each term that the app offers.
_BY_CHANCE, _BY_CHANCE_EACH, _MOST_BY_CHANCE = 0.07, 0.0006, 0.2
_ON_TOPIC = 0.12  # the share beyond that which is enough
_WORDY = 40  # an app with more terms may have one of a short prompt's by chance
_SMALL_APP, _LARGE_APP = 10, 25  # kinds of operation in a to-do list, and in a game
_WORDLESS, _UNREAD = 12, 0.75  # a drawing with so few terms may be of anything, and gets this much of the doubt


@dataclass(frozen=True)
class Share:
    value: float  # from 0 to 1
    reasons: tuple[str, ...] = ()  # for what is missing from 1

    def __mul__(self, other: "Share") -> "Share":
        return Share(self.value * other.value, self.reasons + other.reasons)


def measure_attempt(ask: Ask, conduct: Conduct, *, has_interaction: bool) -> Share:
    """The best that can be said for the app, as a program or as a page."""
    program = _as_program(ask, conduct)
    shape = Share(1) if has_shape(ask, conduct) else Share(_SHAPELESS, (f"it was not seen to have {ask.shape.name}",))
    ways = [shape * program]
    if conduct.written and would_have_shape(ask, conduct.written, conduct):
        stopped = Share(_CUT_SHORT, ("an error kept most of its code from running",))
        ways.append(stopped * _as_program(ask, replace(conduct, code=conduct.written)))
    if not ask.is_app:
        content = _as_page(ask, conduct)
        if has_interaction and (ask.wants_behaviour if ask.is_page else ask.wants_use):
            told = "it does little of what it was asked to do"
            content *= _at_least(_MOCK_UP, _share(program.value, 0, 0.5, told))
        ways.insert(0 if ask.is_page else 1, content)
    return max(ways, key=lambda way: way.value)


def _share(found: float, none: float, enough: float, reason: str) -> Share:
    value = min(1, max(0, (found - none) / (enough - none)))
    return Share(value, (reason,) if value < 1 else ())


def _at_least(least: float, share: Share) -> Share:
    return replace(share, value=least + (1 - least) * share.value)


def _as_program(ask: Ask, conduct: Conduct) -> Share:
    mechanisms = conduct.code.mechanisms
    done, (none, enough) = _operations(ask, conduct.code), _operations_needed(ask)
    if ask.is_short and ask.names_controls and conduct.moves:
        done = max(done, 1)  # HTML and CSS can respond with no code
    told = f"its working code has {done} kinds of operation that count, where the prompt calls for about {enough:.0f}"
    substance = _share(done, none, enough, told) * _abilities(ask, conduct)
    if ask.is_trivial and ask.size <= 3 and done <= 2 * ONE_LINER:
        return substance  # a counter needs no word to be one
    by_form: dict[frozenset[Form], list[str]] = defaultdict(list)
    for form, texts in (statement for mechanism in mechanisms for statement in mechanism.statements.items()):
        by_form[form] += texts
    carriers = [*map(dict.fromkeys, by_form.values()), *conduct.labels]
    return substance * _relevance(ask, conduct, carriers, "its working code and controls")


def _operations(ask: Ask, code: LiveCode) -> int:
    """One-liners that share nothing add up to little, and only if the prompt is small or they are about it.

    Arithmetic is easily varied, so it counts for no more than the rest does, unless it moves a drawing.
    """
    large, small = set[Form](), set[Form]()
    for mechanism in code.mechanisms:
        if not mechanism.is_one_liner:
            large |= mechanism.operations
        elif (ask.is_short and not ask.genre) or not ask.is_readable or _carried(ask, mechanism.statements.values()):
            small |= mechanism.operations
    arithmetic = 0 if code.draws else sum(map(is_arithmetic, large))
    others = len(large) - arithmetic
    return others + min(arithmetic, max(others, ONE_LINER)) + min(len(small - large), _SMALL_APP)


def _operations_needed(ask: Ask) -> tuple[float, float]:
    """The count that is worth nothing, and the one that is enough."""
    if ask.genre:
        return _SMALL_APP, _LARGE_APP
    if ask.is_trivial:
        return (0, 1) if ask.is_short else (2, min(ask.size / 2, _LARGE_APP))
    if ask.is_short:
        return (0, 2) if ask.names_controls or not ask.wants_use else (ONE_LINER / 2, _SMALL_APP)
    enough = min(max(ask.size, _SMALL_APP), _LARGE_APP)
    return min(enough / 3, _SMALL_APP), enough


def _as_page(ask: Ask, conduct: Conduct) -> Share:
    """Its content is its own words, the parts of its pictures and their motion. The prompt's words add none."""
    looks = conduct.shown.looks
    own = {term for look in looks for text in look.texts for term in terms(text)} - set(ask.terms)
    painted = sum(look.painted for look in looks)
    moves = painted > 0 and "animation" in conduct.shown.signs
    content = len(looks) / 4 + 2 * painted + 3 * moves + min(len(own) / 2, 2 * len(looks))
    none, enough = (4, 16) if not ask.is_short else (0, 0.25) if ask.is_trivial else (2.5, 5)
    told = f"it shows {len(own)} words of its own and {painted} kinds of shape, which is little for this prompt"
    relevance = _relevance(ask, conduct, [(*look.texts, *look.names) for look in looks], "what it shows")
    return _share(content, none, enough, told) * _abilities(ask, conduct) * relevance


def _relevance(ask: Ask, conduct: Conduct, carriers: Sequence[Iterable[str]], where: str) -> Share:
    if not ask.terms or not ask.is_readable:
        return Share(1)
    if ask.is_short:  # the code of a Tetris game need never say so
        carriers = [*carriers, conduct.shown.headings]
    offered = len({term for texts in carriers for text in texts for term in terms(text)})
    none, enough = _terms_needed(ask, offered, titled=bool(_carried(ask, [conduct.shown.headings])))
    found = _carried(ask, carriers)
    missing = ", ".join([ask.terms[term] for term in ask.terms if term not in found][:8])
    told = f"only {len(found)} of the prompt's {len(ask.terms)} terms are in {where} (not: {missing})"
    share = _share(len(found), none, enough, told)
    if ask.is_short and (genre := terms(ask.genre)) and found.isdisjoint(genre):
        return share * Share(_UNABLE, (f"neither its title nor its code speaks of {ask.genre}",))
    if ask.is_short and not ask.wants_use and offered <= _WORDLESS and "canvas" in conduct.shown.signs:
        return _at_least(_UNREAD, share)
    return share


def _terms_needed(ask: Ask, offered: int, *, titled: bool) -> tuple[float, float]:
    """The count that an app for another prompt may have by chance, and the one that is enough."""
    if ask.is_short:
        none = int(offered > _WORDY and not titled)
        return none, none + max(1, ask.size / 4)
    by_chance = min(ask.size, 80) * min(_BY_CHANCE + _BY_CHANCE_EACH * offered, _MOST_BY_CHANCE)
    return by_chance, by_chance + min(ask.size, 40) * _ON_TOPIC


def _carried(ask: Ask, carriers: Iterable[Iterable[str]]) -> set[str]:
    """Each carrier gives a few terms at most, and none from a text that repeats the prompt."""
    found: set[str] = set()
    wanted = set(ask.terms)
    for texts in carriers:
        own = [set(terms(text)) for text in texts if not ask.is_echoed_by(text)]
        hits = set[str]().union(*(some for some in own if not _is_stuffed(some, wanted))) & wanted
        found.update(sorted(hits - found)[:_CARRIED])
    return found


def _is_stuffed(some: set[str], wanted: set[str]) -> bool:
    hits = len(some & wanted)
    return hits > 2 * _CARRIED and hits > 0.7 * len(some)


def _abilities(ask: Ask, conduct: Conduct) -> Share:
    lacking = [ability.name for ability in ask.abilities if not _is_seen(ability, conduct)]
    seen = 1 - len(lacking) / max(1, len(ask.abilities))
    return _at_least(_UNABLE, _share(seen, 0, _ABLE, f"the prompt asks for what was not seen: {', '.join(lacking)}"))


def _is_seen(ability: Ability, conduct: Conduct) -> bool:
    return bool(
        conduct.moves.intersection(ability.moves)
        or conduct.effects.intersection(ability.effects)
        or conduct.code.calls.intersection(ability.calls)
        or set(conduct.shown.signs).intersection(ability.signs)
    )
