import io
import json

import numpy as np
import pytest
from ml_dtypes import bfloat16
from numpy import inf, nan
from numpy.testing import assert_array_equal

from movieclf import InputError, explain
from movieclf.scores.npy import read_scores
from movieclf.scores.pasted import MAX_VALUES, parse_scores, scores_as_text

PASTES = [
    ("0.2, 3, 10", [0.2, 3, 10], None),
    ("-1; -2; 1e3", [-1, -2, 1000], None),
    ("1,2,3,", [1, 2, 3], None),
    ("1000,5000,10000", [1000, 5000, 10000], None),
    ("100,200", [100, 200], None),
    ("1，−2，３", [1, -2, 3], None),
    ("7", [7], None),
    ("(1, 2,)", [1, 2], None),
    ("((1, 2),)", [[1, 2]], None),
    ("[[1], [2]]", [[1], [2]], None),
    ("[1, 2]\n[3, 4]", [[1, 2], [3, 4]], None),
    ("[1 2; 3 4]", [[1, 2], [3, 4]], None),
    ("1.5\r\n2.5\r\n\r\n", [1.5, 2.5], None),
    ("logits\n1\n2", [1, 2], None),
    ("cat\tdog\n1\t2\n3\t4", [[1, 2], [3, 4]], None),
    ("     a    b\n0  1.5  2.0\n1  3.0  4.0", [[1.5, 2], [3, 4]], None),
    ("a b\n0 2\n1 4", [[0, 2], [1, 4]], None),
    ("1,2,3\n4,5,6", [[1, 2, 3], [4, 5, 6]], None),
    ("1, 2, 3,\n4, 5", [1, 2, 3, 4, 5], None),
    ("0,2\n3\n10,5", [0.2, 3, 10.5], None),
    ("0,2\t3,5", [0.2, 3.5], None),
    ("0,2; 3; 10", [0.2, 3, 10], None),
    ("0    1.5\n1    2.5\ndtype: float64", [1.5, 2.5], "float64"),
    ('{"logits": [1, -Infinity, NaN]}', [1, -inf, nan], None),
    ('["1", "inf"]', [1, inf], None),
    ("x = [-float('inf'), np.nan, -math.inf, torch.inf]", [-inf, nan, -inf, inf], None),
    ("```python\nnp.array([1, 2], np.float16)  # scores\n```", [1, 2], "float16"),
    (">>> logits[0]\ntensor([1., 2.], requires_grad=True)", [1, 2], None),
    ("Out[12]: array([1, 2], dtype=int32)", [1, 2], None),
    ("tensor([[1., -inf]], device='cuda:0',\n       dtype=torch.bfloat16, grad_fn=<MulBackward0>)",
     [[1, -inf]], "bfloat16"),
    ("Parameter containing:\ntensor([1., 2.], requires_grad=True)", [1, 2], None),
    ("torch.tensor([1., 2.], device=torch.device('cuda', 0)).half()", [1, 2], "float16"),
    ("tensor(3.5)", [3.5], None),
    ("[tensor(1.), tensor(2., device='mps:0')]", [1, 2], None),
    ("[np.float32(1.5), np.float32(nan)]", [1.5, nan], "float32"),
    ("[array([1, 2]), array([3, 4])]", [[1, 2], [3, 4]], None),
    ("Array([1., 2.], dtype=bfloat16, weak_type=True)", [1, 2], "bfloat16"),
    ("tf.Tensor(\n[[1. 2.]\n [3. 4.]], shape=(2, 2), dtype=float16)", [[1, 2], [3, 4]], "float16"),
    ("<tf.Tensor: shape=(2,), dtype=float16, numpy=array([1., 2.], dtype=float16)>",
     [1, 2], "float16"),
    ("<tf.Variable 'w:0' shape=(1, 2) dtype=float32, numpy=\narray([[1., 2.]], dtype=float32)>",
     [[1, 2]], "float32"),
    ("y = F.log_softmax(torch.tensor([9., 2.]), dim=-1)", [9, 2], None),
    ("julia> softmax(Float32[2.5, Inf])", [2.5, inf], "float32"),
    ("2-element Vector{Float16}:\n 13.0\n -2.0", [13, -2], "float16"),
    ("[2025-01-02 08:00:01,123] [rank0] step 7 [3/10] got tensor([9., 3.]) ok", [9, 3], None),
    ("torch.Size([1, 2]) tensor([[9., 3.]])", [[9, 3]], None),
    ("std::array<double, 2> z{{3.5, 1.0}};", [[3.5, 1]], "float64"),
    ("float z[] = {9.f, -4f};", [9, -4], None),
    ("z <- c(1, -Inf)", [1, -inf], None),
    ("[1] -9 -8\n[3] -7 -6", [-9, -8, -7, -6], None),
    ("[1] -9 -8 -7", [-9, -8, -7], None),
    ("     [,1] [,2]\n[1,]  1  2\n[2,]  3  4", [[1, 2], [3, 4]], None),
    ("Variable containing:\n 1 2\n 3 4\n[torch.HalfTensor of size 2x2]",
     [[1, 2], [3, 4]], "float16"),
    ("f.py:9: RuntimeWarning: overflow in exp\n  e = np.exp(x[0])\n[8. 9.]", [8, 9], None),
    ("Loading...\nx: [1, 2]\nx again: [1., 2.]", [1, 2], None),
    ("logits: 1.5, 2.5", [1.5, 2.5], None),
    ("array([90., 88.])", [90, 88], "float64"),
    ("np.array([90, 88])", [90, 88], None),
    ("    z\n50  1.0\n70  2.0", [1, 2], None),
    (",a,b\n5,1,2\n9,3,4", [[1, 2], [3, 4]], None),
    ("1, 2\n# float16", [1, 2], "float16"),
]  # fmt: skip


