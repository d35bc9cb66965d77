import json
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import check_grad
from scipy.special import log_softmax, softmax

from movieclf import InputError, Model, train
from movieclf.core import blocks
from movieclf.core.entropy import cross_entropy
from movieclf.learning import evidence, reasons, training
from movieclf.learning.features import Design
from movieclf.learning.labels import labelled
from movieclf.learning.maps import Span, probability_map
from movieclf.learning.objective import Objective
from movieclf.learning.replay import Replay
from movieclf.learning.training import fit
from movieclf.learning.validation import cross_validate
from movieclf.tables.samples import example_model
from movieclf.teaching.films import TEST_FILMS
from tests.tools import need


def synthetic(rng, rows, genres=3):
    truth = np.arange(rows) % genres
    rates = np.array([[4, 1, 2], [1, 4, 2], [2, 2, 5]])[truth]
    return rng.poisson(rates).astype(float), np.array(["a", "b", "c"])[truth]


@pytest.fixture
def fixed_c(monkeypatch):
    monkeypatch.setattr(training, "best_c", lambda *_: 3.0)
    return need("sklearn.linear_model").LogisticRegression(C=3.0, tol=1e-10, max_iter=9999)


@pytest.mark.parametrize("genres", [2, 3])
@pytest.mark.parametrize("rows", [30, 3000])
def test_the_optimum_is_scikit_learns(genres, rows, rng, monkeypatch, fixed_c):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 30_000)
    counts, names = synthetic(rng, rows, genres)
    counts = np.column_stack([counts, counts[:, 0] + rng.uniform(0, 9, rows), counts[:, 1] - 3])
    counts = np.column_stack([counts, counts[:, 2] + 2, counts[:, 0] ** 4])
    # True counts are logged, and shrunk but never stretched. Measurements are logged and
    # standardised; a column with negative values is only standardised.
    inputs = np.log1p(np.abs(counts))
    inputs[:, 4] = counts[:, 4]
    inputs[:, 3:] /= inputs[:, 3:].std(0)
    expected = fixed_c.fit(inputs, names).predict_proba(inputs)
    model = train(counts, names)
    assert model.genres == list(fixed_c.classes_)
    assert_allclose(model.predict_proba(counts), expected, atol=2e-4)


@pytest.mark.parametrize(("signal", "bias"), [(0, 0), (1, 0), (4, 0), (2, 5)])
def test_the_penalty_is_where_laplaces_evidence_peaks(signal, bias, rng):
    """For two genres the Hessian is small enough to take whole, at scikit-learn's optimum."""
    f = rng.normal(0, 1, (150, 4))
    truth = (f @ rng.normal(0, signal, 4) + rng.logistic(size=150) > bias).astype(int)
    inputs = np.vstack([f.T, np.ones(150)])
    chosen = evidence.best_c(inputs, truth, 2)
    peer = need("sklearn.linear_model").LogisticRegression(C=chosen, tol=1e-10).fit(f, truth)
    p = peer.predict_proba(f)
    hessian = inputs * p.prod(1) @ inputs.T

    def log_evidence(c):
        precision = hessian + np.diag([1 / c] * 4 + [0])
        prior = (np.log(c / 3.5) / 1.2) ** 2
        return -(
            (peer.coef_**2).sum() / c + 4 * np.log(c) + np.linalg.slogdet(precision)[1] + prior
        )

    assert max(np.geomspace(1e-3, 1e3, 2000), key=log_evidence) == pytest.approx(chosen, rel=0.04)
    # With the bias integrated out. Two genres' weights differ by twice each one's own.
    of_weights = np.linalg.inv(np.linalg.inv(hessian)[:4, :4])
    curvatures = evidence._curvatures(inputs, p.T)[-1]
    assert_allclose(curvatures, 2 * np.linalg.eigvalsh(of_weights), rtol=1e-6)


def test_a_columns_range_and_kind_come_from_every_block(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 200)
    counts = np.tile([[0.0, 0, 5], [1, 1, 5]], (20, 1))
    counts[30, 0], counts[21, 1], counts[3, 2] = 4, 0.5, -5
    design = Design.of(counts)
    assert (design.low.tolist(), design.high.tolist()) == ([0, 0, -5], [4, 1, 5])
    spreads = np.log1p(counts[:, 0]).std(), 1, 1  # only the true count is left unstretched
    assert_allclose(design.inputs[:-1].std(1), spreads)


def test_a_column_that_differs_only_by_rounding_is_not_stretched():
    counts = np.array([[-1e9], [np.nextafter(-1e9, 0)]])
    assert Design.of(counts).scale.tolist() == [1]


