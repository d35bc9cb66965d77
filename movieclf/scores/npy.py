"""Scores from a file: numpy's .npy without pickle, or text."""

import io
import math
import warnings

import numpy as np
from numpy.lib import format as npy

from movieclf.core.formats import BFLOAT16, find_format
from movieclf.scores.pasted import MAX_CHARACTERS, Scores, parse_scores, too_many_values
from movieclf.text.errors import InputError
from movieclf.text.files import decoded


def read_scores(data: bytes, max_values: float = math.inf) -> Scores:
    if data.startswith(npy.MAGIC_PREFIX):
        return _array(data, max_values)
    if advice := _other_container(data):
        raise InputError(advice)
    if len(data) > 2 * MAX_CHARACTERS:
        raise too_many_values()
    return parse_scores(decoded(data))


def _other_container(data: bytes) -> str:
    """What a file of several arrays is, and how to go on. Loading a pickle could run code."""
    then = "and give the tensor to movieclf.explain(x), which keeps its format."
    if data[8:10] == b'{"' and int.from_bytes(data[:8], "little") < len(data):
        return f"This is a .safetensors file. Load it with safetensors.torch.load_file, {then}"
    if data.startswith(b"PK\x03\x04") and b".npy" in data[:400]:
        return (
            "This is an .npz archive, which can hold several arrays. Save the one you want with "
            "np.save('x.npy', np.load('x.npz')[name]), and open that."
        )
    if data.startswith(b"\x80") or (data.startswith(b"PK\x03\x04") and b".pkl" in data[:400]):
        return f"This is a PyTorch .pt file or a pickle. Load it with torch.load, {then}"
    if data.startswith(b"PK\x03\x04"):
        return "This is a workbook or a zip archive. Paste the cells, or save them as CSV."
    return ""


def _array(data: bytes, max_values: float) -> Scores:
    """The header is checked against the file's size: np.load would allocate what it claims."""
    stream = io.BytesIO(data)
    try:
        with warnings.catch_warnings(action="ignore"):  # about headers written by Python 2
            first = npy.read_magic(stream) == (1, 0)
            read_header = npy.read_array_header_1_0 if first else npy.read_array_header_2_0
            shape, fortran_order, dtype = read_header(stream)
    except Exception:  # numpy lets through whatever parsing a damaged header raises
        raise InputError("The .npy file's header is damaged. Save the array again.") from None

    if dtype.kind == "V" and dtype.itemsize == 2 and not dtype.names and not dtype.shape:
        dtype = BFLOAT16.dtype  # np.save has no name for it
    elif dtype.kind not in "fiub":
        held = (
            "pickled objects, which are never loaded" if dtype.hasobject else f"{dtype.name} data"
        )
        raise InputError(f"The .npy file holds {held}. Save an array of real numbers.")
    count, present = math.prod(shape), (len(data) - stream.tell()) // dtype.itemsize
    if min(shape, default=1) < 0 or len(shape) > 32 or count > present:
        raise InputError(
            f"The .npy file's header promises shape {str(shape)[:80]}, but the file holds "
            f"{present:,} values. Save the array again."
        )
    if not count:
        raise InputError("The .npy file holds no numbers.")
    if count > max_values:
        raise InputError(
            f"The file holds {count:,} values, and the page takes {max_values:,}. "
            "The command movieclf explain takes any number."
        )
    values = np.frombuffer(data, dtype, count, stream.tell())
    shape = tuple(map(int, shape)) or (1,)
    return Scores(values.reshape(shape, order="F" if fortran_order else "C"), find_format(dtype))
