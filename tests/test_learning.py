import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import check_grad
from scipy.special import softmax

from movieclf import InputError, Model, train
from movieclf.core import blocks
from movieclf.learning import verdict
from movieclf.learning.maps import probability_map
from movieclf.learning.samples import example_model
from movieclf.learning.training import C, cross_entropy, fit, labelled
from movieclf.learning.validation import cross_validate
from movieclf.teaching.films import TEST_FILMS
from tests.tools import need


def synthetic(rng, rows, genres=3):
    truth = np.arange(rows) % genres
    rates = np.array([[4, 1, 2], [1, 4, 2], [2, 2, 5]])[truth]
    return rng.poisson(rates).astype(float), np.array(["a", "b", "c"])[truth]


@pytest.mark.parametrize("genres", [2, 3])
@pytest.mark.parametrize("rows", [30, 3000])
def test_the_optimum_is_scikit_learns(genres, rows, rng, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 30_000)
    counts, names = synthetic(rng, rows, genres)
    # Poisson counts are best taken as they are, which only a large table can show.
    inputs = np.log1p(counts) if rows < 200 else 0.6 * counts / counts.std(0)
    peer = need("sklearn.linear_model").LogisticRegression(C=C, tol=1e-10)
    expected = peer.fit(inputs, names).predict_proba(inputs)
    model = train(counts, names)
    assert model.genres == list(peer.classes_)
    assert_allclose(model.predict_proba(counts), expected, atol=2e-4)


def test_a_large_table_of_skewed_counts_stays_logged(rng):
    truth = np.arange(1000) % 2
    assert train(rng.lognormal(3 + truth[:, None], 1.2, (1000, 2)).round(), truth).logged.all()


def test_the_gradient_matches_finite_differences(rng):
    truth = rng.integers(0, 3, 5)

    def part(index):
        return lambda flat: np.ravel(cross_entropy(flat.reshape(3, 5), truth)[index]).squeeze()

    assert check_grad(part(0), part(1), rng.normal(0, 3, 15)) < 1e-5
    assert cross_entropy(np.array([[0.0], [-2000]]), np.array([1]))[0] == 2000


def test_two_films_teach_it_the_exercise_modestly():
    model = example_model()
    counts = [*(film.counts for film in TEST_FILMS), [10, 0], [0, 10]]
    assert list(model.predict(counts)) == [*(f.genre for f in TEST_FILMS), "Action", "Love story"]
    assert model.predict_proba(counts).max() < 0.97


def test_row_and_column_order_change_nothing(rng):
    counts, names = synthetic(rng, 60)
    shuffled = rng.permutation(60)
    other = train(counts[shuffled, ::-1], names[shuffled])
    assert_allclose(
        other.predict_proba(counts[:, ::-1]), train(counts, names).predict_proba(counts)
    )
    assert train(counts, names).to_json() == train(counts, names).to_json()


@pytest.mark.parametrize(
    "column", [lambda v: v * 1e-6, lambda v: v - 5.5, lambda v: v + 1e6, lambda v: v * 1e90]
)
def test_tiny_negative_offset_and_huge_values_are_learned_from(column, rng):
    values = np.append(rng.uniform(1, 4, 20), rng.uniform(7, 10, 20))
    counts, genres = np.column_stack([column(values), np.full(40, 3)]), [0] * 20 + [1] * 20
    assert np.mean(train(counts, genres).predict(counts) == genres) >= 0.95


def test_it_says_when_a_film_is_close_or_far_outside():
    model = train([[10, 1], [1, 10], [5, 5]], ["a", "b", None])
    assert verdict.verdict(model, np.array([5.0, 5])) == "A tie, 50.0%, too close to call"
    assert model.far_outside([[10, 0], [500, 1], [-50, 1]]).tolist() == [False, True, True]


def test_the_working_adds_up_to_the_probabilities():
    model, film = example_model(), np.array([18.0, 90])
    bias, *terms, score, _ = verdict.working(model, film, model.columns, [0, 1])
    total = float(bias[2]) + sum(float(line[2].split("= ")[1]) for line in terms)
    assert total == pytest.approx(float(score[2]), abs=0.02)
    assert_allclose(softmax(np.float64(score[2:])), model.predict_proba(film), atol=0.005)


