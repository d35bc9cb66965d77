"""Mark files of Python. Each is run, in a child process of its own, with a time limit."""

import faulthandler
import inspect
import json
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from movieclf.checking.calling import described
from movieclf.checking.functions import check_function
from movieclf.core.blocks import cores
from movieclf.text.notation import listed


@dataclass(frozen=True)
class Task:
    function: str | None
    axis: int | None
    dtype: str
    seconds: float  # for one file


@dataclass(frozen=True)
class Mark:
    file: str
    verdict: str
    message: str
    matches: Sequence[str] = ()
    details: str = ""


def marks(files: Sequence[str], task: Task) -> Iterator[Mark]:
    """In the order given."""
    # A fork server has numpy loaded once for all the children. Windows has none.
    forks = "forkserver" in multiprocessing.get_all_start_methods()
    context: Any = multiprocessing.get_context("forkserver" if forks else "spawn")
    context.set_forkserver_preload([__name__])

    def mark(file: str) -> Mark:
        ours, theirs = context.Pipe(duplex=False)
        child = context.Process(target=_in_the_child, args=(file, task, theirs))
        child.start()
        theirs.close()
        try:
            if ours.poll(task.seconds):
                return Mark(**json.loads(ours.recv_bytes()))
            return Mark(file, "timeout", f"It was still running after {task.seconds:g} seconds.")
        except EOFError:
            return Mark(file, "raises", "It ended the process that was running it.")
        finally:
            child.kill()
            child.join()
            ours.close()

    with ThreadPoolExecutor(cores()) as pool:
        yield from pool.map(mark, files)


def _in_the_child(file: str, task: Task, pipe: Any) -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    faulthandler.dump_traceback_later(task.seconds + 5, exit=True)  # in case the parent has gone
    try:
        check = check_function(_function(_module(file), task.function), task.axis, task.dtype)
        mark = Mark(file, check.verdict, check.message, check.matches, check.details)
    except _NotFound as missing:
        mark = Mark(file, "raises", str(missing))
    except BaseException as error:
        mark = Mark(file, "raises", f"Running the file raised {described(error)}.")
    pipe.send_bytes(json.dumps(asdict(mark)).encode())


class _NotFound(Exception):
    pass


def _module(file: str) -> ModuleType:
    """Run as an import, so that code under `if __name__ == "__main__"` is not."""
    module = sys.modules["submission"] = ModuleType("submission")
    module.__file__, sys.argv, sys.dont_write_bytecode = file, [file], True
    sys.path.append(str(Path(file).resolve().parent))
    exec(compile(Path(file).read_bytes(), file, "exec"), vars(module))
    return module


def _function(module: ModuleType, name: str | None) -> Callable[..., Any]:
    """The one named. Or the file's own softmax, or its only function with that in its name."""
    own = [
        n for n, f in vars(module).items() if inspect.isfunction(f) and f.__module__ == "submission"
    ]
    alike = [n for n in own if "softmax" in n.lower().replace("_", "")] or own
    if name is None and "softmax" not in own and len(alike) == 1:
        name = alike[0]
    try:
        found: Callable[..., Any] = attrgetter(name or "softmax")(module)
    except AttributeError:
        has = f"It has {listed(own)}: name one with --function." if own else "It defines none."
        raise _NotFound(f"The file has no function {name or 'softmax'}. {has}") from None
    return found
