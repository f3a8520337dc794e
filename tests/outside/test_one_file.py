"""robolog.html, opened from disk in Chromium. The tests that take `shop` or `open_empty` run on it too."""

import bz2
import functools
import gzip
import http.server
import io
import lzma
import random
import re
import shutil
import subprocess
import tarfile
import threading
import zipfile

import pytest
from playwright.sync_api import expect

from workbench import (
    ONE_FILE,
    add_files,
    assert_is_the_commands_report,
    decides,
    download,
    entry,
    log_line,
    role_of,
    show,
    type_at_end_of,
)

BOTH = ["--robots", "new.txt", "--baseline", "live.txt"]

# This script keeps each call that a worker refuses, with the reason.
NOTE_REFUSALS = """window.refusals = [];
window.Worker = class extends Worker {
  constructor(script) {
    super(script);
    this.addEventListener("message", ({ data }) => data.refusal && refusals.push([this.call, data.refusal]));
  }
  postMessage(order) {
    if (order.task) this.call = order.task === "ask" ? order.given[0] : order.task;
    super.postMessage(order);
  }
};"""
# This script answers each download as a worker does that has run out of memory.
CRASH_ON_DOWNLOADS = """window.Worker = class extends Worker {
  postMessage(order) {
    if (order.task !== "ask" || !order.given[0].startsWith("download/")) super.postMessage(order);
    else this.dispatchEvent(new MessageEvent("message", { data: { crash: {} } }));
  }
};"""
# This script makes the workers those of a browser that cannot suspend WebAssembly.
WITHOUT_SUSPENDING = """window.Blob = class extends Blob {
  constructor(parts, options) {
    const first = "delete WebAssembly.Suspending; delete WebAssembly.promising;";
    super(options?.type === "text/javascript" ? [first, ...parts] : parts, options);
  }
};"""
# This script tries each way to a server, and returns when the browser has dealt with all of them.
REACH_OUT = """async (address) => {
  const ended = (target) => new Promise((resolve) => { target.onload = target.onerror = target.onmessage = resolve; });
  const inWorker = `fetch("${address}worker").finally(() => postMessage(null))`;
  navigator.sendBeacon(`${address}beacon`);
  await Promise.allSettled([
    fetch(`${address}fetch`),
    ended(Object.assign(new Image(), { src: `${address}image` })),
    ended(document.body.appendChild(Object.assign(document.createElement("script"), { src: `${address}script` }))),
    ended(new Worker(URL.createObjectURL(new Blob([inWorker])))),
    (async () => ended(new WebSocket(`${address.replace("http", "ws")}socket`)))(),
  ]);
}"""


@pytest.fixture
def folder(root, tmp_path):
    """A folder with the sample shop's files, in which the command knows them by the same names as the page."""
    for name in ["access.log.gz", "deploy.log.gz", "live.txt", "new.txt"]:
        shutil.copy(root / "samples" / name, tmp_path)
    return tmp_path


@pytest.fixture
def large_log(folder, robolog):
    """A log with more URLs than any sample takes."""
    with open(folder / "large.log", "w") as log:
        subprocess.run([robolog.parent / "examples/generate", "200000", "distinct"], stdout=log, check=True)
    return folder / "large.log"


def open_with(open_file, folder, *names, **context):
    page = open_file(**context)
    add_files(page, *(folder / name for name in [*names, "live.txt", "new.txt"]))
    expect(page.locator("#verdict:not(.stale) h1")).to_be_visible()
    return page