def test_the_replay_starts_level_falls_and_ends_at_the_model(rng):
    steps = []
    model = fit(labelled(*synthetic(rng, 60)), watch=steps.append)
    assert_allclose(steps[0].model.predict_proba([1, 2, 3]), 1 / 3)
    assert (np.diff([step.loss for step in steps]) <= 0).all()
    assert_array_equal(steps[-1].model.weights, model.weights)


@pytest.mark.parametrize("scale", [1, 7, 1e-4, 1e50])
def test_the_map_covers_the_films_and_shows_the_model(scale, rng):
    counts, names = synthetic(rng, 60)
    counts *= scale
    model = train(counts, names)
    field = probability_map(model, counts, (2, 0), counts[0])
    assert field.across.ends[0] <= counts[:, 2].min() and counts[:, 2].max() <= field.across.ends[1]
    assert len(field.x) < 600
    spot = [field.y[7], counts[0, 1], field.x[7]]
    assert field.probability[7] == pytest.approx(model.predict_proba(spot).max())


VERSION_1 = """{"format": "movieclf-model", "version": 1, "genres": ["a", "b"],
"columns": ["fights", "mood"], "logged": [true, false], "weights": [[1, -1], [0.5, 0]],
"bias": [0, 2], "low": [0, -1], "high": [9, 1]}"""


def test_a_version_1_model_opens_and_a_saved_one_is_unchanged(rng):
    expected = softmax([np.log(4) - 1, 2 - np.log(4)])
    assert_allclose(Model.from_json(VERSION_1).predict_proba([3, -2]), expected)
    counts, names = synthetic(rng, 30)
    model = train(counts, names, ["x", "y", "z"])
    assert_array_equal(
        Model.from_json(model.to_json()).predict_proba(counts), model.predict_proba(counts)
    )


@pytest.mark.parametrize("key", json.loads(VERSION_1))
@pytest.mark.parametrize("value", [None, "x", [[1]], [float("nan")] * 2, 2])
def test_a_damaged_model_is_refused(key, value):
    with pytest.raises(InputError):
        Model.from_json(json.dumps(json.loads(VERSION_1) | {key: value}))


@pytest.mark.parametrize(
    ("counts", "genres", "named"),
    [
        ([[1], [2]], "aa", 'only "a"'),
        ([[1], [np.nan]], "ab", r"counts\[1, 0\]"),
        ([[1], [2]], "abc", "3 genres"),
        (np.ones((2, 201)), "ab", "200"),
        (np.ones((101, 1)), range(101), "100"),
    ],
)
def test_what_cannot_be_learned_is_named(counts, genres, named):
    with pytest.raises(InputError, match=named):
        train(counts, genres)


def test_cross_validation_agrees_with_scikit_learns(rng):
    counts, names = synthetic(rng, 90)
    order = np.argsort(names, kind="stable")
    folds = need("sklearn.model_selection")
    peer = need("sklearn.linear_model").LogisticRegression(C=C, tol=1e-10)
    split = folds.PredefinedSplit(np.arange(90) % 5)
    p = folds.cross_val_predict(
        peer, np.log1p(counts[order]), names[order], cv=split, method="predict_proba"
    )
    metrics, guessed = need("sklearn.metrics"), np.array(list("abc"))[p.argmax(1)]
    found = cross_validate(labelled(counts, names), ["x", "y", "z"])
    model, majority = found.scores
    assert model.log_loss == pytest.approx(metrics.log_loss(names[order], p), abs=1e-3)
    assert_array_equal(found.confusion, metrics.confusion_matrix(names[order], guessed))
    assert (majority.accuracy, majority.log_loss) == pytest.approx((1 / 3, np.log(3)))


def test_the_count_rules_ties_score_as_a_coin_toss():
    counts = [[1, 5]] * 4 + [[0, 0]] * 4 + [[5, 1]] * 4
    films = labelled(counts, ["Action"] * 8 + ["romance"] * 4)
    rule = cross_validate(films, ["Kiss scenes", "Fights"]).scores[2]
    assert (rule.name, rule.accuracy, rule.ties) == ("Count rule", 10 / 12, 4)
    with pytest.raises(InputError, match="Too few films"):
        cross_validate(films.subset(np.arange(5, 11)), [])
