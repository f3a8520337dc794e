"""Measures the part of a run that only one core can do, and calculates the time for more cores than this machine has.

    cargo build --release --bins --examples
    python3 benches/cores.py

It needs Linux's perf, and two cores that nothing else uses. perf samples each thread, and the run is cut into
milliseconds. Work is serial if it unpacks the file, or if no other thread works in its millisecond.
"""

import re
import shlex
import statistics
import subprocess
from collections import defaultdict
from dataclasses import dataclass

from compare import REPLAY, SUGGEST, WORK, prepare

ROUNDS = 5
SAMPLES_A_SECOND = 10_000
UNPACKING = re.compile(r"zlib_rs|crc32fast")


@dataclass
class Work:
    """Seconds of processor time."""

    all: float
    unpacking: float
    # The work that is done while files are unpacked, which includes the unpacking.
    reading: float
    # The work before and after that, while only one thread runs.
    alone: float

    def seconds_on(self, cores: int, files: int) -> float:
        reading = max(self.unpacking / min(files, cores), self.reading / cores)
        return reading + self.alone + (self.all - self.reading - self.alone) / cores


def sample(command: str, threads: int) -> Work:
    record = ["perf", "record", "--quiet", "--freq", str(SAMPLES_A_SECOND), "--output", "perf.data"]
    run = [*shlex.split(command), "--threads", str(threads)]
    subprocess.run([*record, *run], cwd=WORK, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    script = ["perf", "script", "--input", "perf.data", "--fields", "tid,time,ip,sym"]
    lines = subprocess.run(script, cwd=WORK, capture_output=True, text=True, check=True).stdout.splitlines()
    by_millisecond: dict[int, list[str]] = defaultdict(list)
    unpacking = []
    for line in lines:
        thread, time, rest = line.split(maxsplit=2)
        millisecond = int(float(time.rstrip(":")) * 1000)
        by_millisecond[millisecond].append(thread)
        if UNPACKING.search(rest):
            unpacking.append(millisecond)
    # The format is recognised after the first few samples of unpacking, so those do not count.
    reading = range(unpacking[len(unpacking) // 200], unpacking[-1] + 1)
    during = sum(len(own) for millisecond, own in by_millisecond.items() if millisecond in reading)
    others = [own for millisecond, own in by_millisecond.items() if millisecond not in reading]
    alone = sum(len(own) for own in others if len(set(own)) == 1)
    return Work(*(count / SAMPLES_A_SECOND for count in (len(lines), len(unpacking), during, alone)))


def median_work(command: str, threads: int) -> Work:
    rounds = [vars(sample(command, threads)) for _ in range(ROUNDS)]
    return Work(**{name: statistics.median(one[name] for one in rounds) for name in rounds[0]})


def main() -> None:
    prepare()
    if not (WORK / "parts").exists():
        (WORK / "parts").mkdir()
        split = ["split", "--number", "l/32", "--filter", "gzip > $FILE.log.gz", "access.log", "parts/"]
        subprocess.run(split, cwd=WORK, check=True)
    cases = {
        "`replay` of one file": (f"{REPLAY} access.log.gz", 1),
        "`replay` of the same lines in 32 files": (f"{REPLAY} parts", 32),
        "`replay --out` of one file": (f"{REPLAY} access.log.gz --out report", 1),
        "`suggest` on one file": (f"{SUGGEST} access.log.gz", 1),
    }
    print("| Run | All work | Unpacking | Other serial work | 8 cores | 32 cores |\n|---|--:|--:|--:|--:|--:|")
    for name, (command, files) in cases.items():
        work = median_work(command, 2)
        figures = [work.all, work.unpacking, work.alone, work.seconds_on(8, files), work.seconds_on(32, files)]
        print(f"| {name} | {' | '.join(f'{seconds:.2f}' for seconds in figures)} |")
    few, many = (median_work(f"{REPLAY} access.log.gz", threads).all for threads in (2, 16))
    print(f"A replay with 16 threads takes {many / few:.2f} times the processor time of one with 2.")


if __name__ == "__main__":
    main()
