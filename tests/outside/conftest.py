"""Tests that need more than Rust: Chromium, Spark and DuckDB. `.ci/run` installs those and runs these."""

import json
import shutil
import subprocess
import warnings
from pathlib import Path

import pytest
from playwright.sync_api import Error, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
ROBOLOG = ROOT / "target/debug/robolog"


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def robolog():
    return ROBOLOG


@pytest.fixture(scope="session")
def chromium():
    """All tests share one Chromium. It can crash while it starts, before it has any page, so it gets a second try."""
    path = shutil.which("chromium")
    assert path, "chromium is not on PATH"
    with sync_playwright() as playwright:
        try:
            started = playwright.chromium.launch(executable_path=path)
        except Error as error:
            warnings.warn(f"Chromium did not start at the first try: {error}", stacklevel=1)
            started = playwright.chromium.launch(executable_path=path)
        yield started


@pytest.fixture
def browser(chromium):
    """A test's pages, cookies and storage end with the test."""
    yield chromium
    for context in chromium.contexts:
        context.close()


@pytest.fixture
def replay():
    """The report of a replay of the sample draft, without the list of files read."""

    def run(*arguments, draft=ROOT / "samples/new.txt"):
        files = ["--robots", draft, "--baseline", ROOT / "samples/live.txt"]
        report = json.loads(subprocess.check_output([ROBOLOG, "replay", *files, "--format", "json", *arguments]))
        del report["input"]["sources"]
        return report

    return run
