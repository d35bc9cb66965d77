"""What was found, and on which of the user's lines."""

import sys
import sysconfig
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field

from movieclf.core.lazy import lazy
from movieclf.diagnosis.plain_text import as_text
from movieclf.diagnosis.report import Report

MOST_FINDINGS = 10
_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


@dataclass(frozen=True, eq=False, repr=False)
class Finding:
    place: str  # file:line
    what: str
    report: Report

    @lazy
    def text(self) -> str:
        return f"movieclf: {self.place}: {self.what}\n\n{as_text(self.report)}"

    def __repr__(self) -> str:
        return self.text


@dataclass
class Watched:
    findings: list[Finding] = field(default_factory=list)

    def add(self, what: str, report: Callable[[], Report]) -> None:
        """A line that fails again in the same way, as in a loop, is kept once."""
        place = _place()
        known = any((place, what) == (other.place, other.what) for other in self.findings)
        if not known and len(self.findings) < MOST_FINDINGS:
            self.findings.append(Finding(place, what, report()))
            if len(self.findings) == 1:
                print(self.findings[0], file=sys.stderr, flush=True)


def _place() -> str:
    """The user's own line and, if the call is inside a library's model, that line too."""
    places = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_stack(None)
        if not frame.f_globals.get("__name__", "").startswith(("torch.", "movieclf.watching"))
    ]
    own = next((place for place in places if not place[0].startswith(_LIBRARIES)), places[0])
    return ", in ".join(f"{file}:{line}" for file, line in dict.fromkeys([own, places[0]]))