def zipped(name, content, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


def tarred(name, content):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def test_each_download_is_what_the_command_writes(open_file, folder, robolog):
    page = open_with(open_file, folder, "deploy.log.gz")
    same = functools.partial(assert_is_the_commands_report, folder=folder)
    same(download(page, "report.zip").path(), [robolog, "replay", "deploy.log.gz", *BOTH])
    same(download(page, "diagnosis.zip").path(), [robolog, "suggest", "deploy.log.gz", "--baseline", "live.txt"])
    same(download(page, "followup.zip").path(), [robolog, "followup", "deploy.log.gz"])
    show(page, "followup")
    page.get_by_label("The deploy of my draft").check()
    same(download(page, "followup.zip").path(), [robolog, "followup", "deploy.log.gz", *BOTH])

    subprocess.run([robolog, "snapshot", "deploy.log.gz", "--output", "own.tsv.gz"], cwd=folder, check=True)
    snapshot = download(page, "snapshot.tsv.gz").path()
    assert gzip.decompress(snapshot.read_bytes()) == gzip.decompress((folder / "own.tsv.gz").read_bytes())
    assert download(page, "robots.txt").path().read_bytes() == (folder / "new.txt").read_bytes()


def test_a_log_that_is_sampled_gives_the_commands_diagnosis(open_file, folder, large_log, robolog):
    page = open_with(open_file, folder, large_log.name)
    command = [robolog, "suggest", large_log.name, "--baseline", "live.txt"]
    assert_is_the_commands_report(download(page, "diagnosis.zip").path(), command, folder)


def test_every_packing_and_kind_of_input_gives_the_commands_report(open_file, folder, robolog, root):
    log = gzip.decompress((folder / "access.log.gz").read_bytes())
    # The command moves a zip of this size to a temporary file, if it lies within another archive.
    large_zip = zipped("a.log", log * 4, zipfile.ZIP_STORED)
    assert len(large_zip) > 8 << 20
    files = {
        "a.bz2": bz2.compress(log),
        "b.xz": lzma.compress(log, preset=1),
        "c.zst": subprocess.run(["zstd", "--long=27"], input=log, capture_output=True, check=True).stdout,
        "d.zip": large_zip,
        "e.tar.gz": tarred("logs.zip", large_zip),
        "f.zip": zipped("a.log", log.decode().encode("utf-16"), zipfile.ZIP_BZIP2),
    }
    for path in [*(root / "samples/exports").iterdir(), *(root / "tests/fixtures").glob("version-*.tsv.gz")]:
        files[path.name] = path.read_bytes()
    files["pages.xlsx"] = (root / "tests/fixtures/pages.xlsx").read_bytes()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    page = open_with(open_file, folder, *files)
    command = [robolog, "replay", *sorted(files), *BOTH]
    assert_is_the_commands_report(download(page, "report.zip").path(), command, folder)


def test_it_works_on_a_static_host_and_can_reach_no_server(browser, tmp_path):
    requested = []

    class Host(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requested.append(self.path)

    shutil.copy(ONE_FILE, tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Host, directory=tmp_path)) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{host.server_port}/"
        for place in [ONE_FILE.as_uri(), f"{address}robolog.html"]:
            page = browser.new_page()
            page.goto(place)
            expect(page.get_by_text("Nothing leaves this computer")).to_be_visible()
            expect(page.get_by_role("button", name="Fetch")).to_be_hidden()
            page.evaluate(REACH_OUT, address)
            page.click("[data-sample=start]")
            expect(page.locator("#diagnosis h1")).to_contain_text("47% of the crawl")
        host.shutdown()
    assert requested == ["/robolog.html"]


def test_a_reload_keeps_the_draft_and_the_live_file_and_asks_for_the_log(open_file, folder):
    page = open_with(open_file, folder, "access.log.gz")
    page.on("dialog", lambda dialog: dialog.accept())
    type_at_end_of(page, 7, "earch")
    page.fill("#test", "/search")
    draft = page.input_value("#draft")
    page.reload()
    expect(page.locator("#notices")).to_contain_text("A reload keeps no logs")
    expect(entry(page, "access.log.gz")).to_contain_text("add it again")
    expect(page.locator("#draft")).to_have_value(draft)
    expect(role_of(page, "live.txt")).to_have_text("Live")
    expect(page.locator("#tested .badge")).to_have_text("blocked")
    expect(page.locator("#verdict")).to_be_hidden()
    add_files(page, folder / "access.log.gz")
    decides(page, "Check before shipping")
    expect(page.locator("#notices")).to_be_empty()


def test_a_reload_keeps_the_sample_whole(open_file):
    page = open_file()
    page.click("[data-sample=start]")
    page.click("[data-sample=drafted]")
    decides(page, "Do not ship")
    type_at_end_of(page, 7, "earch")
    page.reload()
    decides(page, "Check before shipping")


def test_it_works_where_the_browser_keeps_nothing_and_cannot_suspend_a_call(open_file, folder):
    forbid = "Object.defineProperty(window, 'sessionStorage', { get() { throw new DOMException('No'); } });"
    page = open_with(open_file, folder, "access.log.gz", first_script=forbid + WITHOUT_SUSPENDING)
    assert page.workers[0].evaluate("() => WebAssembly.Suspending") is None
    type_at_end_of(page, 7, "earch")
    decides(page, "Check before shipping")


def test_stopping_a_download_ends_the_work_on_it(open_file, folder, large_log):
    page = open_with(open_file, folder, large_log.name, first_script=NOTE_REFUSALS)
    expect(page.locator("#diagnosis:not(.stale) h1")).to_be_attached()
    page.evaluate("""async () => {
      document.querySelector("[data-download='diagnosis.zip']").click();
      await new Promise((resolve) => setTimeout(resolve));
      document.querySelector("#preparing button").click();
    }""")
    expect(page.locator("#preparing")).to_be_hidden()
    # While the files arrive, the page may also cancel a question that they have outdated.
    of_downloads = [refusal for refusal in page.evaluate("refusals") if refusal[0].startswith("download/")]
    assert of_downloads == [["download/diagnosis.zip", "The work was cancelled."]]
    expect(page.locator("#problem")).to_be_hidden()
    type_at_end_of(page, 7, "earch")
    decides(page, "Check before shipping")


def test_a_log_that_has_changed_since_it_was_added_is_never_read_as_if_it_had_not(open_file, folder):
    (folder / "today.log").write_text(log_line("/a") * 100)
    page = open_with(open_file, folder, "today.log")
    (folder / "today.log").write_text(log_line("/b") * 200)
    (folder / "live.txt").unlink()
    page.click("#show-options")
    page.get_by_label("Only this host").fill("shop.example")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#notices")).to_contain_text("today.log: the file has changed or moved since it was added")
    expect(page.locator("#verdict")).to_be_hidden()
    add_files(page, folder / "today.log")
    expect(entry(page, "today.log")).to_contain_text("200 lines")
    expect(page.locator("#notices")).not_to_contain_text("has changed")


def test_a_changed_log_among_others_in_a_folder_gives_no_all_clear(open_file, folder):
    (folder / "logs").mkdir()
    shutil.copy(folder / "access.log.gz", folder / "logs")
    today = folder / "logs/today.gz"
    today.write_bytes(gzip.compress(log_line("/a").encode()))
    (folder / "new.txt").write_text((folder / "live.txt").read_text() + "\nUser-agent: *\nDisallow: /print/\n")
    page = open_file()
    page.set_input_files("#inputs input[webkitdirectory]", folder / "logs")
    add_files(page, folder / "live.txt", folder / "new.txt")
    decides(page, "No harm found")
    today.write_bytes(gzip.compress(log_line("/print/a").encode() * 9))
    page.click("#show-options")
    page.get_by_label("Only this host").fill("shop.example")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#verdict")).to_contain_text("today.gz: the file has changed or moved since it was added")
    decides(page, "Check before shipping")


def test_a_download_is_never_made_from_other_files_than_it_was_asked_for(open_file, folder, large_log):
    page = open_with(open_file, folder, large_log.name)
    is_grey = page.evaluate("""async () => {
      document.querySelector("[data-download='report.zip']").click();
      document.querySelector("[data-role=draft][aria-pressed=false]").click();
      await Promise.resolve().then().then().then();
      return document.getElementById("bench").matches(".stale");
    }""")
    assert is_grey
    expect(page.locator("#problem")).to_contain_text("changed while the download was being prepared")
    expect(role_of(page, "live.txt")).to_have_text("Draft")


def test_the_figures_come_back_after_a_download_has_run_out_of_memory(open_file, folder):
    page = open_with(open_file, folder, "access.log.gz", first_script=CRASH_ON_DOWNLOADS)
    page.dispatch_event("[data-download='report.zip']", "click")
    expect(page.locator("#problem")).to_contain_text("command-line tool")
    type_at_end_of(page, 7, "earch")
    decides(page, "Check before shipping")


def long_distinct_urls():
    numbers = random.Random(1)
    for _ in range(1_500):
        yield "".join(log_line(f"/{numbers.getrandbits(64)}/{'a' * 4_000}") for _ in range(250)).encode()


def large_zip_in_a_gzip():
    yield b"PK\x03\x04"
    yield from [bytes(1 << 20)] * 1_500


@pytest.mark.parametrize("content", [long_distinct_urls, large_zip_in_a_gzip])
def test_past_its_memory_it_names_the_command_and_goes_on_working(open_file, folder, content):
    with gzip.open(folder / "huge.gz", "wb", compresslevel=1) as huge:
        huge.writelines(content())
    page = open_file()
    add_files(page, *(folder / name for name in ["huge.gz", "live.txt", "new.txt"]))
    message = re.compile("more memory than a browser gives.*command-line tool.*robolog ui")
    expect(page.locator("#interruption")).to_contain_text(message, timeout=120_000)
    expect(page.locator("#verdict")).to_be_hidden()
    expect(page.locator("#draft")).to_have_value((folder / "new.txt").read_text())
    entry(page, "huge.gz").get_by_label("Remove huge.gz").click()
    add_files(page, folder / "access.log.gz")
    decides(page, "Do not ship")


def test_a_file_that_was_cut_short_on_its_way_says_so(browser, tmp_path):
    (tmp_path / "robolog.html").write_bytes(ONE_FILE.read_bytes()[:2_000_000])
    page = browser.new_page()
    page.goto((tmp_path / "robolog.html").as_uri())
    expect(page.locator("#problem")).to_contain_text("this file is damaged")
