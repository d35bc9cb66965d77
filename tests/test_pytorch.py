"""Live tensors, the PyTorch snippets and watch. These skip where PyTorch is not installed."""

import inspect
import io
import subprocess
import sys

import numpy as np
import pytest
import scipy.special

import movieclf
from movieclf import InputError, explain
from movieclf.scores.npy import read_scores
from tests.test_diagnosis import CASES
from tests.tools import need_torch

INF = float("inf")


@pytest.fixture
def torch():
    torch = need_torch()
    torch.manual_seed(0)
    return torch


def here(offset=0):
    return f"{__file__}:{inspect.currentframe().f_back.f_lineno + offset}"


@pytest.mark.parametrize(("x", "dtype", "options"), [case[:3] for case in CASES])
def test_each_snippet_runs_and_one_that_is_said_to_work_does(torch, x, dtype, options):
    with np.errstate(all="ignore"):
        gaps = np.minimum(x, 1e300) - np.minimum(x, 1e300).max()
        truth = scipy.special.log_softmax(gaps / max(options.get("temperature", 1), 1e-300))
    report = explain(x, dtype, true_class=0, **options)
    for fix in filter(None, [*report.fixes, report.loss.fix]):
        exec(fix.torch, names := {"torch": torch, "x": torch.tensor(x, dtype=torch.float64)})
        if not fix.worked:  # PyTorch's own kernels may do better than the textbook's
            assert {"p", "log_p"} & set(names)
        elif "loss" in names:
            assert names["loss"].item() == pytest.approx(-truth[0], rel=0.02, abs=0.02)
        elif "log_p" in names:
            assert names["log_p"].tolist() == pytest.approx(truth, rel=0.02, abs=0.02)
        elif max(x) <= -1e9:
            assert not names["p"].isnan().any()
        else:
            assert np.abs(names["p"].double().numpy() - np.exp(truth)).sum() <= 0.02


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_a_live_tensor_keeps_its_format(torch, dtype):
    x = torch.tensor([96.0, 2.0], dtype=getattr(torch, dtype), requires_grad=True) * 1
    report = explain(x)
    assert (report.dtype, report.scores.tolist()) == (dtype, [96, 2])
    assert movieclf.check_answer(x, x.softmax(-1)).verdict == "correct"
    with pytest.raises(InputError, match="float8"):
        explain(x.to(torch.float8_e4m3fn))


def test_a_pt_file_is_told_what_it_is(torch):
    torch.save(torch.ones(2), file := io.BytesIO())
    with pytest.raises(InputError, match=r"PyTorch \.pt file.*torch\.load"):
        read_scores(file.getvalue())


def test_the_first_failure_is_printed_with_its_line_and_follows_dim(torch, capsys):
    x = torch.zeros(2, 3, dtype=torch.float16)
    x[:, 1] = -INF
    with movieclf.watch() as watched:
        x.softmax(-1)
        p, line = x.softmax(0), here()
        p.log_softmax(-1)  # only an echo
    (finding,) = watched.findings
    assert finding.place == line and capsys.readouterr().err == f"{finding}\n"
    assert (finding.report.dtype, finding.report.stable) == ("float16", {"all-masked": 1})
    assert "dim 1 index 1" in str(finding)


@pytest.mark.parametrize("way", ["training", "fast path", "inference mode", "encoder layer"])
def test_it_sees_inside_attention(torch, way):
    layer = torch.nn.TransformerEncoderLayer(8, 2, 16, batch_first=True).train(way == "training")
    x, padding = torch.randn(2, 3, 8), torch.tensor([[False] * 3, [True] * 3])
    context = {"training": torch.enable_grad, "inference mode": torch.inference_mode}
    with context.get(way, torch.no_grad)(), movieclf.watch() as watched:
        line = here(2 if way == "encoder layer" else 4)
        if way == "encoder layer":
            out = layer(x, src_key_padding_mask=padding)
        else:
            out, _ = layer.self_attn(x, x, x, key_padding_mask=padding)
    assert out.isnan().any()
    (finding,) = watched.findings
    assert (finding.place, finding.report.stable) == (line, {"all-masked": 6})


@pytest.mark.parametrize("inference", [False, True])
@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("x.exp()", "exp(20) is above"),
        ("x.clone().exp_()", "exp(20) is above"),
        ("(e := (x - 60).exp()) / e.sum(-1, keepdim=True)", "exp underflows"),
        ("x.softmax(-1).log()", "rounded to 0"),
        ("x.softmax(-1)[[0], [0]].log()", "log_softmax"),
        ("(e := (x - 20).exp()).div(e.sum()).log()", "rounded to 0"),
        ("F.cross_entropy(x * 4000, torch.tensor([0]))", "already inf"),
        ("F.cross_entropy(x.log(), torch.tensor([0]))", "a true class is masked"),
        ("F.scaled_dot_product_attention(*[x[None, None].float() * 1e19] * 3)", "attention"),
    ],
)
def test_each_kind_of_failure_is_found(torch, code, words, inference):
    names = {"x": torch.tensor([[0.0, 20.0]]).half(), "torch": torch, "F": torch.nn.functional}
    with torch.inference_mode(inference), movieclf.watch() as watched:
        eval(code, names)
    assert words in " ".join(str(watched.findings[0]).split())


def test_it_changes_nothing_and_healthy_masks_pass_in_silence(torch, capsys):
    layer, x = torch.nn.TransformerEncoderLayer(8, 2, 16, 0, batch_first=True), torch.randn(2, 4, 8)
    causal = torch.nn.Transformer.generate_square_subsequent_mask(4)

    def one_pass():
        layer.zero_grad()
        out = layer(x, causal)
        torch.nn.functional.cross_entropy(out[:, 0], torch.tensor([1, 2])).backward()
        masked = (x[..., :4] + causal).softmax(-1).log()
        torch.ones(4, 4).tril().log(), causal.exp(), torch.empty(0, 3).exp()
        torch.ones(3, device="meta").softmax(0)
        return [out, masked, *(p.grad.clone() for p in layer.parameters())]

    plain = one_pass()
    with movieclf.watch() as watched:
        seen = one_pass()
    assert all(map(torch.equal, plain, seen))
    assert (watched.findings, capsys.readouterr().err) == ([], "")


def test_findings_are_bounded_and_a_large_tensor_gives_one_row(torch):
    x = torch.zeros(3, 1000, 1000)
    x[2, 7] = -INF
    with movieclf.watch() as watched:
        x.softmax(-1)
        for line in range(30):
            exec("\n" * line + "for _ in range(3): x.softmax(-1)", {"x": x[2, 7]})
    assert len(watched.findings) == len({finding.place for finding in watched.findings}) == 10
    assert watched.findings[0].report.shape == (1000,) and "(2, 7)" in str(watched.findings[0])


def test_pytorch_is_imported_only_when_watch_is_called():
    code = (
        "import movieclf, sys; movieclf.watch, movieclf.explain([1]); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"False"
