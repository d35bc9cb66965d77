"""When two spellings are one name."""

import re
import unicodedata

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


def genre_key(name: str) -> str:
    """Letter case, spaces and a final full stop make no other genre, and 1.0 is 1."""
    key = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", key).removesuffix(".")
