"""Times whole commands on one generated log, each as a ratio to `gzip -t` in the same round.

    cargo build --release --bins --examples
    python3 benches/compare.py speed      robolog's own modes, and a snapshot
    python3 benches/compare.py formats    the rate for each kind of compression, and for several formats
    python3 benches/compare.py rivals     beside other tools; one that is not installed is left out
    python3 benches/compare.py scale      ten times the lines, and 30 million distinct URLs

It needs GNU time. The logs are kept in target/compare; `formats` and `scale` each take 3 GB there.
"""

import importlib.util
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target" / "compare"
ROBOLOG = shlex.quote(str(ROOT / "target/release/robolog"))
GENERATE = shlex.quote(str(ROOT / "target/release/examples/generate"))
DRAFT, LIVE = (shlex.quote(str(ROOT / "samples" / name)) for name in ("new.txt", "live.txt"))
REPLAY = f"{ROBOLOG} replay --robots {DRAFT} --baseline {LIVE}"
SUGGEST = f"{ROBOLOG} suggest --baseline {LIVE}"
FOLLOWUP = f"{ROBOLOG} followup --robots {DRAFT} --baseline {LIVE} --shipped 2026-03-09"
SNAPSHOT = f"{ROBOLOG} snapshot --output /dev/null"
PYTHON = shlex.quote(sys.executable)

DUCKDB = """
import duckdb
duckdb.sql('''SELECT count(*) FROM read_csv('access.log.gz', delim=chr(1), quote='', columns={'line': 'TEXT'},
    header=false, auto_detect=false) WHERE regexp_matches(line, '"GET /s.*Googlebot/')''').fetchall()
"""
ADVERTOOLS = """
import pathlib, sys, advertools, pandas, protego
pathlib.Path("log.parquet").unlink(missing_ok=True)
advertools.logs_to_df("access.log", "log.parquet", "errors.txt", "combined")
log = pandas.read_parquet("log.parquet", columns=["request", "user_agent"])
robots = protego.Protego.parse(pathlib.Path(sys.argv[1]).read_text())
urls = log[log.user_agent.str.contains("Googlebot/")].request.value_counts()
print(sum(count for url, count in urls.items() if not robots.can_fetch(url, "Googlebot")))
"""


def make(name: str, command: str) -> None:
    if not (WORK / name).exists():
        subprocess.run(f"{command} > part && mv part {name}", shell=True, check=True, cwd=WORK)


def measure(command: str) -> tuple[float, float]:
    """Seconds, and peak memory in MiB."""
    start = time.perf_counter()
    timed = ["/usr/bin/time", "-f", "%M", *shlex.split(command)]
    done = subprocess.run(timed, cwd=WORK, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True)
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024


def table(commands: dict[str, str], rounds: int) -> None:
    commands = {"gzip -t": "gzip -t access.log.gz", **commands}
    runs = [[measure(command) for command in commands.values()] for _ in range(rounds)]
    print("| Command | Seconds | × `gzip -t` | MiB |\n|---|--:|--:|--:|")
    for index, name in enumerate(commands):
        seconds = statistics.median(run[index][0] for run in runs)
        ratio = statistics.median(run[index][0] / run[0][0] for run in runs)
        print(f"| {name} | {seconds:.2f} | {ratio:.2f} | {max(run[index][1] for run in runs):.0f} |")


def speed() -> None:
    commands = {
        "replay, gzipped": f"{REPLAY} access.log.gz",
        "replay, plain": f"{REPLAY} access.log",
        "replay, gzipped, --out": f"{REPLAY} access.log.gz --out report",
        "replay, gzipped, --verdicts": f"{REPLAY} access.log.gz --verdicts verdicts.csv",
        "suggest, gzipped": f"{SUGGEST} access.log.gz",
        "followup, gzipped": f"{FOLLOWUP} access.log.gz",
        "the weekly check, gzipped": f"{ROBOLOG} followup access.log.gz",
        "snapshot": f"{ROBOLOG} snapshot access.log.gz --output traffic.tsv.gz",
        "replay of the snapshot": f"{REPLAY} traffic.tsv.gz",
    }
    table(commands, 5)
    for name in ("access.log", "access.log.gz", "traffic.tsv.gz"):
        print(f"{name}: {(WORK / name).stat().st_size / 1e6:.1f} MB")


def formats() -> None:
    packers = {"gzip": "gzip -6", "zstd": "zstd -3", "xz": "xz -1", "bzip2": "bzip2"}
    cases = [("combined", packer) for packer in packers]
    cases += [(name, "gzip") for name in ("cloudflare", "cloudfront", "vercel", "log-table", "urls")]
    print("| Format | Compression | Unpacked MB a second | × the first |\n|---|---|--:|--:|")
    for name, packer in cases:
        make(name, f"{GENERATE} 1000000 {name}")
        make(f"{name}.{packer}", f"{packers[packer]} < {name}")
    runs = [[measure(f"{REPLAY} {name}.{packer}")[0] for name, packer in cases] for _ in range(3)]
    seconds = map(statistics.median, zip(*runs, strict=True))
    rates = [(WORK / name).stat().st_size / 1e6 / taken for (name, _), taken in zip(cases, seconds, strict=True)]
    for (name, packer), rate in zip(cases, rates, strict=True):
        print(f"| {name} | {packer} | {rate:.0f} | {rate / rates[0]:.2f} |")


def rivals() -> None:
    programs = {
        "igzip": "igzip -t access.log.gz",
        "zgrep": "zgrep -c Googlebot/ access.log.gz",
        "goaccess": "goaccess access.log --log-format=COMBINED --no-progress --output=goaccess.json",
    }
    scripts = {"duckdb": DUCKDB, "advertools": ADVERTOOLS}
    commands = {"robolog": f"{REPLAY} access.log.gz"}
    commands |= {name: command for name, command in programs.items() if shutil.which(name)}
    for name, script in scripts.items():
        if importlib.util.find_spec(name):
            commands[name] = f"{PYTHON} -c {shlex.quote(script)} {DRAFT}"
    table(commands, 1)


def scale() -> None:
    make("distinct.log.gz", f"{GENERATE} 30000000 distinct | gzip -1")
    commands = {
        "3 million lines": f"{REPLAY} access.log.gz",
        "the same ten times": f"{REPLAY} {'access.log.gz ' * 10}",
        "30 million distinct URLs": f"{REPLAY} distinct.log.gz --temp-dir .",
        "the same, --memory 128MiB": f"{REPLAY} distinct.log.gz --temp-dir . --memory 128MiB",
        "snapshot of the same, --memory 128MiB": f"{SNAPSHOT} distinct.log.gz --temp-dir . --memory 128MiB",
        "suggest on the same, --memory 128MiB": f"{SUGGEST} distinct.log.gz --temp-dir . --memory 128MiB",
        "followup on the same, --memory 128MiB": f"{FOLLOWUP} distinct.log.gz --temp-dir . --memory 128MiB",
    }
    table(commands, 1)


def prepare() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    make("access.log", f"{GENERATE} 3000000")
    make("access.log.gz", "gzip -6 < access.log")


def main() -> None:
    tables = {function.__name__: function for function in (speed, formats, rivals, scale)}
    if len(sys.argv) != 2 or sys.argv[1] not in tables:
        sys.exit(__doc__)
    prepare()
    tables[sys.argv[1]]()


if __name__ == "__main__":
    main()
