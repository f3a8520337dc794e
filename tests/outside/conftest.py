"""Tests that need more than Rust: Chromium, Firefox, Spark and DuckDB. `.ci/run` installs those and runs these."""

import json
import os
import shutil
import subprocess
import warnings
from pathlib import Path

import pytest
from playwright.sync_api import Error, sync_playwright

from workbench import ONE_FILE, add_files, decides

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


@pytest.fixture
def start_workbench(tmp_path):
    """Starts `robolog ui`, and returns its process and its address."""
    servers = []

    def start(*arguments):
        command = [ROBOLOG, "ui", *arguments, "--no-open"]
        environment = os.environ | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        servers.append(subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True))
        return servers[-1], servers[-1].stdout.readline().strip()

    yield start
    for server in servers:
        server.kill()
        server.wait()


@pytest.fixture
def open_address(browser):
    """Opens an address in Chromium. At the end, no page has had a script's error or asked for another address."""
    problems = []

    def start(address, first_script="", **context):
        page = browser.new_context(**context).new_page()
        page.on("pageerror", problems.append)
        page.on("crash", problems.append)
        page.on("console", lambda message: "Security Policy" in message.text and problems.append(message.text))
        page.on("request", lambda request: request.url.startswith((address, "blob:")) or problems.append(request.url))
        page.add_init_script(first_script)
        page.goto(address)
        return page

    yield start
    assert problems == []


@pytest.fixture
def open_page(open_address, start_workbench):
    """Opens the page of a new `robolog ui`."""

    def start(*arguments, **context):
        server, address = start_workbench(*arguments)
        page = open_address(address, **context)
        page.server = server
        return page

    return start


@pytest.fixture
def open_file(open_address):
    """Opens robolog.html from disk, with the network off."""
    return lambda **context: open_address(ONE_FILE.as_uri(), offline=True, **context)


@pytest.fixture(params=["open_page", "open_file"], ids=["server", "file"])
def open_empty(request):
    """Opens the workbench with no files. A test that takes this runs once for each transport."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def shop(open_empty):
    """The workbench with the sample shop's files, once for each transport."""
    page = open_empty()
    add_files(page, *(ROOT / "samples" / name for name in ["access.log.gz", "live.txt", "new.txt"]))
    decides(page, "Do not ship")
    return page


@pytest.fixture
def served_shop(open_page, tmp_path):
    """`robolog ui` with the sample shop's files, and a draft that may be saved."""
    (tmp_path / "new.txt").write_text((ROOT / "samples/new.txt").read_text())
    page = open_page(ROOT / "samples/access.log.gz", "--robots", "new.txt", "--baseline", ROOT / "samples/live.txt")
    decides(page, "Do not ship")
    return page
