"""What a generator or a repairer of your own is written with."""

from evalray.assets import Assets
from evalray.assets.asset import Missing
from evalray.assets.bundler import ESBUILD
from evalray.assets.specs import Spec
from evalray.core.samples import Answer, App, ModelCall, Sample
from evalray.models import Calls, Cause, ModelFault, PromptTooLong, Unanswered
from evalray.models.structured import read_object
from evalray.stages.extract import answer_text, find_app, is_under_reasoning, require_intact, source_files
from evalray.stages.extract.bolt import is_bolt
from evalray.stages.extract.fences import fence_for, fenced, fenced_blocks
from evalray.stages.extract.listing import mounts
from evalray.stages.extract.reasoning import without_reasoning
from evalray.stages.generate import Generator
from evalray.stages.repairer import Evaluate, Repairer

__all__ = [
    "ESBUILD",
    "Answer",
    "App",
    "Assets",
    "Calls",
    "Cause",
    "Evaluate",
    "Generator",
    "Missing",
    "ModelCall",
    "ModelFault",
    "PromptTooLong",
    "Repairer",
    "Sample",
    "Spec",
    "Unanswered",
    "answer_text",
    "fence_for",
    "fenced",
    "fenced_blocks",
    "find_app",
    "is_bolt",
    "is_under_reasoning",
    "mounts",
    "read_object",
    "require_intact",
    "source_files",
    "without_reasoning",
]
