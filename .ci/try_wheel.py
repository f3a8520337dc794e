"""Installs a wheel in an empty environment, with no compiler in reach, and replays the samples in another folder.

Usage: python .ci/try_wheel.py dist/robolog_seo-*.whl
"""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def install(wheel: Path, home: Path) -> Path:
    """The folder of the environment's commands."""
    venv.create(home, with_pip=True)
    commands = home / ("Scripts" if os.name == "nt" else "bin")
    pip = [str(commands / "python"), "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--no-index", str(wheel)], env=with_only(commands), check=True)
    return commands


def with_only(commands: Path) -> dict[str, str]:
    return os.environ | {"PATH": str(commands)}


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        commands = install(Path(sys.argv[1]).resolve(), Path(scratch, "environment"))
        work = Path(scratch, "work")
        shutil.copytree(ROOT / "samples", work / "samples")
        files = ["samples/access.log.gz", "--robots", "samples/new.txt", "--baseline", "samples/live.txt"]
        replay = [str(commands / "robolog"), "replay", *files, "--out", "report"]
        screen = subprocess.check_output(replay, cwd=work, env=with_only(commands), encoding="utf-8")
        answer = screen.split("\n\n")[0]
        if not answer or answer not in (ROOT / "README.md").read_text(encoding="utf-8"):
            sys.exit(f"the installed command does not print the README's answer:\n{screen}")
        if "</html>" not in (work / "report" / "report.html").read_text(encoding="utf-8"):
            sys.exit("the installed command wrote no whole page")
    print(f"{Path(sys.argv[1]).name} installs, and replays the samples")


if __name__ == "__main__":
    main()
