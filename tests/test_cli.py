import csv
import io
import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from tests.serving import ROOT
from tests.tools import need_program

FILMS = "id,title,fights,kisses,genre\n1,Zoë,105,15,Action\n2,B,5,85,Love story\n3,C,14,37,\n"


def rows(done):
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader(io.StringIO(done.stdout.decode())))


def test_explain_reads_standard_input_and_npy(command, tmp_path):
    done = command("explain", "--json", "--dtype", "float64", input="709.5 709.5")
    assert done.returncode == 0
    expected = {"shape": [2], "dtype": "float64", "naive": {"sum-overflow": 1}, "stable": {}}
    assert expected.items() <= json.loads(done.stdout).items()
    np.save(tmp_path / "x.npy", np.float16([[1, 2], [12, 1]]))
    done = command(
        "explain", "x.npy", env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    )
    assert "exp(12) is above float16's largest number" in done.stdout.decode()


def test_classify_learns_from_the_file_a_model_another_file_or_the_built_in_films(
    command, tmp_path
):
    (tmp_path / "films.csv").write_text(FILMS, encoding="utf-8")
    (tmp_path / "new.csv").write_text("Kisses;Fights\n37;14\n")
    own = command("classify", "films.csv")
    assert own.stdout.startswith(b"id,title,fights,kisses,genre,predicted,p_Action,p_Love story\n")
    assert b"Left out: id (an index)" in own.stderr
    assert (rows(own)[0]["title"], rows(own)[2]["predicted"]) == ("Zoë", "Love story")

    assert command("train", "films.csv", "-o", "model.json").returncode == 0
    for source in ["--model", "model.json"], ["--train", "films.csv", "--genre", "genre"], []:
        (row,) = rows(command("classify", "new.csv", *source))
        assert row["p_Action"] == rows(own)[2]["p_Action"]
    assert (
        b"Counts: id and kisses" in command("classify", "films.csv", "--counts", "1,KISSES").stderr
    )


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["explain"], "two"),
        (["explain", "missing.txt"], "missing.txt"),
        (["explain", "--sum", "never"], "never"),
        (["classify", "films.csv", "--model", "films.csv"], "not a saved model"),
        (["classify", "films.csv", "--genre", "mood"], "mood"),
        (["train", "films.csv", "-o", "films.csv"], "overwrite"),
        (["train", "films.csv", "-o", "no/model.json"], "Cannot write"),
        ([], "command"),
    ],
)
def test_bad_input_is_one_line_and_status_2(command, tmp_path, arguments, named):
    (tmp_path / "films.csv").write_text(FILMS, encoding="utf-8")
    done = command(*arguments, input="1, two")
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (2, b"", 1)
    assert named in done.stderr.decode()


def test_a_doubt_names_the_options_and_other_tables_get_no_built_in_films(command):
    done = command("classify", "-", input="my mood,a,bought\nm,2,0\nf,5,1\nm,4,1\nf,3,0")
    assert b'Add --genre "my mood" or --genre bought.' in done.stderr
    for table in "3.5,7\n2.5,9", "wing,mass\n3,7\n2,9":
        done = command("classify", "-", input=table)
        assert (done.returncode, done.stdout) == (2, b"") and b"--train" in done.stderr


def test_classify_writes_a_file_for_excel(command, tmp_path):
    done = command("classify", "-", "-o", "out.csv", input=FILMS)
    printed = command("classify", "-", input=FILMS).stdout
    assert (done.stdout, (tmp_path / "out.csv").read_bytes()) == (b"", b"\xef\xbb\xbf" + printed)


def shell(script, folder):
    env = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1"}
    script = script.replace("movieclf", f'"{sys.executable}" -m movieclf')
    return subprocess.run(
        [need_program("bash"), "-c", script], cwd=folder, env=env, capture_output=True
    )


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("movieclf train - -o films.csv < films.csv", "overwrite"),
        ("movieclf classify films.csv -o films.csv", "overwrite"),
        ("ulimit -f 0; movieclf train films.csv -o old", "too large"),
        ("ulimit -f 0; movieclf classify films.csv -o old", "too large"),
        ("movieclf classify films.csv > /dev/full", "standard output"),
        ("echo 1 2 | movieclf explain > /dev/full", "standard output"),
    ],
)
def test_a_failed_write_changes_nothing_and_says_why(script, named, tmp_path):
    before = {"films.csv": FILMS.encode(), "old": b"the old model"}
    for name, data in before.items():
        (tmp_path / name).write_bytes(data)
    done = shell(script, tmp_path)
    assert done.returncode == 2 and named in done.stderr.decode().splitlines()[-1]
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_ctrl_c_always_stops_it_quietly(tmp_path):
    (tmp_path / "big.csv").write_text(FILMS + "4,D,3,9,Love story\n" * 400_000, encoding="utf-8")
    for delay in 0, 0.05, 0.1, 0.2, 0.3, 0.5:
        process = subprocess.Popen(
            [sys.executable, "-m", "movieclf", "classify", "-"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=ROOT,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )  # fmt: skip
        process.stdin.write((tmp_path / "big.csv").read_bytes())  # by now it is under way
        process.stdin.close()
        time.sleep(delay)
        process.send_signal(signal.SIGINT)  # it cannot have ended: nobody reads its output
        assert process.wait(20) == 130 and b"Traceback" not in process.stderr.read()
