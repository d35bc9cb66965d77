"""The movieclf command."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from movieclf.cli.streams import read_input, say, write_output
from movieclf.core.formats import FORMATS
from movieclf.diagnosis.plain_text import as_text
from movieclf.diagnosis.report import Report
from movieclf.scores.npy import read_scores
from movieclf.text.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments[:1] == ["app"]:
        _app(arguments[1:])
    try:
        options = _parser().parse_args(arguments)
        options.run(options)
    except InputError as error:
        say(f"movieclf: {error}")
        return 2
    return 0


def _app(streamlit_options: list[str]) -> NoReturn:
    from streamlit.web.cli import main as streamlit

    script = Path(__file__).parents[1] / "ui" / "run.py"
    private = ["--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false"]
    sys.exit(streamlit(["run", str(script), *private, *streamlit_options], "streamlit"))


def _explain(options: argparse.Namespace) -> None:
    report = Report.of(
        read_scores(read_input(options.file)),
        options.dtype,
        options.temperature,
        sum=options.sum,
        row=options.row,
        true_class=options.true_class,
    )
    text = json.dumps(report.to_dict(), indent=2) if options.json else as_text(report)
    write_output([f"{text}\n".encode()])


def _check(options: argparse.Namespace) -> None:
    from movieclf.cli.check import check

    check(options)


def _tables(options: argparse.Namespace) -> None:
    import pyarrow  # which explain should not wait for

    from movieclf.cli import tables

    pyarrow.enable_signal_handlers(False)  # its own would lose a Ctrl-C now and then
    getattr(tables, options.command)(options)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="movieclf", description="See softmax break, and be fixed.")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("app", help="open the app on loopback; takes Streamlit's options")

    explaining = commands.add_parser("explain", help="find where softmax fails, and try fixes")
    explaining.set_defaults(run=_explain)
    add = explaining.add_argument
    add("file", nargs="?", default="-", help="text or .npy; standard input without it")
    add("--dtype", help=f"{', '.join(FORMATS)}; by default the input's own, or float32")
    add("--temperature", default="1", metavar="T", help="divide the scores by T")
    add("--sum", choices=["once", "stepwise"], default="once", help="when the sum is rounded")
    add("--row", type=int, help="the row of a batch whose steps are shown, from 0")
    add("--true-class", type=int, metavar="INDEX", help="add the cross-entropy and its gradient")
    add("--json", action="store_true", help="print JSON")

    checking = commands.add_parser(
        "check",
        help="mark the softmax in each Python file; this RUNS the files",
        description="Mark the softmax function in each file. This runs the files, with your "
        "rights and no sandbox: check only code that you would run yourself.",
    )
    checking.set_defaults(run=_check)
    add = checking.add_argument
    add("files", nargs="+", metavar="FILE.py")
    add("--function", metavar="NAME", help="by default softmax, or the only one named like it")
    add(
        "--axis",
        type=str.lower,
        choices=["-1", "0", "none"],
        default="-1",
        help="an example in each row (-1) or column (0), or one vector (none)",
    )
    add("--dtype", default="float64", help=f"{', '.join(FORMATS)}; by default float64")
    add("--timeout", type=float, default=10, metavar="SECONDS", help="for each file; by default 10")
    add("--json", action="store_true", help="print JSON")

    training = commands.add_parser("train", help="learn genres from a table, and save the model")
    training.add_argument("-o", "--output", required=True, metavar="MODEL.json")
    classifying = commands.add_parser("classify", help="print a table with each film's genre")
    classifying.add_argument("-o", "--output", metavar="RESULTS.csv", help="write a file instead")
    source = classifying.add_mutually_exclusive_group()
    source.add_argument("--train", metavar="FILE", help="learn from this table")
    source.add_argument("--model", metavar="MODEL.json", help="use a saved model")
    for command in training, classifying:
        command.set_defaults(run=_tables)
        add = command.add_argument
        add("file", help="CSV, TSV, text, ARFF, xlsx, xls or ods; - for standard input")
        add("--counts", metavar="A,B", help="the count columns, by name or by number from 1")
        add("--genre", metavar="COLUMN", help='the genre column; "" for none')
        add("--title", metavar="COLUMN", help='the title column; "" for none')
    return parser
