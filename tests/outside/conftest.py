"""Tests that need more than Rust: Chromium, Spark and DuckDB. `.ci/run` installs those and runs these."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
ROBOLOG = ROOT / "target/debug/robolog"


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def robolog():
    return ROBOLOG


@pytest.fixture
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def replay():
    """The report of a replay of the sample draft, without the list of files read."""

    def run(*arguments, draft=ROOT / "samples/new.txt"):
        files = ["--robots", draft, "--baseline", ROOT / "samples/live.txt"]
        report = json.loads(subprocess.check_output([ROBOLOG, "replay", *files, "--format", "json", *arguments]))
        del report["input"]["sources"]
        return report

    return run
