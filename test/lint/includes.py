"""The library's headers, and what each includes."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2] / "include"


def headers():
    return sorted(path.relative_to(ROOT).as_posix() for path in ROOT.rglob("*.hpp"))


def included_by(name):
    """Empty for a header of another library."""
    if not name.startswith("dsekit/"):
        return []
    return re.findall(r'^\s*#\s*include [<"](.+?)[>"]', (ROOT / name).read_text(), re.MULTILINE)