def test_a_large_table_is_sampled_evenly_within_each_genre():
    films = labelled(np.zeros((23, 1)), [0.5] * 20 + [True, 1.0, 1])
    assert films.genres == [1, "0.5"]
    assert films.spread(5).tolist() == [20, 21, 22, 0, 5, 10, 15]
    model, _ = by_hand(WEIGHTS)
    counts = np.repeat(np.arange(6000.0)[:, None], 3, 1)
    assert_allclose(reasons.Typical.of(model, counts, np.arange(6000)).centre, 2998)


def test_on_iris_it_is_surer_than_either_of_scikit_learns_models(rng):
    counts, truth = need("sklearn.datasets").load_iris(return_X_y=True)
    seen, unseen = np.split(rng.permutation(150), [100])
    peer = need("sklearn.linear_model").LogisticRegression(max_iter=1000)
    ours, theirs = (
        need("sklearn.metrics").log_loss(truth[unseen], model.predict_proba(counts[unseen]))
        for model in (train(counts[seen], truth[seen]), peer.fit(counts[seen], truth[seen]))
    )
    assert ours < theirs


@pytest.mark.parametrize("rows", [200, 2001])
def test_one_more_film_moves_no_probability_far(rows, rng):
    counts, names = synthetic(rng, rows)
    before, after = (train(counts[:n], names[:n]).predict_proba(counts) for n in (rows - 1, rows))
    assert np.abs(after - before).max() < 0.06


def test_the_gradient_matches_finite_differences(rng):
    objective = Objective(Design.of(synthetic(rng, 9)[0]).inputs, np.arange(9) % 3, 3, 0.7)

    def part(index):
        return lambda flat: np.ravel(objective(flat.reshape(3, 4))[index]).squeeze()

    assert check_grad(part(0), part(1), rng.normal(0, 3, 12)) < 1e-5
    assert cross_entropy(log_softmax([[0.0], [-2000]], 0), np.array([1]))[0] == 2000


def test_a_frames_columns_go_by_name_and_its_missing_genres_are_skipped():
    frame = pd.DataFrame({"fights": [90, 2, 50], "kisses": [3, 80, 50]})
    model = train(frame, pd.array(["Action", "Romance", pd.NA], "string"))
    assert (model.columns, model.genres) == (["fights", "kisses"], ["Action", "Romance"])
    other = frame[["kisses", "fights"]].rename(columns=str.upper).assign(title="x")[:2]
    assert model.predict(other).tolist() == ["Action", "Romance"]
    assert model.predict(other.iloc[0]) == "Action" and not model.far_outside(other).any()
    with pytest.raises(InputError, match='needs a column "kisses"'):
        model.predict(frame.rename(columns={"kisses": "jokes"}))


def test_overlapping_trainings_leave_blas_as_they_found_it(rng):
    films, pools = labelled(*synthetic(rng, 3000)), need("threadpoolctl")
    first_in, second_in, during = threading.Event(), threading.Event(), set()

    def threads():
        return {p["num_threads"] for p in pools.threadpool_info() if p["user_api"] == "blas"}

    def first_step(*_):
        during.update(threads())
        first_in.set()
        second_in.wait(20)

    def elsewhere(change):  # a live thread that has set a limit keeps others from changing it
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(change).result()

    limits = elsewhere(lambda: pools.threadpool_limits(3, "blas"))
    with ThreadPoolExecutor(1) as worker:  # which outlives both, as a server's would
        first = worker.submit(fit, films, watch=first_step)
        first_in.wait(20)
        fit(films, watch=lambda *_: (second_in.set(), first.result(20)))
        after = threads()
    elsewhere(limits.restore_original_limits)
    assert (during, after) == ({1}, {3})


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
    assert reasons.headline(model, np.array([5.0, 5])) == "A tie, 50.0%"
    level = reasons.Pushes(0, 1, np.array([1.0, -1]), np.array([True, True]))
    assert reasons.sentence(model, np.array([5.0, 5]), ["a", "b"], level).startswith("No genre is")
    found = [reasons.doubts(model, np.array(film)) for film in ([5, 5], [500, 1], [9, 1])]
    assert found == [["too close to call"], ["far outside the training films"], []]
    edges = [[19, 1], [19.1, 1], [-8, 1], [-8.1, 1]]  # the range is 1 to 10
    assert model.far_outside(edges).tolist() == [False, True, False, True]


def test_the_working_adds_up_to_the_probabilities():
    model, film = example_model(), np.array([18.0, 90])
    bias, *terms, score, _ = reasons.working(model, film, model.columns, [0, 1])
    total = float(bias[2]) + sum(float(line[2].split("= ")[1]) for line in terms)
    assert total == pytest.approx(float(score[2]), abs=0.02)
    assert_allclose(softmax(np.float64(score[2:])), model.predict_proba(film), atol=0.005)


