"""The app responded, and did the wrong thing. The `Laws` activity reports it."""

from evalray.core.findings import FindingKind

WRONG_RESULT = FindingKind(
    name="wrong_result",
    explanation="The app breaks a law of its shape, as when Delete removes another row, or Pause does not stop a timer",
    hint="Follow the steps, and change the handler of the last one so that the expected result appears",
    dimension="interaction",
    cost=0.2,  # as a dead control, so that an app gains nothing by leaving a feature out
    breaks=("controls",),
    element_is="control",
    rank=58,
)
