"""When two spellings are one name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from string import ascii_letters, digits

_FILLER = {"scene", "scenes", "number", "of", "count", "n", "num"}
_SINGULAR = {"fights": "fight", "kisses": "kiss", "fighting": "fight", "kissing": "kiss"}


def words(name: str) -> list[str]:
    """The words of a column name: "Love_Scenes" and "loveScenes" give the same."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W_]+", spaced.casefold())


def column_key(name: str) -> str:
    """A looser match, by which "Fight scenes" is the column "fights"."""
    kept = [_SINGULAR.get(word, word) for word in words(name) if word not in _FILLER]
    return "".join(kept) or name.casefold()


def find_column(name: str, names: Sequence[str]) -> int | None:
    """The one of `names` that is meant, by the strictest likeness that singles one out."""
    for key in str, str.casefold, lambda text: "".join(words(text)) or text, column_key:
        wanted = key(name.strip())
        if len(found := [i for i, other in enumerate(names) if key(other) == wanted]) == 1:
            return found[0]
    return None


def unique_names(names: Iterable[str]) -> list[str]:
    """A name that is taken gets a number: a, a (2), a (3). An empty one is named by its place."""
    found: dict[str, str] = {}
    copies: Counter[str] = Counter()
    for index, given in enumerate(names, 1):
        name = base = given or f"column {index}"
        while name.casefold() in found:
            copies[base.casefold()] += 1
            name = f"{base} ({copies[base.casefold()] + 1})"
        found[name.casefold()] = name
    return list(found.values())


def genre_key(name: str) -> str:
    """Letter case, spaces and a final full stop make no other genre, and 1.0 is 1."""
    key = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", key).removesuffix(".")


def told_apart(names: Sequence[str], room: int = 24) -> list[str]:
    """Names that fit in `room` characters: long ones lose what all share, then their middle."""
    if len(names) > 1 and max(map(len, names)) > room:
        shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
        start = len("".join(letters[0] for letters in shared).rstrip(ascii_letters + digits))
        names = [f"…{name[start:]}" for name in names] if start > 1 else names
    half = room // 2
    return [f"{name[: half - 1]}…{name[-half:]}" if len(name) > room else name for name in names]
