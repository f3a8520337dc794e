"""Joins the page of `robolog ui` and the WebAssembly into one HTML file. `.ci/build-page` runs this.

python3 web/assemble.py FOLDER_OF_BUILT_PARTS OUTPUT
"""

import base64
import gzip
import hashlib
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "src/workbench/page"
EVERY_PAGE = ROOT / "src/render/html"
# A mail of 10 MB can carry a file of this size, which grows by a third on the way.
SIZE_LIMIT = 6_000_000


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def element(tag: str, text: str, attributes: str = "") -> str:
    if f"</{tag}" in text.lower() or "<!--" in text:
        sys.exit(f"A text would end its <{tag}> element early.")
    return f"<{tag}{attributes}>{text}</{tag}>\n"


def embedded(name: str, text: str) -> str:
    """Returns an element that only holds a text for page/spawn.js."""
    return element("script", text, f' id="{name}" type="text/plain"')


def policy(*scripts: str) -> str:
    """Returns a policy that forbids all network access, and every script but these. Workers and frames inherit it."""
    digests = [base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts]
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests)
    return (
        f"default-src 'none'; connect-src 'none'; script-src {allowed} 'wasm-unsafe-eval'; worker-src blob:; "
        "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
    )


def assemble(built: Path) -> str:
    script = read(EVERY_PAGE / "page.js") + read(built / "main.js")
    frame = read(ROOT / "web/page/frame.js")
    other_scripts = embedded("worker-script", read(built / "worker.js")) + embedded("frame-script", frame)
    wasm = base64.b64encode(gzip.compress((built / "robolog_web_bg.wasm").read_bytes(), mtime=0)).decode()
    charset = '<meta charset="utf-8">\n'
    replacements = {
        charset: f'{charset}<meta http-equiv="Content-Security-Policy" content="{policy(script, frame)}">\n',
        '<link rel="stylesheet" href="page.css">\n': element("style", read(EVERY_PAGE / "page.css")),
        '<link rel="stylesheet" href="workbench.css">\n': element("style", read(PAGE / "workbench.css")),
        '<script src="page.js" defer></script>\n': other_scripts,
        '<script src="server.js" type="module"></script>\n': element("script", script, ' type="module"'),
        # This comes last, so that a file which was cut short on its way can still say so.
        "</body>": embedded("packed-wasm", wasm) + "</body>",
    }
    page = read(PAGE / "index.html")
    for old, new in replacements.items():
        if page.count(old) != 1:
            sys.exit(f"index.html must have this exactly once: {old}")
        page = page.replace(old, new)
    return page


def main() -> None:
    built, output = map(Path, sys.argv[1:])
    page = assemble(built).encode()
    if len(page) > SIZE_LIMIT:
        sys.exit(f"The page has {len(page):,} bytes, and may have {SIZE_LIMIT:,}.")
    output.write_bytes(page)
    print(f"{output}: {len(page):,} bytes")


if __name__ == "__main__":
    main()
