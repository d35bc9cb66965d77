import csv
import io
import json

import numpy as np
import pytest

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
