"""Times the workbench in Chromium, from a keystroke to the frame that shows its figures, on the log of compare.py.

    cargo build --release --bins --examples
    target/python/bin/python benches/keystroke.py [DRAFT [LIVE]]

`.ci/run` makes that Python, which has Playwright. The files default to those of the sample shop.
"""

import shlex
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from compare import ROBOLOG, ROOT, WORK, measure, prepare
from playwright.sync_api import Page, sync_playwright

ROUNDS = 20
# The first rule concerns a small part of the shop. The second blocks its products, which are a quarter of all URLs.
RULES = ["Disallow: /guides/t", "Disallow: /t"]

# The figures are new when they lose the class that dims them. The next frame shows them, and a timer runs after it.
STOPWATCH = """() => {
  const verdict = document.getElementById("verdict");
  let pressed = 0;
  addEventListener("keydown", (event) => { pressed = event.timeStamp; window.elapsed = null; }, true);
  new MutationObserver(() => {
    if (verdict.classList.contains("stale")) return;
    requestAnimationFrame(() => setTimeout(() => { window.elapsed = performance.now() - pressed; }));
  }).observe(verdict, { attributeFilter: ["class"] });
}"""


def settle(page: Page) -> None:
    page.wait_for_selector("#beside:not(.stale) b", timeout=120_000)
    page.wait_for_function("() => ![...document.querySelectorAll('.stale')].some((part) => part.offsetParent)")


def seconds_after(page: Page, keys: list[str]) -> float:
    for key in keys[:-1]:
        page.keyboard.press(key)
        page.wait_for_timeout(120)
    page.keyboard.press(keys[-1])
    return float(page.wait_for_function("() => window.elapsed", polling=100).json_value()) / 1000


def at_rest(page: Page, turn: int) -> float:
    settle(page)
    return seconds_after(page, ["Backspace" if turn % 2 else "e"])


def in_a_word(page: Page, turn: int) -> float:
    settle(page)
    return seconds_after(page, ["Backspace"] * 5 if turn % 2 else list("earch"))


def during_suggestions(page: Page, turn: int) -> float:
    page.evaluate("location.hash = '#change'")
    page.wait_for_timeout(300 + 20 * turn)
    return seconds_after(page, ["Backspace" if turn % 2 else "e"])


CASES: dict[str, Callable[[Page, int], float]] = {
    "One key": at_rest,
    "The last of five keys, 0.12 s apart": in_a_word,
    "One key, while suggestions are being worked out": during_suggestions,
}


def run(page: Page) -> None:
    page.click("#views a[href='#safe']")
    settle(page)
    page.evaluate(STOPWATCH)
    page.click("#draft")
    page.keyboard.press("Control+End")
    page.keyboard.type("\nUser-agent: *")
    print("| Rule | Typed | Median seconds | Slowest | × `gzip -t` |\n|---|---|--:|--:|--:|")
    for rule in RULES:
        page.keyboard.type(f"\n{rule}")
        for name, case in CASES.items():
            settle(page)
            unpacking, _ = measure("gzip -t access.log.gz")
            times = [case(page, turn) for turn in range(ROUNDS)]
            median = statistics.median(times)
            print(f"| `{rule}` | {name} | {median:.2f} | {max(times):.2f} | {median / unpacking:.2f} |")
        page.click("#views a[href='#safe']")
        page.click("#draft")
        page.keyboard.press("Control+End")


def main() -> None:
    prepare()
    given = [Path(name).resolve() for name in sys.argv[1:]]
    draft, live = (given + given)[:2] if given else (ROOT / "samples/new.txt", ROOT / "samples/live.txt")
    files = ["access.log.gz", "--robots", str(draft), "--baseline", str(live)]
    command = [*shlex.split(ROBOLOG), "ui", *files, "--no-open"]
    with subprocess.Popen(command, cwd=WORK, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as tool:
        try:
            assert server.stdout
            page = tool.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(server.stdout.readline().strip())
            run(page)
        finally:
            server.kill()


if __name__ == "__main__":
    main()
