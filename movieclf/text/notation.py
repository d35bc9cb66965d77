"""Numbers as people read them."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def number(value: float, digits: int = 4) -> str:
    """1000, 0.1353, 3.4e38, inf, NaN. Whole numbers of up to nine digits are never rounded."""
    value = float(value)
    if math.isnan(value):
        return "NaN"
    if value.is_integer() and abs(value) < 1e9:
        return str(int(value))
    text = f"{value:.{digits}g}"
    if 1 <= abs(value) < 1e6 and "e" in text:
        return f"{value:.0f}"
    return _short_exponent(text)


def exact(value: float) -> str:
    """The shortest text that reads back as the same float64."""
    text = "NaN" if math.isnan(value) else repr(float(value)).removesuffix(".0")
    return _short_exponent(
        np.format_float_scientific(value, trim="-") if text.endswith("000000") else text
    )


def score(value: float) -> str:
    """A score as it was typed; one that came from a float32 array, as numpy prints it."""
    typed = exact(value)
    if len(typed) > 12 and 1e-30 < abs(value) < 1e30 and float(np.float32(value)) == value:
        return exact(float(str(np.float32(value))))
    return typed


def percent(p: float, certain: bool = False) -> str:
    """88.1%. Rounding never turns a probability into 0% or, unless it is `certain`, 100%."""
    if not math.isfinite(p):
        return number(p)
    if 0.9995 <= p < 1.0005:
        return "100%" if certain else ">99.9%"
    if 0 <= p < 0.0005:
        return "<0.1%" if p else "0%"
    return f"{p:.1%}"


def probability(p: float) -> str:
    """0.8808, with as many more digits as it takes to show that it is not 1."""
    return next((text for d in range(4, 18) if (text := number(p, d)) != "1"), "1")


def probability_from_log(log_p: float) -> str:
    """The digits of a probability too small (2.2e-3909) or too near 1 (1 − 4.4e-28) for a float."""
    if -1e-5 < log_p < 0:
        return f"1 − {number(-math.expm1(log_p), 2)}"
    if not -math.inf < log_p < -700:
        return probability(math.exp(log_p))
    if log_p < -1e12:  # the logarithm itself has no digits left for a mantissa
        return f"exp({number(log_p, 3)})"
    exponent, fraction = divmod(log_p / math.log(10), 1)
    mantissa, _, carry = f"{10**fraction:.1e}".partition("e")
    return f"{mantissa}e{int(exponent) + int(carry)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int = 12, last: str = "and") -> str:
    """a, b and c."""
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def mark(right: bool) -> str:
    return "✓" if right else "✗"


def row_list(numbers: NDArray[np.intp], most: int = 5) -> str:
    """rows 3, 8, 9, 12, 40 and 466 more."""
    more = [f"{len(numbers) - most:,} more"] if len(numbers) > most else []
    return f"{'row' if len(numbers) == 1 else 'rows'} {listed([*map(str, numbers[:most]), *more])}"


def _short_exponent(text: str) -> str:
    mantissa, e, exponent = text.partition("e")
    return f"{mantissa}e{int(exponent)}" if e else text
