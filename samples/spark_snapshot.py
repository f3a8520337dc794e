"""Makes one snapshot of many logs on Apache Spark: each task runs `robolog snapshot`, and the parts are merged.

    spark-submit samples/spark_snapshot.py --output /shared/traffic.tsv.gz /shared/logs -- --host shop.example

robolog must be installed on every worker, and the logs and the output's folder must be at the same path on all of
them. Whatever follows `--` is passed to robolog when it reads the logs.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession

# How many parts one task merges.
FAN_IN = 16


def balanced(files: list[Path], count: int) -> list[list[Path]]:
    """Deals the files out, largest first, so that the shares are about equal in size."""
    files = sorted(files, key=lambda file: -file.stat().st_size)
    return [files[start::count] for start in range(min(count, len(files)))]


def snapshot(command: list[str], inputs: list[Path], output: Path) -> Path | None:
    """The part, or None if the share holds nothing but empty files. robolog writes whole files, so a retry is safe."""
    done = subprocess.run([*command, "--output", output, *inputs], stderr=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0 and "there is no request or URL to read" not in done.stderr:
        raise RuntimeError(done.stderr)
    print(done.stderr, end="", file=sys.stderr)
    return output if done.returncode == 0 else None


def stage(spark: SparkSession, command: list[str], shares: list[list[Path]], folder: Path) -> list[Path]:
    tasks = spark.sparkContext.parallelize(list(enumerate(shares)), len(shares))
    parts = tasks.map(lambda task: snapshot(command, task[1], folder / f"{task[0]}.tsv.gz")).collect()
    return [part for part in parts if part]


def main() -> None:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", nargs="+", type=lambda text: Path(text).resolve(), help="logs, or folders of them")
    parser.add_argument("--output", required=True, type=lambda text: Path(text).resolve())
    parser.add_argument("--robolog", default="robolog", help="the program, as the workers find it")
    parser.add_argument("--tasks", type=int, help="default: four for each core of the cluster")
    arguments = parser.parse_args(sys.argv[1:split])

    files = [file for path in arguments.inputs for file in (path.rglob("*") if path.is_dir() else [path])]
    files = [file for file in files if not file.is_dir() and not file.name.startswith(".")]
    spark = SparkSession.builder.appName("robolog snapshot").getOrCreate()
    # At most 1,000 files a task, so that its command line stays short enough.
    tasks = max(arguments.tasks or 4 * spark.sparkContext.defaultParallelism, len(files) // 1000 + 1)
    command = [arguments.robolog, "snapshot", "--threads", spark.conf.get("spark.task.cpus", "1") or "1"]
    with tempfile.TemporaryDirectory(dir=arguments.output.parent) as scratch:
        parts = stage(spark, command + sys.argv[split + 1 :], balanced(files, tasks), Path(scratch)) if files else []
        while len(parts) > 1:
            parts = stage(
                spark, command, balanced(parts, -(-len(parts) // FAN_IN)), Path(tempfile.mkdtemp(dir=scratch))
            )
        if not parts:
            sys.exit("the inputs hold no request")
        parts[0].replace(arguments.output)
    spark.stop()


if __name__ == "__main__":
    main()
