"""What a generator or a repairer is written with. docs/extending.md has an example.

Asking for an app
    Generator              the class to subclass. Write `messages(task)` for another request, or
                           `__call__(task, context)`, which returns an Answer
    Repairer               the class to subclass for a second try. `__call__(task, first, evaluate, context)` scores
                           each new answer with Evaluate, and returns the Attempt that counts
    Sample, App            a model's turn at a task, and the files that are served
    ModelCall, Calls       a model's reply, and those of a stage by request
    ModelFault             a call that failed, with its Cause. PromptTooLong and Unanswered are two kinds

Reading an answer
    find_app               the app in it. `source_files` gives its files, and `answer_text` writes files as an answer
    without_reasoning      its text without <think> blocks. `is_under_reasoning`: the server filed all of it there
    require_intact         raises HarnessFault if the server garbled it
    is_bolt, mounts        whether a text is in bolt's markup, and whether a script mounts a component
    read_object            the JSON object in a reply
    fenced_blocks          its code blocks. `fenced` writes one, and `fence_for` gives a fence for several texts

Compiling it yourself
    Assets                 the cache of npm packages. It is asked for a Spec and may raise Missing
    ESBUILD                the version of the bundler that it supplies
"""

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
