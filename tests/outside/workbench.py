"""What the tests of the workbench do with its page."""

import subprocess
import zipfile
from pathlib import Path

from playwright.sync_api import expect

expect.set_options(timeout=30_000)

ONE_FILE = Path(__file__).resolve().parents[2] / "target/robolog.html"
UNCHANGED = "There is no change to judge yet"

DROP = """([selector, files]) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  document.querySelector(selector).dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""

# This script returns how far the last number of the editor, and the end of its text, lie from the last line's figures.
MISALIGNMENT = """() => {
  const [draft, numbers] = ["draft", "numbers"].map((id) => document.getElementById(id));
  const figures = document.getElementById("beside").lastElementChild.getBoundingClientRect();
  draft.style.height = "0";
  const textHeight = draft.scrollHeight;
  draft.style.height = "";
  return [numbers.getBoundingClientRect().bottom - figures.bottom, textHeight - numbers.offsetHeight];
}"""
WRAPPING_LINES = [
    "# " + "a long remark, " * 12,
    "Disallow: /" + "上位のページ" * 15,
    "Disallow:\t/" + "x-" * 70 + "   ",
]


def drop(page, files, on="main"):
    page.evaluate(DROP, [on, list(files.items())])


def add_files(page, *paths):
    page.set_input_files("#inputs input[multiple]", paths)


def show(page, view):
    page.click(f"#views a[href='#{view}']")


def decides(page, decision):
    expect(page.locator("#verdict:not(.stale) h1")).to_have_text(decision)


def beside(page, line):
    return page.locator(f"#beside:not(.stale) [data-line='{line}'] b")


def entry(page, name):
    return page.locator("#entries li", has_text=name)


def role_of(page, name):
    return entry(page, name).locator("[aria-pressed=true]")


def type_at_end_of(page, line, text):
    page.locator("#draft").evaluate(
        """(area, line) => {
          const end = area.value.split("\\n").slice(0, line).join("\\n").length;
          area.focus();
          area.setSelectionRange(end, end);
        }""",
        line,
    )
    page.keyboard.type(text)


def download(page, name):
    page.click("#downloads summary")
    with page.expect_download() as event:
        page.click(f"[data-download='{name}']")
    return event.value


def assert_is_the_commands_report(archive, command, folder):
    """Checks that a downloaded zip has each file that a command writes with `--out`, byte for byte."""
    out = folder / f"out-{len(list(folder.iterdir()))}"
    subprocess.run([*command, "--out", out], cwd=folder, check=True, capture_output=True)
    written = sorted(out.iterdir())
    assert len(written) > 2
    with zipfile.ZipFile(archive) as downloaded:
        for file in written:
            lines = downloaded.read(file.name).splitlines(keepends=True)
            assert lines == file.read_bytes().splitlines(keepends=True), file


def log_line(url, agent="Googlebot/2.1", referrer="-", host="", day=2):
    request = f'192.0.2.1 - - [{day:02}/Mar/2026:10:00:00 +0000] "GET {url} HTTP/1.1" 200 1 "{referrer}" "{agent}"\n'
    return f"{host}:443 {request}" if host else request
