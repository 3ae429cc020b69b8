"""Readers of the tasks and the responses that users bring. docs/inputs.md describes the formats."""

from evalray.formats.response import Response
from evalray.formats.responses import read_responses
from evalray.formats.tasks import read_tasks

__all__ = ["Response", "read_responses", "read_tasks"]
