"""The model-free explorer."""

from evalray.stages.explore.probes.activity import Probes

__all__ = ["Probes"]
