"""What a recipe of your own is written with. The built-in ones are the folders beside this file."""

from evalray.browser.journal import clipped
from evalray.browser.serving import HttpRequest, HttpResponse, LoopbackServer
from evalray.core.attempts import Attempt
from evalray.core.code import plugin_digest
from evalray.core.keys import content_key, digest
from evalray.core.outcomes import HarnessFault, Outcome, Unscorable, UsageError
from evalray.core.record import Record, well_formed, well_formed_json
from evalray.core.repairs import RepairRow, RoundRow
from evalray.core.resources import prompt, resource
from evalray.core.stages import Role, Stage
from evalray.core.tables import EvidenceDigest, FileDigest, Int32, TableRow
from evalray.formats import read_responses
from evalray.formats.checks import parse_checks
from evalray.formats.columns import InputRow
from evalray.formats.messages import at, did_you_mean
from evalray.formats.streams import open_text
from evalray.formats.tasks import TaskReader
from evalray.stages.commands import CommandContext, Job, RunSettings
from evalray.stages.context import SampleContext
from evalray.stages.recipe import Recipe
from evalray.stages.reward_scale import Graded, RewardScale
from evalray.stages.tries import is_new_try

__all__ = [
    "Attempt",
    "CommandContext",
    "EvidenceDigest",
    "FileDigest",
    "Graded",
    "HarnessFault",
    "HttpRequest",
    "HttpResponse",
    "InputRow",
    "Int32",
    "Job",
    "LoopbackServer",
    "Outcome",
    "Recipe",
    "Record",
    "RepairRow",
    "RewardScale",
    "Role",
    "RoundRow",
    "RunSettings",
    "SampleContext",
    "Stage",
    "TableRow",
    "TaskReader",
    "Unscorable",
    "UsageError",
    "at",
    "clipped",
    "content_key",
    "did_you_mean",
    "digest",
    "is_new_try",
    "open_text",
    "parse_checks",
    "plugin_digest",
    "prompt",
    "read_responses",
    "resource",
    "well_formed",
    "well_formed_json",
]
