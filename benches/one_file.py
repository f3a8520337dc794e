"""Measures robolog.html in Chromium, opened from disk, on the logs of compare.py.

    cargo build --release --bins --examples && .ci/build-page
    target/python/bin/python benches/one_file.py speed    from the drop to the first answer, and from a keystroke
    target/python/bin/python benches/one_file.py limit    how many distinct URLs each job has memory for

`.ci/run` makes that Python, which has Playwright.
"""

import shutil
import statistics
import sys
import time

import keystroke
from compare import GENERATE, ROOT, WORK, make, measure, prepare
from playwright.sync_api import Browser, Page, sync_playwright

ROUNDS = 5
LIVE, DRAFT = ROOT / "samples/live.txt", ROOT / "samples/new.txt"
DECISION = "#verdict:not(.stale) h1"
DIAGNOSIS = "#diagnosis:not(.stale) h1"
OUT_OF_MEMORY = "#interruption:not([hidden]), #problem:not([hidden])"


def open_page(browser: Browser) -> Page:
    page = browser.new_page(offline=True)
    page.set_default_timeout(1_200_000)
    page.goto((ROOT / "target/robolog.html").as_uri())
    page.wait_for_selector("#welcome")
    return page


def drop(page: Page, logs: list[str], with_draft: bool, answer: str) -> float:
    """Adds files, and returns the seconds until the page shows an answer."""
    files = [*(WORK / name for name in logs), LIVE, *([DRAFT] if with_draft else [])]
    start = time.perf_counter()
    page.set_input_files("#inputs input[multiple]", files)
    page.wait_for_function("(answer) => document.querySelector(answer)", arg=answer)
    return time.perf_counter() - start


def speed(browser: Browser) -> None:
    copies = [f"copy-{number}.log.gz" for number in range(10)]
    for copy in copies:
        make(copy, "cat access.log.gz")
    cases = {
        "The decision on a draft": (["access.log.gz"], True, DECISION),
        "The diagnosis": (["access.log.gz"], False, DIAGNOSIS),
        "The decision, from the plain log": (["access.log"], True, DECISION),
        "The decision, from the gzipped log ten times": (copies, True, DECISION),
    }
    print("| From the drop to | Seconds | × `gzip -t` |\n|---|--:|--:|")
    for name, case in cases.items():
        rounds = []
        for _ in range(ROUNDS):
            unpacking, _ = measure("gzip -t access.log.gz")
            with open_page(browser) as page:
                seconds = drop(page, *case)
            rounds.append((seconds, seconds / unpacking))
        seconds, ratio = map(statistics.median, zip(*rounds))
        print(f"| {name} | {seconds:.2f} | {ratio:.2f} |")
    with open_page(browser) as page:
        drop(page, ["access.log.gz"], True, DECISION)
        keystroke.run(page)


def what_fits(page: Page, log: str) -> list[str]:
    """Returns the jobs that the page does before it runs out of memory. The snapshot has memory of its own."""
    done: list[str] = []
    drop(page, [log], True, f"{DECISION}, {OUT_OF_MEMORY}")
    for name, answer in {"decision": DECISION, "diagnosis": DIAGNOSIS}.items():
        page.wait_for_selector(f"{answer}, {OUT_OF_MEMORY}", state="attached")
        if page.query_selector(OUT_OF_MEMORY):
            return done
        done.append(name)
    for name in ["report.zip", "diagnosis.zip", "followup.zip", "snapshot.tsv.gz"]:
        page.dispatch_event(f"[data-download='{name}']", "click")
        page.wait_for_selector("#preparing", state="hidden")
        if page.query_selector(OUT_OF_MEMORY):
            return done
        done.append(name)
    return done


def limit(browser: Browser) -> None:
    print("| Million distinct URLs | What fits |\n|--:|---|")
    for millions in range(2, 31, 2):
        log = f"distinct-{millions}.log.gz"
        make(log, f"{GENERATE} {millions}000000 distinct | gzip -1")
        with open_page(browser) as page:
            done = what_fits(page, log)
        print(f"| {millions} | {', '.join(done) or 'nothing'} |", flush=True)
        if not done:
            return


def main() -> None:
    tables = {function.__name__: function for function in (speed, limit)}
    if len(sys.argv) != 2 or sys.argv[1] not in tables:
        sys.exit(__doc__)
    prepare()
    with sync_playwright() as tool:
        tables[sys.argv[1]](tool.chromium.launch(executable_path=shutil.which("chromium")))


if __name__ == "__main__":
    main()
