"""movieclf train and movieclf classify."""

import csv
from argparse import Namespace
from itertools import chain

from movieclf.cli.streams import read_input, refuse_to_overwrite, say, write_output
from movieclf.exercise import COLUMNS
from movieclf.learning.model import Model
from movieclf.learning.training import fit
from movieclf.tables.layout import Sheet
from movieclf.tables.results import Results
from movieclf.tables.roles import Choice, GenreInDoubt
from movieclf.tables.samples import example_model
from movieclf.tables.table import Table, interpret, read_sheet
from movieclf.text.errors import InputError
from movieclf.text.files import read_bytes
from movieclf.text.names import find_column
from movieclf.text.notation import listed
from movieclf.text.spreadsheet import BYTE_ORDER_MARK


def train(options: Namespace) -> None:
    refuse_to_overwrite(options.output, options.file)
    table = _interpret(read_sheet(read_input(options.file)), _choice(options))
    write_output([_learn(table).to_json().encode()], options.output)
    say(*_reading(options.file, table), f"Saved the model to {options.output}.")


def classify(options: Namespace) -> None:
    refuse_to_overwrite(options.output, options.file, options.train, options.model)
    sheet, choice = read_sheet(read_input(options.file)), _choice(options)
    if options.model:
        model, source = Model.from_json(read_bytes(options.model)), []
        table = interpret(sheet, choice, model)
    elif options.train:
        try:
            training = _interpret(read_sheet(read_input(options.train)), choice)
            model, source = _learn(training), _reading(options.train, training)
        except InputError as error:
            raise InputError(f"In the training file: {error}") from None
        table = interpret(sheet, choice.within(sheet), model)
    elif (table := _interpret(sheet, choice)).genre_sizes:
        model, source = _learn(table), ["Learned from the rows that have a genre."]
    elif all(find_column(name, table.columns) is not None for name in COLUMNS):
        model, source = example_model(), ["No row has a genre: learned from the built-in films."]
        table = interpret(sheet, choice.within(sheet), model)
    else:
        raise InputError(
            "No row has a genre, so there is nothing to learn from. Name the genre column with "
            "--genre, a table that has one with --train, or a saved model with --model."
        )
    results = Results(table, model)
    say(*_reading(options.file, table), *source, *results.summary)
    marks = [BYTE_ORDER_MARK] if options.output not in (None, "-") else []  # a file is for Excel
    write_output(chain(marks, results.csv()), options.output)


def _interpret(sheet: Sheet, choice: Choice) -> Table:
    try:
        return interpret(sheet, choice)
    except GenreInDoubt as doubt:
        options = [f"--genre {_argument(sheet, name)}" for name in doubt.candidates]
        raise InputError(f"{doubt} Add {listed(options, len(options), 'or')}.") from None


def _argument(sheet: Sheet, name: str) -> str:
    """The column as every shell would take it: by name if that is plain, or else by number."""
    if name.isidentifier():
        return name
    plain = name.replace(" ", "_").isidentifier()
    return f'"{name}"' if plain else str(sheet.names.index(name) + 1)


def _choice(options: Namespace) -> Choice:
    counts = options.counts and next(csv.reader([options.counts], skipinitialspace=True))
    return Choice(counts, options.genre, options.title)


def _learn(table: Table) -> Model:
    return fit(table.labelled(), table.model_columns)


def _reading(name: str, table: Table) -> list[str]:
    first, *rest = table.reading
    return [f"Read {name}: {first}", *(f"  {line}" for line in rest)]
