"""A fault that was seen in an app, and the definition of its kind."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from evalray.core.record import Record


class Finding(Record):
    kind: str
    step: int
    detail: str
    element: str | None = None
    screenshot: str | None = None
    file: str | None = None
    line: int | None = None
    source: str | None = None  # the text of that line
    number: int | None = None  # its place among the trace's findings
    cause: int | None = None  # the number of the finding that it follows from
    law: str | None = None  # the law that a wrong result breaks
    screenshot_before: str | None = None
    reproduction: str | None = None  # JSON: the steps from a fresh load, and the expectation that they break


class FindingKind(Record):
    """All that the score, a repairer and a reader need to know about one kind of fault."""

    name: str = Field(pattern=r"^[a-z][a-z0-9_]*$")  # as in `findings.kind`
    explanation: str = Field(min_length=1)  # when it is reported
    hint: str = Field(min_length=1)  # how to repair it

    dimension: Literal["rendering", "interaction", "code_quality"] = "rendering"  # or interaction, or code_quality
    cost: float = Field(ge=0, le=1)  # the share of the dimension that one finding takes
    usable: float = Field(1, ge=0, le=1)  # the share of the total that an app with such a finding keeps
    usable_note: str | None = None  # why it keeps no more, if the explanation is too long for that

    # Chooses the repair: `fix_errors` for `code`, `fix_interaction` for `controls`, and in a game `fix_gameplay` for
    # `controls` and `motion`.
    breaks: tuple[Literal["code", "controls", "motion"], ...] = ("code",)
    hint_in_prompt: bool = True  # whether a repairer is given the explanation and the hint
    shows_moves: bool = False  # whether a repairer needs the moves that led to it
    # What a repair must fix and not remove: a `control`, `content`, or the `target` that the step was acting on.
    element_is: Literal["control", "content", "target"] | None = None

    may_follow_missing_script: bool = True  # then the app is not blamed, if it was evalray that lacked the script
    minor: bool = False  # the viewer shows it last, and as a warning
    rank: int = 1000  # its place in notes and tables; equal ranks go by name

    @property
    def order(self) -> tuple[int, str]:
        return self.rank, self.name

    def finding(
        self,
        step: int,
        detail: str,
        *,
        element: str | None = None,
        screenshot: str | None = None,
        file: str | None = None,
        line: int | None = None,
    ) -> Finding:
        """Without an element or a screenshot, it gets the step's."""
        return Finding(
            kind=self.name, step=step, detail=detail, element=element, screenshot=screenshot, file=file, line=line
        )


def kind_of(finding: Finding, kinds: Mapping[str, FindingKind]) -> FindingKind:
    if finding.kind not in kinds:
        raise ValueError(
            f"nothing defines the finding kind {finding.kind!r}: "
            "make a FindingKind for it, and list that in the `finding_kinds` of the activity that reports it"
        )
    return kinds[finding.kind]
