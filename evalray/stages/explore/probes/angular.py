"""Whether a control's handlers in an Angular template could do nothing.

Angular runs every template again after each event, so only what the handlers themselves call is judged.
"""

import re

from evalray.interaction.effects import MoveResult
from evalray.stages.explore.probes.code import Code
from evalray.stages.explore.probes.definitions import descendants, text_of

_WRAPPED = "__ngUnwrap__"  # as controls.js gives each handler
_OF_A_TEMPLATE = re.compile(r"_Template_\w+_listener$")
_FINDS_ITS_VIEW = re.compile(r".*(?:ɵɵ|\\u0275\\u0275)(?:restoreView|resetView|nextContext|reference)")
_OWN_METHOD = re.compile(r"(?:(?:ctx\w*|this)\.)?([\w$]+)")


def is_handled_by_angular(attempt: MoveResult) -> bool:
    return set(attempt.listeners) == {_WRAPPED}


def handlers_are_inert(attempt: MoveResult, code: Code) -> bool:
    ran = [definition for function in attempt.ran for definition in code.definitions(function)]
    reached = [definition for definition in ran if _OF_A_TEMPLATE.search(definition.name)]
    if len(reached) != len(attempt.listeners):
        return False  # one is a directive's, such as routerLink's
    for definition in reached:
        for node in descendants(definition.node):
            callee = text_of(node.child_by_field_name("function"))
            method = _OWN_METHOD.fullmatch(callee)
            if called := [other for other in ran if method and other.name == method[1]]:
                reached += [other for other in called if other not in reached]
            elif code.matters(node) and not _FINDS_ITS_VIEW.fullmatch(callee):
                return False
    return True
