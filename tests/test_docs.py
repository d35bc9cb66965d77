"""The docs' examples run as written, and their links lead somewhere."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from urllib.parse import parse_qsl

import pytest

from movieclf.checking.mistakes import MISTAKES
from movieclf.diagnosis.causes import CAUSES
from movieclf.teaching.examples import EXAMPLES
from movieclf.ui import link
from tests.serving import ROOT

PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
WITH_CODE = [path for path, text in PAGES.items() if re.search("```(pycon|console)", text)]


@pytest.mark.parametrize("path", WITH_CODE, ids=lambda path: path.name)
def test_the_examples_print_what_the_page_shows(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language, code in re.findall(r"```(pycon|console)\n(.*?)```", PAGES[path], re.DOTALL):
        if language == "pycon":
            session = doctest.DocTestParser().get_doctest(code, {}, path.name, None, 0)
            outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session)
            assert outcome.attempted and not outcome.failed
            continue
        if not shutil.which("bash"):
            pytest.skip("the shell examples need bash")
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE):
            script = f'movieclf() {{ "{sys.executable}" -m movieclf "$@"; }}; {command}'
            env = os.environ | {"PYTHONPATH": str(ROOT)}
            printed = subprocess.check_output(["bash", "-c", script], env=env).decode()
            assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


def test_every_link_works():
    for path, text in PAGES.items():
        for target in re.findall(r"\]\(([^)#]+)", text):
            assert (path.parent / target).exists(), target
        for query in re.findall(r"`\?(\w[^`]+)`", text):
            assert not link.decode(dict(parse_qsl(query))).problems


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("debugging", CAUSES),
        ("teaching", MISTAKES),
        ("teaching", [f"?example={name}" for name in EXAMPLES]),
        ("reference", link.PARAMETERS),
    ],
)
def test_the_tables_are_complete(page, names):
    assert [name for name in names if f"`{name}`" not in PAGES[ROOT / f"docs/{page}.md"]] == []
