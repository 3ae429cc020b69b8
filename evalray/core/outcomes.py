"""How a sample can end, and the exceptions that say whose fault it was."""

from enum import StrEnum


class Outcome(StrEnum):
    SCORED = "scored"
    NO_APP = "no_app"
    BUILD_FAILED = "build_failed"
    APP_HUNG = "app_hung"
    APP_CRASHED = "app_crashed"
    UNSUPPORTED = "unsupported"
    HARNESS_FAULT = "harness_fault"
    PENDING = "pending"

    @property
    def blames_app(self) -> bool:
        """Whether the score is 0. Every other outcome but `scored` has no score."""
        return self in (Outcome.NO_APP, Outcome.BUILD_FAILED, Outcome.APP_HUNG, Outcome.APP_CRASHED)

    @property
    def final(self) -> bool:
        """Whether a resumed run leaves the sample alone."""
        return self not in (Outcome.HARNESS_FAULT, Outcome.PENDING)


class UsageError(Exception):
    """The user's input or set-up is wrong. The message names the place, the cause and the remedy."""


class HarnessFault(Exception):
    """We, a model server or the registry failed. This never becomes the model's zero."""


class Unscorable(Exception):
    """The sample ends here, for good, with an outcome other than `scored`."""

    def __init__(self, outcome: Outcome, reason: str) -> None:
        super().__init__(outcome, reason)
        self.outcome = outcome
        self.reason = reason

    def __str__(self) -> str:
        return self.reason