@pytest.mark.parametrize(("text", "values", "dtype"), PASTES)
def test_what_consoles_and_spreadsheets_give_is_read(text, values, dtype):
    scores = parse_scores(text)
    assert_array_equal(scores.values, np.array(values, float), strict=True)
    assert (scores.format and scores.format.name) == dtype


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "no numbers"),
        ("[]", "no numbers"),
        ("1, two, 3", 'Entry 2: "two"'),
        ("n/a\n1\n2", "n/a"),
        ("about 1.5\n2", "about"),
        ("[1, null]", "null"),
        ("1,,3", "Entry 2 is empty"),
        ("1\t\t3", "Entry 2 is empty"),
        ("[[1, 2], [3]]", "row 1"),
        ("1 2\n3", "row 1"),
        ("[1, [2]]", "row 1"),
        ("[1, 2", "never closed"),
        ("[1, 2)", "no opening"),
        ("tensor([0.1,  ..., 0.9])", "np.save"),
        ("[1, …, 9]", "np.save"),
        ("torch.randn(3, 4)", "randn"),
        ("np.log([1, 2])", "log"),
        ("[0] * 5", "*"),
        ("-[1, 2]", "-"),
        ("10², 3", "10"),
        ("1e999", "too large"),
        ("1,5\n2,5", "1,5"),
        ("1,000, 5,000", "1,000"),
        ("1,5 2,5", "1,5"),
        ("1.5\n(2.5)", "minus sign"),
        ("1.5\t2\n3\t(4.5)", "minus sign"),
        ("[1,000, 2,000]", "1,000"),
        ("tensor([1,200, 2,500])", "1,200"),
        ("z\n50  1.0\n70  2.0", "could be an index"),
        ("a: [1, 2]\nb: [1, 3]", "Which do you mean"),
        ("tensor([1., 2.], dtype=torch.float8_e5m2)", "float8_e5m2"),
        ("tensor([nan, ..., nan])", "already NaN"),
        ("got [[1, 2], [3, x]]", '"x"'),
        ("tensor([1., 2.]) / 0.07", "/ 0.07"),
        ("100 * np.array([1, 2])", "100 *"),
        ("__import__('os').system('id')", "__import__"),
    ],
)
def test_a_bad_entry_is_named(text, named):
    with pytest.raises(InputError) as refusal:
        parse_scores(text)
    assert named in str(refusal.value)


