"""Set up a fresh clone, then start the app or run the tests. Needs only Python 3.11 or later.

python3 start.py app [streamlit options]
python3 start.py test [pytest options]
"""

from __future__ import annotations

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TASKS = {"app": (".", ["movieclf", "app"]), "test": (".[dev]", ["pytest"])}


def main(arguments: list[str]) -> int | str:
    if tuple(sys.version_info) < (3, 11):
        return "movieclf needs Python 3.11 or later."
    if not arguments or arguments[0] not in TASKS:
        return __doc__
    requirement, module = TASKS[arguments[0]]
    os.chdir(ROOT)
    # The copy of pyproject.toml records what was installed, so that a second run starts at once.
    wanted, installed = (ROOT / "pyproject.toml").read_bytes(), ENVIRONMENT / f"{arguments[0]}.toml"
    if not installed.exists() or installed.read_bytes() != wanted:
        print("Setting up .venv. This takes a minute or two, once.", flush=True)
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-e", requirement]):
            return "The dependencies could not be installed."
        installed.write_bytes(wanted)
    command = [str(PYTHON), "-m", *module, *arguments[1:]]
    if os.name != "nt":
        os.execv(PYTHON, command)  # so that Ctrl-C and kill reach the server itself
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
