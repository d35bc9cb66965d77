"""The command's process. It loads nothing slow until Ctrl-C is taken care of."""

import os
import signal
import sys
from typing import NoReturn


def run() -> NoReturn:
    # KeyboardInterrupt would be swallowed, or printed, when it lands in a library's callback.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _leave)
    from movieclf.cli import main

    sys.exit(main())


def _leave(*_: object) -> None:
    for draft in getattr(sys.modules.get("movieclf.cli.streams"), "drafts", ()):
        draft.unlink(missing_ok=True)
    os._exit(130)


if __name__ == "__main__":
    run()
