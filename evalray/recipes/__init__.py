"""What a recipe of your own is written with. The built-in ones are the folders beside this file."""

from evalray.browser.journal import clipped
from evalray.browser.serving import HttpRequest, HttpResponse, LoopbackServer
from evalray.core.attempts import Attempt
from evalray.core.code import plugin_digest
from evalray.core.keys import content_key
from evalray.core.outcomes import HarnessFault, Outcome, Unscorable, UsageError
from evalray.core.record import Record, well_formed, well_formed_json
from evalray.core.resources import prompt, resource
from evalray.core.stages import Role, Stage
from evalray.core.tables import EvidenceDigest, FileDigest, Int32, TableRow
from evalray.formats import read_responses
from evalray.formats.checks import parse_checks
from evalray.formats.messages import at, did_you_mean
from evalray.stages.commands import CommandContext, Job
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
    "Int32",
    "Job",
    "LoopbackServer",
    "Outcome",
    "Recipe",
    "Record",
    "RewardScale",
    "Role",
    "SampleContext",
    "Stage",
    "TableRow",
    "Unscorable",
    "UsageError",
    "at",
    "clipped",
    "content_key",
    "did_you_mean",
    "is_new_try",
    "parse_checks",
    "plugin_digest",
    "prompt",
    "read_responses",
    "resource",
    "well_formed",
    "well_formed_json",
]
