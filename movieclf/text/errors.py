"""The one exception that bad input raises."""


class InputError(ValueError):
    """Input that cannot be used. The message is one line, fit to show to a user."""


def quoted(value: object, limit: int = 40) -> str:
    """A user's value as a message names it: in quotes, on one line, and short."""
    text = str(value)
    shown = "".join(c if c.isprintable() else " " for c in text[:limit])
    return f'"{shown}…"' if len(text) > limit else f'"{shown}"'
