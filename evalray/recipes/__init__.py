"""What a recipe is written with. The built-in ones are the folders beside this file. See docs/extending.md.

Every recipe
    Recipe                 the class to subclass. Write `__call__(sample, context)` for another way through the stages,
                           `tasks(location, columns, seed)` for tasks of another kind, or `reward_scale(has_judge=)`
    Stage, Record, Role    a part with settings, a frozen record, and the role of a model that a stage calls
    Stage.version          raise it for a change that no code shows, as in a service that the stage calls
    Stage.warm             `evalray assets` calls `warm(assets)`, if a stage has it, to fetch what it needs offline
    SampleContext          for one sample: `models`, where `models.subject` is the one under test;
                           `explore(app, task, activities)`; `add_row(row)`; `save_file(data)`; `evidence(digest)`;
                           and `cached(name, inputs, Kind, run)`, which gives the stored Record or else calls `run`
    Attempt, Outcome       a sample's result. `is_new_try` tells a new failure from one that a resumed run replays
    prompt, resource       files beside the code

Whose fault it is
    Unscorable             the answer's: the sample ends with that outcome
    HarnessFault           ours or a server's: the sample is retried, and never counts as 0
    UsageError             the user's: `at` adds the place to its message, and `did_you_mean` a suggestion

Tables
    TableRow               a row of the table that its `table` names. A field is a str, int, float, bool, Literal or
                           Enum, or a list of them. A later run may add or drop columns, but not change a type
    Int32, FileDigest, EvidenceDigest
                           field types. The store notices when the file or the screenshot of such a digest is lost
    Stage.tables           the TableRows that a stage adds
    Stage.views_sql        its views. Each `CREATE VIEW name AS` starts a line, and selects only from the store
    RepairRow, RoundRow    the rows that the viewer and the exports read as rounds of repair

Inputs
    TaskReader, InputRow   the class to subclass for other files or rows, and one row
    open_text, read_responses, parse_checks    read a text file, answers and checks as evalray does
    well_formed, well_formed_json, clipped     make text from outside fit to store, and shorten it
    content_key, digest, plugin_digest         digests of values, of bytes and of a class's code

Commands and rewards
    CommandContext         what a command is given. `job(overrides)` makes a Job, with RunSettings, `run()` and
                           `query(sql)`
    RewardScale, Graded    a scale for `evalray.rewards`, and what it returns
    LoopbackServer         serves a page to a person. It answers an HttpRequest with an HttpResponse
"""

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
