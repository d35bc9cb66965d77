"""The four floating-point formats and their limits."""

import math
import re
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np

from movieclf.text.errors import InputError, quoted


@dataclass(frozen=True)
class Format:
    name: str
    dtype: np.dtype[Any]
    largest: float
    smallest_normal: float  # below this, numbers have fewer digits
    smallest: float
    epsilon: float  # the gap between 1 and the next number

    @classmethod
    def of(cls, scalar: type) -> "Format":
        dtype, info = np.dtype(scalar), ml_dtypes.finfo(scalar)  # type: ignore[no-untyped-call]
        limits = float(info.max), float(info.smallest_normal), float(info.smallest_subnormal)
        return cls(dtype.name, dtype, *limits, float(info.eps))

    @property
    def digits(self) -> int:
        """Significant decimal digits, roughly."""
        return round(-math.log10(self.epsilon))

    @property
    def exp_limit(self) -> float:
        """exp overflows above this."""
        return math.log(self.largest)

    @property
    def exp_floor(self) -> float:
        """exp rounds to 0 below this."""
        return math.log(self.smallest) - math.log(2)

    @property
    def wider(self) -> "Format | None":
        return next((f for f in (FLOAT32, FLOAT64) if f.dtype.itemsize > self.dtype.itemsize), None)

    def __repr__(self) -> str:
        return self.name


FLOAT16, BFLOAT16, FLOAT32, FLOAT64 = map(
    Format.of, (np.float16, ml_dtypes.bfloat16, np.float32, np.float64)
)
FORMATS = {f.name: f for f in (FLOAT16, BFLOAT16, FLOAT32, FLOAT64)}
DEFAULT_FORMAT = FLOAT32
_NICKNAMES = {
    "half": FLOAT16,
    "fp16": FLOAT16,
    "bf16": BFLOAT16,
    "single": FLOAT32,
    "fp32": FLOAT32,
    "double": FLOAT64,
    "fp64": FLOAT64,
}


def find_format(dtype: object) -> Format | None:
    """The format meant by a name, or by a numpy or PyTorch dtype."""
    name = str(getattr(dtype, "__name__", getattr(dtype, "name", dtype)))
    name = name.rpartition(".")[2].strip().lower()
    return FORMATS.get(name) or _NICKNAMES.get(name)


def named_format(dtype: object) -> Format | None:
    """The format of data of this type, or None for integers. Any other float is refused."""
    if other := re.search(
        r"(?i)\b(?:b?float|fp)(?:[468]|96|128)(?!\d)\w*|\bcomplex\w*", str(dtype)
    ):
        raise InputError(
            f"The numbers are {other[0]}, and the formats here are {', '.join(FORMATS)}. "
            "Cast them to the format in which your softmax runs."
        )
    return find_format(dtype)


def as_format(dtype: object) -> Format:
    if found := find_format(dtype):
        return found
    raise InputError(f"The format must be one of {', '.join(FORMATS)}, not {quoted(dtype)}.")