def test_the_working_shows_the_largest_terms_and_sums_the_rest():
    weights = np.column_stack([np.arange(14.0), np.r_[100, np.zeros(13)]])
    logged, film = np.arange(14) >= 12, np.r_[np.ones(12), 3, -3]
    model = Model(["a", "b"], [], logged, weights, np.zeros(2), film, film)
    lines = reasons.working(model, film, model.column_labels, [0, 1])
    assert lines[1] == ["count 1", "1", "× 0 = 0", "× 100 = 100"]
    assert lines[-5:-2] == [
        ["count 13", "log(1 + 3) = 1.39", "× 12 = 16.6", "× 0 = 0"],
        ["count 14", "−log(1 + 3) = -1.39", "× 13 = -18", "× 0 = 0"],
        ["2 more", "", "3", "0"],
    ]
    assert repr(model) == "Model(genres=['a', 'b'], columns=14)"


def test_the_replay_starts_level_falls_and_ends_at_the_model(rng):
    replay = Replay()
    model = fit(labelled(*synthetic(rng, 60)), watch=replay.add)
    steps = list(replay.snapshots.values())
    assert_allclose(steps[0].model.predict_proba([1, 2, 3]), 1 / 3)
    assert steps[0].loss == pytest.approx(np.log(3))
    assert (np.diff([step.loss for step in steps]) <= 0).all()
    assert_array_equal(steps[-1].model.weights, model.weights)
    while replay.last < 90:
        replay.add(model, 0)
    assert list(replay.snapshots) == [*range(41), 60, 80, 90]


@pytest.mark.parametrize("scale", [1, 7, 1e-4, 1e50])
def test_the_map_covers_the_films_and_shows_the_model(scale, rng):
    counts, names = synthetic(rng, 60)
    counts *= scale
    model = train(counts, names)
    across, up = Span.over(2, counts[:, 2]), Span.over(0, counts[:, 0])
    assert (
        across.low < counts[:, 2].min()
        and counts[:, 2].max() < across.high < 1.1 * counts[:, 2].max()
    )
    field = probability_map(model, across, up, counts[0], (10, 4))
    x, y = across.low + 0.75 * (across.high - across.low), up.low + 0.625 * (up.high - up.low)
    assert_allclose(field[2, 7], model.predict_proba([y, counts[0, 1], x]))
    assert probability_map(model, up, up, counts[0], (10, 4)).shape == (1, 10, 3)


def test_a_click_gives_a_count_with_no_more_digits_than_it_can_mean():
    counts, lengths = Span.over(0, np.array([3.0, 50])), Span.over(0, np.array([-1.0, 1.5]))
    assert (counts.low, counts.high) == (-3, 53)
    assert [counts.value_at(share) for share in (0, 0.51, 1)] == [0, 26, 53]
    assert [lengths.value_at(share) for share in (0, 0.3333)] == [-1.15, -0.22]
    assert Span.over(0, np.array([90.0, 100])).low == pytest.approx(89.4)
    assert Span.over(0, np.array([50.0, 50])).high == 53
    assert Span.over(0, np.array([0, 5000.0])).value_at(0.51) == 2560
    assert str(lengths.value_at(0.41)) == "0.0"  # and not -0.0


def by_hand(weights, columns=("fights", "jokes", "length")):
    """A model on the counts themselves, whose typical film is (10, 20, 2)."""
    limits = np.array([0, 0, 1.0]), np.array([20, 40, 3.0])
    model = Model(
        ["Action", "Comedy", "Drama"],
        list(columns),
        np.zeros(3, bool),
        np.array(weights),
        np.zeros(3),
        *limits,
    )
    return model, reasons.Typical.of(model, np.empty((0, 3)), np.arange(0))


