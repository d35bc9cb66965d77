"""Guided cases, in the order of a lecture: numbers, a question to predict, and its answer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    name: str
    title: str  # which must not give the answer away
    x: str
    dtype: str
    question: str
    answer: str
    temperature: float = 1.0
    names: str = ""
    by_sum: bool = False  # x / sum(x) is drawn in place of naive softmax

    @property
    def text(self) -> str:
        """The format is part of the numbers, as in a paste: it is not the viewer's choice."""
        return f"{self.x}\n# {self.dtype}"


EXAMPLES = {
    example.name: example
    for example in (
        Example(
            "why-exp",
            "Why not divide by the sum?",
            "-2, 1, 3",
            "float32",
            "x / sum(x) also sums to 1, and needs no exp. What does it give for -2, 1, 3?",
            "-100%, 50% and 150%: no probabilities. exp makes every term positive and keeps "
            "the order: softmax gives 0.6%, 11.8% and 87.6%.",
            by_sum=True,
        ),
        Example(
            "shift",
            "Add 100 to every score",
            "101, 102, 103",
            "float64",
            "The scores 1, 2, 3 give 9.0%, 24.5% and 66.5%. What happens with 100 added to each?",
            "Nothing: 9.0%, 24.5% and 66.5% again. Adding 100 multiplies every exp by exp(100), "
            "which cancels. Only the gaps between scores count.",
        ),
        Example(
            "temperature",
            "Half the temperature",
            "1, 2, 3",
            "float32",
            "At T = 1 the top class has 66.5%. Does it get more or less at T = 0.5?",
            "More: 86.7%. Dividing by 0.5 doubles the gaps. As T falls to 0 the top class takes "
            "everything, and as T grows all classes become equal.",
            temperature=0.5,
        ),
        Example(
            "overflow",
            "Scores in the thousands",
            "1000, 5000, 10000",
            "float64",
            "float64 reaches 1.8e308. What does naive softmax give for 1000, 5000, 10000?",
            "NaN, three times. exp overflows above 709.78, so every term is inf. After "
            "subtracting 10000 the largest term is exp(0) = 1, and the answer is [0, 0, 1].",
        ),
        Example(
            "underflow",
            "Scores far below zero",
            "-1000, -1001, -1002",
            "float64",
            "No score is large, so nothing can overflow. Is naive softmax safe?",
            "No. Every exp rounds to 0, and 0 / 0 is NaN. The shift works in this direction too, "
            "and gives 66.5%, 24.5% and 9.0%.",
        ),
        Example(
            "zeros",
            "Two scores that just fit",
            "709.5, 709.5",
            "float64",
            "exp(709.5) just fits in float64. What does naive softmax give for two of them?",
            "[0, 0]. Each exp fits, but their sum does not, and a number divided by inf is 0. "
            "A check for NaN would pass this.",
        ),
        Example(
            "sums-to-one",
            "A result that sums to 1",
            "-17, -16.5",
            "float16",
            "In float16, naive softmax gives no NaN here, and sums to 1. Must it be right?",
            "No. Both exps round to 6e-8, float16's smallest number, so it gives 50.0% each. "
            "The true probabilities are 37.8% and 62.2%.",
        ),
        Example(
            "masked",
            "A masked row",
            "-1e9, -1e9, -1e9",
            "float16",
            "Attention masks a position by setting its score to -1e9. Does the shift save a row "
            "in which every position is masked?",
            "Not in float16, where -1e9 is stored as -inf and the shift gives NaN. In float32 "
            "the same row gives 33.3% each, so the NaN arrives with mixed precision.",
        ),
        # From OpenAI's public model. docs/teaching.md gives the method.
        Example(
            "gpt2",
            "GPT-2's next word",
            "-106.34534, -107.26325, -107.61723, -107.81532, -108.23956",
            "float32",
            "These are GPT-2's scores for its five best words after “The hero pulled her close "
            "for a”. What does naive softmax make of them in float32?",
            "NaN. float32's exp gives 0 below about −104, so this is 0 / 0. With the shift, "
            "“moment” gets 48.5% among these five, and “kiss” 11.2%.",
            names="moment, second, few, kiss, long",
        ),
    )
}
