"""The installed Playwright says where it would put a browser. Nothing is downloaded."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.async_api import Error, async_playwright

from evalray.browser.executable import find_executable


async def test_the_shell_that_playwright_downloads_is_found(tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    install = [sys.executable, "-m", "playwright", "install", "--dry-run", "--only-shell", "chromium"]
    plan = subprocess.check_output(install, text=True)
    async with async_playwright() as playwright:
        with pytest.raises(Error, match="doesn't exist at") as missing:
            await playwright.chromium.launch()
    shell = Path(re.search(r"doesn't exist at (.+)", missing.value.message)[1])
    assert str(shell.parents[1]) in plan

    shell.parent.mkdir(parents=True)
    shell.write_text("#!/bin/sh\necho Chromium 1.2.3.4\n")
    shell.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    found = find_executable(None)
    assert (found.path, found.identity) == (str(shell), "1.2.3.4 headless shell")
