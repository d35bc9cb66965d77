"""movieclf train and movieclf classify."""

import csv
import sys
from argparse import Namespace
from pathlib import Path

from movieclf.cli.streams import read_input, say
from movieclf.learning.model import Model
from movieclf.learning.training import fit
from movieclf.tables.results import Results
from movieclf.tables.roles import Choice
from movieclf.tables.samples import example_model
from movieclf.tables.table import Table, interpret, read_sheet
from movieclf.text.errors import InputError, quoted
from movieclf.text.files import read_bytes


def train(options: Namespace) -> None:
    output = Path(options.output)
    table = interpret(read_sheet(read_input(options.file)), _choice(options))
    if output.exists() and options.file != "-" and output.samefile(options.file):
        raise InputError("The model would overwrite the table. Give -o another name.")
    try:
        output.write_text(_learn(table).to_json(), encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {quoted(output, 200)}: {error.strerror}.") from None
    say(*_reading(options.file, table), f"Saved the model to {output}.")


def classify(options: Namespace) -> None:
    sheet, choice = read_sheet(read_input(options.file)), _choice(options)
    if options.model:
        model, source = Model.from_json(read_bytes(options.model)), []
        table = interpret(sheet, choice, model)
    elif options.train:
        try:
            training = interpret(read_sheet(read_input(options.train)), choice)
            model, source = _learn(training), _reading(options.train, training)
        except InputError as error:
            raise InputError(f"In the training file: {error}") from None
        table = interpret(sheet, choice.within(sheet), model)
    elif (table := interpret(sheet, choice)).genre_sizes:
        model, source = _learn(table), ["Learned from the rows that have a genre."]
    else:
        model, source = example_model(), ["No row has a genre: learned from the built-in films."]
        try:
            table = interpret(sheet, choice, model)
        except InputError as error:
            advice = "Or name a table with genres in --train."
            raise InputError(f"{source[0]} {error} {advice}") from None
    results = Results(table, model)
    say(*_reading(options.file, table), *source, *results.summary)
    sys.stdout.buffer.writelines(results.csv())


def _choice(options: Namespace) -> Choice:
    counts = options.counts and next(csv.reader([options.counts], skipinitialspace=True))
    return Choice(counts, options.genre, options.title)


def _learn(table: Table) -> Model:
    return fit(table.labelled(), table.model_columns)


def _reading(name: str, table: Table) -> list[str]:
    first, *rest = table.reading
    return [f"Read {name}: {first}", *(f"  {line}" for line in rest)]
