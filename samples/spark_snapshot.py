"""Makes one snapshot of many logs on Apache Spark: each task runs `robolog snapshot`, and the parts are merged.

    spark-submit samples/spark_snapshot.py --output /shared/traffic.tsv.gz /shared/logs -- --host shop.example

It needs Python 3.9 or later. robolog must be installed on every worker, and the logs and the output's folder must be at
the same path on all of them. Whatever follows `--` is passed to robolog when it reads the logs.

A part cannot know which URLs crawlers found in the other parts, so the parts keep every URL whole, in a temporary
folder that only this user can read. The last merge masks them, unless `--unmasked` follows `--`.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pyspark.sql import SparkSession

# How many parts one task merges.
FAN_IN = 16
# These flags are for the last merge alone.
MASKING_FLAGS = ("--unmasked", "--drop-query-values")
# robolog's words for input that it would skip beside more logs.
TOO_LITTLE_TRAFFIC = ("there is no request or URL to read", "of the input cannot be read, and the limit is")


class Input(NamedTuple):
    path: Path
    # robolog skips a file of a folder that holds no traffic, and refuses one that is named.
    is_in_folder: bool
    size: int


class Part(NamedTuple):
    inputs: list[Input]
    # The part's snapshot, or None if robolog refuses these inputs by themselves.
    file: Path | None
    messages: str


def found(path: Path, is_in_folder: bool) -> Input:
    return Input(path, is_in_folder, os.path.getsize(path) if os.path.isfile(path) else 0)


def files_in(folder: Path, seen: set[str]) -> Iterator[Input]:
    """Yields a folder's files as robolog finds them: it follows links, and skips hidden folders and repeats."""
    try:
        entries = sorted(folder.iterdir(), key=lambda entry: (entry.is_symlink(), entry))
    except OSError:
        # robolog will report it as skipped.
        yield found(folder, True)
        return
    for entry in entries:
        real = os.path.realpath(entry)
        if real in seen or (os.path.isdir(entry) and entry.name.startswith(".")):
            continue
        seen.add(real)
        yield from files_in(entry, seen) if os.path.isdir(entry) else [found(entry, True)]


def balanced(inputs: list[Input], count: int) -> list[list[Input]]:
    """Deals the files out, largest first, so that the shares are about equal in size."""
    inputs = sorted(inputs, key=lambda one: -one.size)
    return [inputs[start::count] for start in range(min(count, len(inputs)))]


def snapshot(command: list[str], inputs: list[Input], output: Path) -> Part:
    """Makes one part, and is safe to retry. Files found in folders go to robolog as a folder of links."""
    with tempfile.TemporaryDirectory() as links:
        paths = [str(one.path) for one in inputs if not one.is_in_folder]
        targets = [one.path for one in inputs if one.is_in_folder]
        for number, target in enumerate(targets):
            Path(links, str(number)).mkdir()
            Path(links, str(number), target.name).symlink_to(target)
        paths += [links] if targets else []
        done = subprocess.run([*command, "--output", str(output), *paths], capture_output=True, encoding="utf-8")
    messages = done.stderr
    for number, target in enumerate(targets):
        messages = messages.replace(os.path.join(links, str(number), ""), os.path.join(target.parent, ""))
    if done.returncode != 0 and not any(words in messages for words in TOO_LITTLE_TRAFFIC):
        raise RuntimeError(messages)
    return Part(inputs, output if done.returncode == 0 else None, messages)


def stage(spark: SparkSession, command: list[str], shares: list[list[Input]], scratch: str) -> list[Part]:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    tasks = spark.sparkContext.parallelize(list(enumerate(shares)), len(shares))
    return tasks.map(lambda task: snapshot(command, task[1], folder / f"{task[0]}.tsv.gz")).collect()


def read(spark: SparkSession, command: list[str], shares: list[list[Input]], scratch: str) -> list[Input]:
    """Returns the parts. A share that robolog refuses is read again with more and more of the others."""
    parts = stage(spark, command, shares, scratch)
    more = 1
    while refused := [part for part in parts if not part.file]:
        if len(parts) == 1:
            sys.exit(refused[0].messages.strip())
        made = [part for part in parts if part.file]
        again = [one for part in refused + made[:more] for one in part.inputs]
        parts = made[more:] + stage(spark, command, [again], scratch)
        more *= 2
    print("".join(part.messages for part in parts), end="", file=sys.stderr)
    return [found(part.file, False) for part in parts if part.file]


def catalogue_flags(flags: list[str]) -> list[str]:
    """Returns `--crawlers FILE`, if it is among the flags."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--crawlers")
    file = parser.parse_known_args(flags)[0].crawlers
    return ["--crawlers", file] if file else []


def main() -> None:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", nargs="+", type=lambda text: Path(text).resolve(), help="logs, or folders of them")
    parser.add_argument("--output", required=True, type=lambda text: Path(text).resolve())
    parser.add_argument("--robolog", default="robolog", help="the program, as the workers find it")
    parser.add_argument("--tasks", type=int, help="default: four for each core of the cluster")
    arguments = parser.parse_args(sys.argv[1:split])

    inputs: list[Input] = []
    for path in arguments.inputs:
        inputs += files_in(path, {str(path)}) if path.is_dir() else [found(path, False)]
    if not inputs:
        sys.exit("the inputs hold no files")
    spark = SparkSession.builder.appName("robolog snapshot").getOrCreate()
    # At most 1,000 files a task, so that its command line stays short enough.
    tasks = max(arguments.tasks or 4 * spark.sparkContext.defaultParallelism, len(inputs) // 1000 + 1)
    command = [arguments.robolog, "snapshot", "--threads", spark.conf.get("spark.task.cpus", "1") or "1"]
    for_masking = [flag for flag in sys.argv[split + 1 :] if flag in MASKING_FLAGS]
    for_reading = [flag for flag in sys.argv[split + 1 :] if flag not in MASKING_FLAGS]
    # The catalogue says whose requests make a URL public.
    for_masking += catalogue_flags(for_reading)
    with tempfile.TemporaryDirectory(dir=arguments.output.parent) as scratch:
        parts = read(spark, [*command, "--unmasked", *for_reading], balanced(inputs, tasks), scratch)
        while len(parts) > FAN_IN:
            parts = read(spark, [*command, "--unmasked"], balanced(parts, -(-len(parts) // FAN_IN)), scratch)
        [whole] = read(spark, command + for_masking, [parts], scratch)
        whole.path.replace(arguments.output)
    spark.stop()


if __name__ == "__main__":
    main()
