"""Print every measurement as Markdown tables."""

import argparse
import os
import platform
from importlib import import_module
from importlib.metadata import version

SECTIONS = ("library", "learning", "watching", "commands", "page", "load")

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
chosen = parser.parse_args().sections or SECTIONS
if unknown := set(chosen) - set(SECTIONS):
    parser.error(f"no section {unknown.pop()}")

packages = ("numpy", "scipy", "scikit-learn", "pandas", "pyarrow", "streamlit")
print(f"Python {platform.python_version()} on {os.cpu_count()} cores;", end=" ")
print(", ".join(f"{name} {version(name)}" for name in packages))
for section in chosen:
    import_module(f"benchmarks.{section}").run()
