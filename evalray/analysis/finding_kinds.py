"""The finding kinds of a stored run. Its settings hold them, so they outlive the plug-in that defined them."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from evalray.core.findings import FindingKind

if TYPE_CHECKING:  # `evalray check` needs no store
    from evalray.storage.reader import Reader


def stored_kinds(settings: Mapping[str, Any]) -> dict[str, FindingKind]:
    """A run of an earlier release stored none. It gets the built-in kinds, which take a while to import."""
    if "finding_kinds" not in settings:
        from evalray.stages.explore.detectors import built_in_kinds

        return built_in_kinds()
    return {kind["name"]: FindingKind.model_validate(kind) for kind in settings["finding_kinds"]}


def kinds_shown(reader: "Reader") -> dict[str, FindingKind]:
    """Those of every run that the reader shows. A later run's definition wins."""
    query = "SELECT config FROM runs WHERE config IS NOT NULL AND (? OR run_id = ?) ORDER BY start_order"
    configs = reader.query(query, [bool(reader.across), reader.run_id])["config"].to_pylist()
    return {name: kind for config in configs for name, kind in stored_kinds(json.loads(config)).items()}
