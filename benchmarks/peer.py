"""Starts the command line of an HTMLCure checkout on our browser: peer.py BROWSER fast|checks ARGUMENTS.

Run with an interpreter that has HTMLCure's requirements, and the checkout on PYTHONPATH.
"""

import runpy
import sys
from functools import partialmethod
from importlib import import_module
from typing import Any

browser, mode, *sys.argv[1:] = sys.argv[1:]
peer: Any = import_module("htmleval")
launcher: Any = import_module("playwright.async_api").BrowserType
launcher.launch = partialmethod(launcher.launch, executable_path=browser)

if mode == "checks":  # its check runner alone: the probes are switched off
    probes: Any = import_module("htmleval.phases.render_test.renderer").RenderTestPhase
    probes.gate = lambda self, context: False

runpy.run_module(peer.__name__, run_name="__main__")
