"""Starts the command line of an HTMLCure checkout on our browser: peer.py BROWSER CDN_PORT fast|checks ARGUMENTS.

Run with an interpreter that has HTMLCure's requirements, and the checkout on PYTHONPATH.
"""

import runpy
import sys
from importlib import import_module
from typing import Any

browser, cdn_port, mode, *sys.argv[1:] = sys.argv[1:]
peer: Any = import_module("htmleval")
launcher: Any = import_module("playwright.async_api").BrowserType
launch = launcher.launch


def launch_ours(self: object, *, args: list[str], **options: object) -> object:
    """Libraries come from local_cdn.py. Playwright's own routing would slow the peer, since it turns the cache off."""
    to_our_cdn = [f"--host-resolver-rules=MAP *:443 127.0.0.1:{cdn_port}", "--ignore-certificate-errors"]
    return launch(self, executable_path=browser, args=[*args, *to_our_cdn], **options)


launcher.launch = launch_ours

if mode == "checks":  # its check runner alone: the probes are switched off
    probes: Any = import_module("htmleval.phases.render_test.renderer").RenderTestPhase
    probes.gate = lambda self, context: False

runpy.run_module(peer.__name__, run_name="__main__")
