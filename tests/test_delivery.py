"""What is installed is what the clone runs."""

import shutil
import subprocess
import sys
import tomllib
import zipfile

from tests.serving import ROOT, chromium, serve
from tests.tools import need_browser


def test_the_two_dependency_lists_are_equal():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = set((ROOT / "requirements.txt").read_text().split())
    assert listed == {*project["dependencies"], "pytest>=8"}


def test_the_two_settings_files_are_equal_and_fit_community_cloud():
    settings = (ROOT / ".streamlit/config.toml").read_text()
    assert settings == (ROOT / "movieclf/ui/.streamlit/config.toml").read_text()
    assert not {"port", "address"} & set(tomllib.loads(settings)["server"])
    assert not [n for n in ("uv.lock", "Pipfile", "environment.yml") if (ROOT / n).exists()]


def test_no_file_beside_an_entry_script_shadows_a_standard_module():
    names = {path.stem for folder in (ROOT, ROOT / "movieclf/ui") for path in folder.iterdir()}
    assert not names & sys.stdlib_module_names


def test_the_wheel_runs_the_themed_app_from_any_folder(tmp_path):
    need_browser()
    source, site, elsewhere = (tmp_path / name for name in ("source", "site", "elsewhere"))
    shutil.copytree(ROOT / "movieclf", source / "movieclf")
    for name in "pyproject.toml", "README.md":
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    zipfile.ZipFile(next((source / "dist").glob("*.whl"))).extractall(site)
    elsewhere.mkdir()

    command, env = (sys.executable, "-m", "movieclf", "app"), {"PYTHONPATH": str(site)}
    with serve(command, elsewhere, env) as server, chromium() as browser:
        page = browser.new_page()
        page.goto(server.url)
        assert page.locator(".verdict").inner_text() == "Action, 88.1%"
        background = page.locator(".stApp").evaluate("e => getComputedStyle(e).backgroundColor")
        assert background == "rgb(253, 252, 250)"