WEIGHTS = [[0.3, 0, -1], [0, 0.2, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("film", "pushes", "words"),
    [
        ([12, 45, 2], [-0.6, 5, 0], "Comedy, mostly for its 45 jokes."),
        ([3, 21, 2], [2.1, 0.2, 0], "Comedy, mostly for having only 3 fights."),
        ([0, 21, 2], [3, 0.2, 0], "Comedy, mostly for having 0 fights."),
        ([10, 20, 2.5], [0, 0, 0.5], "Comedy, mostly for its high length, 2.5."),
        ([10, 20, 3], [0, 0, 1], "Comedy, mostly for its high length, 3."),
        ([30, 5, 2], [6, 3, 0], "Action, mostly for its 30 fights."),
        ([11, 19, 2], [-0.3, -0.2, 0], "Comedy, though no count speaks for it"),
        ([10, 99, 2], [0, 15.8, 0], "99 jokes. It is far outside the training films."),
    ],
)
def test_each_counts_push_and_the_sentence(film, pushes, words):
    (model, typical), film = by_hand(WEIGHTS), np.array(film, float)
    found = reasons.Pushes.of(model, film, typical)
    assert_allclose(found.sizes, pushes, atol=1e-12)
    assert found.strongest(1) == [np.abs(pushes).argmax()]
    assert words in reasons.sentence(model, film, model.columns, found)


def test_the_weightiest_columns_and_the_nearest_films_go_by_each_columns_spread():
    model, typical = by_hand([[0.01, 0, 0], [0, 0.2, 0], [5, 5, 6]])
    assert reasons.weightiest(model, typical) == [1, 2]
    films = np.array([[20, 0, 0], [0, 20, 0], [0, 0, 3.0]])
    assert reasons.distances(model, np.zeros(3), films, typical).tolist() == [4, 1, 9]
    assert reasons.distances(model, films[0], films, typical).tolist() == [0, 5, 13]
    assert reasons.headline(model, np.array([0, 10, 3.0])) == "Drama, 70.5%"
    assert reasons.likeliest(model, np.array([0, 10, 3.0]), 2) == [1, 2]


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


@pytest.mark.parametrize(("key", "value"), [("genres", ["a", "a"]), ("columns", ["fights"])])
def test_a_model_whose_names_do_not_fit_is_refused(key, value):
    with pytest.raises(InputError, match=key):
        Model.from_json(json.dumps(json.loads(VERSION_1) | {key: value}))
    with pytest.raises(InputError, match="Give a row of 2 counts"):
        Model.from_json(VERSION_1).predict([1, 2, 3])


@pytest.mark.parametrize(
    ("counts", "genres", "named"),
    [
        ([[1], [2]], "aa", 'only "a"'),
        ([[1], [np.nan]], "ab", r"counts\[1, 0\]"),
        ([[1], [1e101]], "ab", r"counts\[1, 0\]"),
        ([[-1e101], [1]], "ab", r"counts\[0, 0\]"),
        ([[1], [2]], "abc", "3 genres"),
        (np.ones((2, 201)), "ab", "200"),
        (np.ones((101, 1)), range(101), "100"),
    ],
)
def test_what_cannot_be_learned_is_named(counts, genres, named):
    with pytest.raises(InputError, match=named):
        train(counts, genres)


def test_cross_validation_agrees_with_scikit_learns(rng, fixed_c):
    counts, names = synthetic(rng, 90)
    order = np.argsort(names, kind="stable")
    folds = need("sklearn.model_selection")
    split = folds.PredefinedSplit(np.arange(90) % 5)
    p = folds.cross_val_predict(
        fixed_c, np.log1p(counts[order]), names[order], cv=split, method="predict_proba"
    )
    metrics, guessed = need("sklearn.metrics"), np.array(list("abc"))[p.argmax(1)]
    found = cross_validate(labelled(counts, names), ["x", "y", "z"])
    model, majority = found.methods
    assert model.log_loss == pytest.approx(metrics.log_loss(names[order], p), abs=1e-3)
    assert_array_equal(found.confusion, metrics.confusion_matrix(names[order], guessed))
    assert (majority.accuracy, majority.log_loss) == pytest.approx((1 / 3, np.log(3)))


def test_the_count_rules_ties_score_as_a_coin_toss():
    counts = [[1, 5]] * 4 + [[0, 0]] * 4 + [[5, 1]] * 4
    films = labelled(counts, ["Action"] * 8 + ["romance"] * 4)
    rule = cross_validate(films, ["Kiss scenes", "Fights"]).methods[2]
    assert (rule.name, rule.accuracy, rule.ties) == ("Count rule", 10 / 12, 4)
    assert len(cross_validate(films, ["jokes", "fights"], (done := []).append).methods) == 2
    assert done == [0.2, 0.4, 0.6, 0.8, 1]


@pytest.mark.parametrize(
    ("genres", "lack"), [("aaabbb", "there are 6"), ("aaaaaaaaab", '"b" has only one')]
)
def test_too_few_films_to_measure_are_told_what_is_lacking(genres, lack):
    with pytest.raises(InputError, match=lack):
        cross_validate(labelled(np.ones((len(genres), 1)), genres), [])


def test_genres_that_look_like_numbers_stay_text_and_half_named_columns_go_by_place():
    model = train(pd.DataFrame({"a": [9, 1], 0: [1, 9]}), ["1.0", "nan"])
    assert list(model.genres) == ["1.0", "nan"]
    assert list(model.predict(pd.DataFrame({0: [9], "a": [1]}))) == ["1.0"]


def test_a_saved_model_with_one_bad_name_is_refused():
    saved = json.loads(example_model().to_json())
    saved["columns"][1] = 7
    with pytest.raises(InputError, match="columns"):
        Model.from_json(json.dumps(saved))
