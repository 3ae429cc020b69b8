"""The finding kinds of a stored run. Its settings hold them, so they outlive the plug-in that defined them."""

from collections.abc import Mapping
from typing import Any

from evalray.core.findings import FindingKind


def stored_kinds(settings: Mapping[str, Any]) -> dict[str, FindingKind]:
    """A run of an earlier release stored none. It gets the built-in kinds, which take a while to import."""
    if "finding_kinds" not in settings:
        from evalray.stages.explore.detectors import built_in_kinds

        return built_in_kinds()
    return {kind["name"]: FindingKind.model_validate(kind) for kind in settings["finding_kinds"]}