def test_any_array_survives_being_printed(rng):
    for _ in range(60):
        shape = rng.integers(1, 6, rng.integers(1, 5))
        x = rng.choice([1.5, -2, 0, 1e-7, 3e12, inf, -inf, nan], shape)
        printed = repr(x), str(x), str(x.tolist()), json.dumps(x.tolist(), indent=1)
        for text in *printed, scores_as_text(x), scores_as_text(x, ","):
            assert_array_equal(parse_scores(text).values, x, strict=True)


def test_any_text_gives_numbers_or_a_one_line_refusal(rng):
    pieces = [*"[]()[],,;\n\t .-e'\"=<>{}:#", "1", "25", "000", "inf", "tensor", "dtype", "\0", "é"]
    read = 0
    for _ in range(6000):
        text = "".join(rng.choice(pieces, rng.integers(1, 9)))
        try:
            read += parse_scores(text).values.size > 0
        except InputError as error:
            assert "\n" not in str(error)
    assert read > 50


@pytest.mark.parametrize(
    "unit",
    ["[", "(", "[]", "1 ", "1,", "1\n", "a=", ",a=(", "tensor(", "<tf.a ", " ", "\t", ").to(", "{"],
)
def test_a_megabyte_of_one_thing_is_refused(unit):
    with pytest.raises(InputError):
        parse_scores(unit * (1_000_000 // len(unit)))


def test_the_limit_itself_is_accepted():
    assert parse_scores("1 " * MAX_VALUES).values.size == MAX_VALUES
    with pytest.raises(InputError, match="300,000"):
        parse_scores("1 " * (MAX_VALUES + 1))


def saved(x):
    np.save(file := io.BytesIO(), x)
    return file.getvalue()


@pytest.mark.parametrize("dtype", ["float16", bfloat16, ">f4", "float64"])
def test_npy_keeps_values_order_and_format(dtype):
    x = np.asfortranarray(np.arange(6).reshape(2, 3).astype(dtype))
    scores = read_scores(saved(x))
    assert scores.values.astype(float).tolist() == [[0, 1, 2], [3, 4, 5]]
    assert scores.format.name == np.dtype(dtype).name


def archived():
    np.savez(file := io.BytesIO(), x=np.zeros(2))
    return file.getvalue()


def test_what_was_ignored_or_assumed_is_said():
    assert '"epoch 3: tensor( … ) done"' in parse_scores("epoch 3: tensor([1., 2.]) done").note
    assert "float64" in explain("array([1., 2.])").note and "assumed" in explain("[1., 2.]").note
    assert "assumed" not in explain("[1., 2.]", "float32").note


def test_masked_entries_count_as_minus_infinity():
    report = explain(np.ma.array([1.0, 99.0], mask=[False, True]))
    assert report.row().reference.tolist() == [1, 0]


def test_npy_is_not_trusted(rng):
    good = saved(np.zeros(3))
    for data, named in [
        (saved(np.array([{}], object)), "pickled"),
        (good.replace(b"(3,), }" + b" " * 12, b"(3000000000000,), }"), "promises"),
        (good[:-8], "promises"),
        (good[:20], "damaged"),
        (saved(np.array(["a"])), "real numbers"),
        (b"PK\x03\x04", "zip"),
        (archived(), r"\.npz archive"),
        (b"\x02\0\0\0\0\0\0\0" + b'{"x":{}}', r"\.safetensors"),
    ]:
        with pytest.raises(InputError, match=named):
            read_scores(data)
    with pytest.raises(InputError, match="takes 2"):
        read_scores(good, max_values=2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_text_file_in_any_usual_encoding(encoding):
    assert read_scores("1.5\r\n−2\r\n".encode(encoding)).values.tolist() == [1.5, -2]
