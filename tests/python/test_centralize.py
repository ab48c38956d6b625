"""The default estimator, and what all estimators share."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import genetile as gt
from genetile._matrix import as_matrix
from reference.centralization_mode import Estimator

both_kinds = pytest.mark.parametrize("estimator", ["mode", "median"])


def counts(seed=0, n_genes=3000, n_samples=8, level=4.5, depth=0.4, regulated=0.0, affected=None):
    """Return negative binomial counts, and their true log2 factors."""
    rng = np.random.default_rng(seed)
    depths = rng.normal(0, depth, n_samples)
    means = rng.lognormal(level, 1.5, (n_genes, 1)) * 2**depths
    induced = rng.random(n_genes) < regulated
    means[induced, : affected or n_samples // 2] *= 2 ** rng.uniform(1, 3, (induced.sum(), 1))
    return rng.poisson(rng.gamma(20, means / 20)).astype(float), depths - depths.mean()


def labelled(X):
    return pd.DataFrame(X).rename(index="g{}".format, columns="s{}".format)


def error(fit, truth):
    return np.std(np.log2(fit.factors) - truth)


@pytest.mark.parametrize(
    ("case", "limit"),
    [
        ({}, 0.015),
        ({"n_samples": 2}, 0.015),
        ({"level": 1.5, "depth": 1.5}, 0.03),
        ({"regulated": 0.3}, 0.035),
        ({"regulated": 0.3, "n_samples": 2}, 0.08),
        ({"regulated": 0.3, "n_samples": 40, "affected": 1}, 0.025),
        ({"regulated": 0.3, "n_genes": 20000}, 0.025),
        ({"regulated": 0.3, "level": 1.5, "depth": 1.5}, 0.08),
        ({"level": -3.5, "n_genes": 10000, "n_samples": 60}, 0.06),
    ],
    ids=str,
)
@pytest.mark.parametrize("seed", range(3))
def test_recovers_the_true_factors(case, limit, seed):
    X, truth = counts(seed, **case)
    assert error(gt.centralize(X), truth) < limit


@pytest.mark.parametrize(
    "case",
    [
        {},
        {"n_samples": 2},
        {"level": 1.5, "depth": 1.5},
        {"regulated": 0.3},
        {"regulated": 0.3, "affected": 1},
        {"regulated": 0.3, "n_genes": 3000, "n_samples": 4},
        {"regulated": 0.3, "level": 1.5, "depth": 1.5},
    ],
    ids=str,
)
@pytest.mark.parametrize("scale", ["counts", "linear"])
@pytest.mark.parametrize("seed", range(2))
def test_the_core_agrees_with_the_plain_version(case, scale, seed):
    X, _ = counts(seed, **{"n_genes": 1000, "n_samples": 6} | case)
    if scale == "linear":
        X = X + np.random.default_rng(seed).random(X.shape)
    fit = gt.centralize(X, scale=scale)
    expected = Estimator(X, counts=scale == "counts").log2_factors()
    assert np.abs((np.log2(fit.factors) - expected) / fit.standard_errors).max() < 0.5


def test_precise_replicates_do_not_make_the_fit_overshoot():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        means = rng.lognormal(4, 2.5, (3000, 1)) * rng.lognormal(0, 0.05, (3000, 7))
        means[:900, ::2] /= 2 ** rng.uniform(1, 3, (900, 1))
        assert error(gt.centralize(rng.poisson(means)), 0) < 0.02


def test_intensities_with_a_background_subtracted():
    X, truth = counts(regulated=0.3)
    X += np.random.default_rng(0).normal(0, 40, X.shape)
    assert error(gt.centralize(X), truth) < 0.06


@pytest.mark.parametrize("transform", [lambda X: np.log2(X + 1e-3), lambda X: np.log2(np.clip(X, 100, 3000))])
def test_a_floor_does_not_pass_for_the_mode(transform):
    X, truth = counts(regulated=0.2)
    X[:1500] = 0
    assert error(gt.centralize(transform(X), scale="log2"), truth) < 0.09


def test_regulated_genes_get_little_weight():
    X, _ = counts(level=7)
    X[:600, :4] *= 5
    weights = gt.centralize(X).genes.weight
    assert weights[:600].mean() < weights[600:].mean() / 20


@pytest.mark.parametrize(("estimator", "regulated"), [("mode", 0), ("mode", 0.3), ("median", 0), ("mean", 0)])
def test_standard_errors_cover_the_truth(estimator, regulated):
    scores = []
    for seed in range(40):
        X, truth = counts(seed, n_genes=1000, n_samples=10, level=7, regulated=regulated)
        fit = gt.centralize(X, estimator=estimator)
        scores.append((np.log2(fit.factors) - truth) / fit.standard_errors)
    assert 0.89 < np.mean(np.abs(scores) < 1.96) < 0.99


@pytest.mark.parametrize(("estimator", "n_samples"), [("mode", 2), ("mode", 6), ("median", 12)])
@pytest.mark.parametrize("case", [{}, {"level": 1.5, "depth": 1.5}], ids=["deep", "shallow"])
def test_standard_errors_allow_for_the_bias_that_regulation_leaves(estimator, n_samples, case):
    scores = []
    for seed in range(60):
        X, truth = counts(seed, n_genes=6000, n_samples=n_samples, regulated=0.3, **case)
        fit = gt.centralize(X, estimator=estimator)
        scores.append(np.abs(np.log2(fit.factors) - truth) / fit.standard_errors)
    assert np.mean(np.less(scores, 1.96)) > 0.85
    assert np.median(scores) > 0.25


def communities(seed, n_taxa, ubiquity):
    """Return equally deep samples from three sites, whose taxa have little to do with one another's."""
    rng = np.random.default_rng(seed)
    sites = rng.lognormal(0, 2, (n_taxa, 3)) * np.where(rng.random((n_taxa, 3)) < 0.4, 1, ubiquity)
    shares = sites.repeat(4, axis=1) * rng.lognormal(0, 0.7, (n_taxa, 12))
    return rng.multinomial(5000, (shares / shares.sum(axis=0)).T).T


@pytest.mark.parametrize(("n_taxa", "ubiquity"), [(30, 0.01), (300, 0.01), (300, 0.0005)])
def test_weak_evidence_leaves_the_factors_near_the_library_size(n_taxa, ubiquity):
    for seed in range(20):
        factors = gt.centralize(communities(seed, n_taxa, ubiquity)).factors
        assert factors.max() / factors.min() < 10


def test_the_plain_version_falls_back_on_the_library_size_alike():
    X = communities(0, 300, 0.01).astype(float)
    assert np.log2(gt.centralize(X).factors) == pytest.approx(Estimator(X, counts=True).log2_factors(), abs=0.02)


def test_strong_evidence_carries_the_factors_far_from_the_library_size():
    X, truth = counts()
    X[0, :4] = 30 * X[:, :4].sum(axis=0)
    assert error(gt.centralize(X), truth) < 0.02


@pytest.mark.parametrize("resting", [0, 1])
def test_genes_switched_on_in_shallow_counts_are_no_weak_evidence(resting):
    rng = np.random.default_rng(0)
    means = np.tile(rng.lognormal(-1, 1.5, (600, 1)), 50)
    means[:30] *= resting
    means[:30, :12] = rng.uniform(10, 50, (30, 1))
    assert error(gt.centralize(rng.poisson(means)), 0) < 0.1


def test_a_real_table_of_communities_keeps_its_depths(real_data):
    table = gt.read(real_data / "formats/qiime_feature-table.tsv").to_numpy(int)
    for rate in np.linspace(0.5, 1, 20):
        X = np.random.default_rng(0).binomial(table, rate)
        assert np.ptp(np.log2(gt.centralize(X).factors / X.sum(axis=0))) < 2


@both_kinds
@pytest.mark.parametrize("n_different", [1, 5])
def test_a_tissue_is_not_flagged_for_being_different(estimator, n_different):
    rng = np.random.default_rng(0)
    X = rng.lognormal(6, 1.5, (3000, 1)) * rng.lognormal(0, 0.1, (3000, 30))
    X[:, :n_different] *= rng.lognormal(0, 0.8, (3000, 1))
    assert not gt.centralize(X, estimator=estimator).samples.poor_fit.any()


@both_kinds
def test_a_sample_that_fits_badly_is_flagged(estimator):
    X, _ = counts()
    assert not gt.centralize(X, estimator=estimator).samples.poor_fit.any()
    np.random.default_rng(0).shuffle(X[:, 3])
    fit = gt.centralize(labelled(X), estimator=estimator)
    assert list(fit.samples.index[fit.samples.poor_fit]) == ["s3"]
    assert "'s3'" in fit.notes[-1]


@both_kinds
@pytest.mark.parametrize("partners", [4, "all"])
def test_neither_order_nor_threads_nor_storage_change_a_bit(estimator, partners):
    X, _ = counts(n_samples=30, level=1, regulated=0.3)
    X[::50, 2], X[:, 7] = np.nan, X[:, 5]
    order = np.random.default_rng(0).permutation(30)

    def table(X, n_threads=1):
        fit = gt.centralize(X, estimator=estimator, partners=partners, n_threads=n_threads)
        return np.array([fit.factors, fit.standard_errors])

    expected = table(X)
    assert np.array_equal(table(X[:, order]), expected[:, order])
    assert np.array_equal(table(X[np.random.default_rng(1).permutation(3000)]), expected)
    assert np.array_equal(table(np.asfortranarray(X), n_threads=3), expected)
    assert np.array_equal(table(sparse.csr_array(X)), expected)


@pytest.fixture(scope="module")
def cells():
    """Counts that are many and shallow enough for their rare genes to be pooled."""
    X, truth = counts(n_genes=4000, n_samples=1000, level=-3)
    X[-1] = 0
    return X, truth


def unpooled(X):
    return gt.centralize(X, scale="counts", bounds=(None, 1e300))


def test_pools_of_rare_genes_keep_the_precision_and_the_tables(cells):
    X, truth = cells
    pooled, plain = gt.centralize(sparse.csc_array(X)), unpooled(X)
    assert not np.array_equal(pooled.factors, plain.factors)
    assert error(pooled, truth) < 1.03 * error(plain, truth)
    assert 0.92 < np.mean(np.abs(np.log2(pooled.factors) - truth) < 1.96 * pooled.standard_errors) < 0.98
    assert np.array_equal(pooled.samples.n_genes, (X > 0).sum(axis=0))
    a, b = pooled.pairs.sample_a[:500], pooled.pairs.sample_b[:500]
    assert np.array_equal(pooled.pairs.n_genes[:500], ((X[:, a] > 0) & (X[:, b] > 0)).sum(axis=0))
    assert np.array_equal(pooled.genes.weight > 0, X.any(axis=1))


def test_regulation_still_shows_beside_the_pools(cells):
    X, truth = cells[0].copy(), cells[1]
    X[:40, :300] = np.random.default_rng(0).poisson(15, (40, 300))
    assert np.std(np.log2(X.sum(axis=0)) - truth) > 0.4
    assert error(gt.centralize(X), truth) < 1.1 * error(unpooled(X), truth) < 0.2


@pytest.mark.parametrize("unit", [1, 0.7], ids=["whole", "estimated"])
def test_pools_depend_on_neither_order_nor_threads_nor_storage(cells, unit):
    X = cells[0] * unit
    genes, samples = (np.random.default_rng(0).permutation(n) for n in X.shape)
    expected = gt.centralize(X, scale="counts", n_threads=1)
    fit = gt.centralize(sparse.csr_array(X[genes][:, samples]), scale="counts", n_threads=3)
    assert np.array_equal(fit.factors, expected.factors[samples])
    assert np.array_equal(fit.standard_errors, expected.standard_errors[samples])
    assert np.array_equal(fit.genes.weight, expected.genes.weight[genes])


def test_new_cells_are_placed_through_the_pools_of_the_fitted_ones():
    X, truth = counts(n_genes=4000, n_samples=1100, level=-3)
    X[-1] = 0
    fit, new = gt.centralize(sparse.csc_array(X[:, :1000])), X[:, 1000:]
    placed = fit.place(sparse.csc_array(new))
    assert np.sqrt(np.mean((np.log2(placed.factors) - truth[1000:] + truth[:1000].mean()) ** 2)) < 0.1
    assert np.array_equal(fit.place(new[:, :3]).factors, placed.factors[:3])
    for times in 3, 0.01:
        np.testing.assert_allclose(fit.place(times * X[:, :5]).factors, times * fit.factors[:5], rtol=1e-5)

    unseen = ~X[:, :1000].any(axis=1)
    assert np.array_equal(fit.place(np.where(unseen[:, None], 900, new[:, :3])).factors, placed.factors[:3])
    gapped = new[:, :20].copy()
    gapped[np.argsort(X.sum(axis=1))[-600:], :10] = gapped[::3, :10] = np.nan
    factors = fit.place(gapped).factors
    assert np.abs(np.log2(factors[:10] / placed.factors[:10])).mean() < 0.2
    assert np.array_equal(factors[10:], placed.factors[10:20])


@pytest.mark.parametrize("n_lacking", [450, 490, 600])
def test_cells_that_lack_the_common_genes_stay_near_their_library_size(real_data, n_lacking):
    X = as_matrix(gt.read(real_data / "truth/sc_pbmc4k/matrix.h5ad").iloc[:, ::2]).values
    lacking = X[:, :20].copy()
    lacking[np.argsort(X.sum(axis=1))[-n_lacking:]] = 0
    fit, joint = gt.centralize(X), gt.centralize(np.hstack([lacking, X])).factors
    shares = lacking.sum(axis=0) / X[:, :20].sum(axis=0)
    for ratios in fit.place(lacking).factors / fit.factors[:20], joint[:20] / joint[20:40]:
        assert np.abs(np.log2(ratios / shares)).max() < 1.5


def test_a_missing_count_is_not_pooled_as_a_zero(cells):
    X = cells[0].copy()
    X[np.argsort(X.sum(axis=1))[:3000], 0] = np.nan
    assert np.array_equal(gt.centralize(X).factors, unpooled(X).factors)


def test_a_cell_with_only_rare_genes_is_still_fitted(cells):
    X = cells[0].copy()
    X[np.argsort(X.sum(axis=1))[-700:], 0] = 0
    fit = gt.centralize(X)
    assert np.log2(fit.factors[0] / unpooled(X).factors[0]) == pytest.approx(0, abs=1)


def test_the_instruction_set_changes_no_bit(cells, tmp_path):
    np.savez(tmp_path / "both.npz", cells[0], counts(n_samples=21, regulated=0.3)[0])
    script = (
        "import sys, numpy as np, genetile as gt\n"
        "for X in np.load(sys.argv[1]).values(): print(gt.centralize(X).samples.to_numpy().tolist())"
    )
    command = [sys.executable, "-c", script, tmp_path / "both.npz"]
    best, plain = (
        subprocess.check_output(command, env=os.environ | {"GENETILE_SIMD": name}) for name in ("", "baseline")
    )
    assert best == plain


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("kind", [sparse.csc_array, sparse.csr_matrix])
def test_changing_a_sparse_result_leaves_the_input_alone(kind, dtype):
    dense, _ = counts(level=1)
    X = kind(dense.astype(dtype))
    normalized = gt.centralize(X).normalized
    normalized.data[::2] = 0
    normalized.eliminate_zeros()
    assert np.array_equal(X.toarray(), dense)


def quantile_normalized(X):
    ranks = (X + np.random.default_rng(0).random(X.shape)).argsort(axis=0).argsort(axis=0)
    return np.sort(X, axis=0).mean(axis=1)[ranks]


@pytest.mark.parametrize("shape", [(12, 3), (5, 60), (2000, 2), (2000, 40), (9000, 6)], ids=str)
@pytest.mark.parametrize(
    ("scale", "transform"),
    [
        ("counts", np.asarray),
        ("counts", lambda X: sparse.csc_array(X // 30 + (np.arange(len(X)) == 0)[:, None])),
        ("counts", lambda X: np.where(X % 7 == 3, np.nan, X // 30) + (np.arange(len(X)) < 3)[:, None]),
        ("linear", quantile_normalized),
        ("linear", lambda X: np.clip(X, 20, 300)),
        ("log2", lambda X: np.round(np.log2(X + 2), 1)),
    ],
)
def test_shuffling_genes_and_samples_changes_nothing_even_among_ties(shape, scale, transform):
    rng = np.random.default_rng(0)
    X = transform(counts(n_genes=shape[0], n_samples=shape[1], regulated=0.3)[0])
    expected = gt.centralize(X, scale=scale)
    for _ in range(3):
        genes, samples = (rng.permutation(n) for n in shape)
        fit = gt.centralize(X[genes][:, samples], scale=scale)
        assert np.array_equal(fit.factors, expected.factors[samples])
        assert np.array_equal(fit.standard_errors, expected.standard_errors[samples], equal_nan=True)
        assert np.array_equal(fit.genes.weight, expected.genes.weight[genes])


def test_new_samples_are_placed_alike_in_any_order_of_genes():
    X, _ = counts(n_samples=20, level=1, regulated=0.3)
    shuffled = np.random.default_rng(0).permutation(X)
    assert np.array_equal(*(gt.centralize(Y[:, 3:]).place(Y[:, :3]).factors for Y in (X, shuffled)))


@pytest.mark.parametrize("options", [{"scale": "linear"}, {"scale": "log2"}, {"control_genes": range(0, 3000, 7)}])
def test_sparse_input_gives_the_dense_result(options):
    X, _ = counts(level=1)
    X = np.log2(X + 1) if options.get("scale") == "log2" else X
    dense, stored = gt.centralize(X, **options), gt.centralize(sparse.coo_matrix(X), **options)
    assert np.array_equal(stored.factors, dense.factors)
    assert sparse.issparse(stored.normalized)
    assert np.array_equal(sparse.csc_array(stored.normalized).toarray(), dense.normalized)


@both_kinds
@pytest.mark.parametrize("times", [3, 1e-30, 1e30])
def test_scaling_a_sample_scales_its_factor(estimator, times):
    X, _ = counts(n_samples=20, regulated=0.3)
    scales = np.r_[times, np.ones(19)]
    before, after = (gt.centralize(Y, scale="linear", estimator=estimator).factors for Y in (X, X * scales))
    assert after / before == pytest.approx(scales / times ** (1 / 20), rel=1e-5)


@both_kinds
def test_logs_give_the_linear_factors_on_any_offset(estimator):
    X = counts()[0] + np.random.default_rng(0).random((3000, 8))
    logs = np.log2(X) + 1e7
    fit = gt.centralize(logs, scale="log2", estimator=estimator)
    assert fit.factors == pytest.approx(gt.centralize(X, estimator=estimator).factors, rel=1e-5)
    assert np.allclose(fit.normalized, logs - np.log2(fit.factors), rtol=1e-15)


def test_labels_and_missing_values_pass_through_and_the_input_is_left_alone():
    X = labelled(counts()[0]).mask(np.random.default_rng(0).random((3000, 8)) < 0.1)
    before = X.copy()
    fit = gt.centralize(X, bounds=(0, np.inf))
    pd.testing.assert_frame_equal(X, before)
    pd.testing.assert_frame_equal(fit.normalized, X / fit.factors)
    assert fit.factors.prod() == pytest.approx(1)
    assert json.loads(json.dumps(fit.options, allow_nan=False))["bounds"] == [0, None]


def test_names_stay_text_in_a_notebook():
    X = pd.DataFrame(counts(n_samples=2)[0], columns=["<i>a", "<i>a"])
    assert "&lt;i&gt;a#2" in gt.centralize(X)._repr_html_()


@both_kinds
def test_control_genes_alone_set_the_factors(estimator):
    X, truth = counts(level=7)
    X[90:, :4] *= 3
    fit = gt.centralize(labelled(X), estimator=estimator, control_genes=[f"g{k}" for k in range(90)])
    assert error(fit, truth) < 0.07
    assert not fit.genes.weight[90:].any()


def test_the_sparse_graph_is_close_to_all_pairs():
    X, _ = counts(n_genes=2000, n_samples=150, regulated=0.3)
    few, complete = gt.centralize(X), gt.centralize(X, partners="all")
    assert (len(few.pairs), len(complete.pairs)) == (150 * 12, 150 * 149 // 2)
    assert error(few, np.log2(complete.factors)) < 0.01


def test_the_sparse_graph_finds_the_one_sample_that_links_two_batches():
    X, truth = counts(n_samples=90, level=7)
    X[:1000, 1:30] = X[1000:2000, 1:60] = X[2000:, 30:] = X[:1000, 60:] = np.nan
    assert error(gt.centralize(X, partners=2), truth) < 0.05


@both_kinds
@pytest.mark.parametrize(
    ("X", "factors"),
    [
        ([[1, 4]], [0.5, 2]),
        ([[3], [5]], [1]),
        (np.full((30, 3), 7), [1, 1, 1]),
        (np.outer(np.arange(40), [1, 2, 4]), [0.5, 1, 2]),
        ([[10, 40], [20, 80], [30, 120], [50, 200], [70, 280], [40, 4000]], [0.5, 2]),
    ],
)
@pytest.mark.parametrize("scale", ["counts", "linear"])
def test_small_and_exact_matrices(estimator, X, factors, scale):
    assert gt.centralize(X, scale=scale, estimator=estimator).factors == pytest.approx(factors, rel=0.015)


def spoiled(rows, columns, value):
    X = labelled(counts(n_genes=100, n_samples=4)[0])
    X.iloc[rows, columns] = value
    return X


GOOD = spoiled(0, 0, 1)
APART = pd.concat([GOOD.iloc[:50, :2], GOOD.iloc[50:, 2:]])


@both_kinds
@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (np.empty((0, 3)), {}, "empty"),
        (GOOD * np.nan, {}, "every value of the matrix is missing"),
        (np.zeros((5, 1)), {}, "no usable value"),
        (spoiled(slice(None), 2, 0), {}, "zero, negative or missing in sample 's2'"),
        (spoiled(5, 1, np.inf), {}, "gene 'g5' in sample 's1' is infinite"),
        (spoiled(5, 1, -2), {"scale": "counts"}, "gene 'g5' in sample 's1' is negative"),
        (APART, {}, r"\['s2', 's3'\]"),
        (APART.fillna(0), {}, r"\['s0', 's1'\]"),
        (GOOD * 1e30, {"scale": "log2"}, "cannot be logarithms"),
        (GOOD, {"bounds": (1e9, None)}, "within the bounds"),
        (GOOD, {"bounds": (5, 1)}, "lower below upper"),
        (GOOD, {"scale": "log"}, "scale must be one of"),
        (GOOD, {"trim": 0.5}, "trim"),
        (GOOD, {"partners": 1}, "partners"),
        (GOOD, {"min_shared_genes": 0}, "min_shared_genes"),
        (GOOD, {"control_genes": ["g1", "ERCC"]}, "no control gene 'ERCC'"),
        (GOOD, {"control_genes": []}, "empty"),
        (np.ones((2, 4000)), {"partners": "all"}, "5,000,000 pairs"),
    ],
)
def test_bad_input_is_named(estimator, X, options, message):
    with pytest.raises(ValueError, match=message):
        gt.centralize(X, estimator=estimator, **options)


def test_edger_factors_leave_out_the_library_size():
    X = labelled(counts(regulated=0.3)[0])
    fit = gt.centralize(X)
    assert np.log(fit.edger_factors() * X.sum() / fit.factors).std() < 1e-12
    assert fit.edger_factors().prod() == pytest.approx(1)


@pytest.mark.parametrize(("estimator", "regulated"), [("mode", 0), ("mode", 0.3), ("median", 0)])
def test_new_samples_land_on_the_fitted_scale(estimator, regulated):
    X, truth = counts(n_samples=24, level=6, regulated=regulated, affected=4)
    X = labelled(X)
    fit = gt.centralize(X.iloc[:, 4:], estimator=estimator)
    placed = fit.place(X.iloc[:100:-1, :4])
    assert np.log2(placed.factors.to_numpy()) == pytest.approx(truth[:4] - truth[4:].mean(), abs=0.06)
    assert fit.place(X["s2"].iloc[:100:-1]).factors["s2"] == placed.factors["s2"]
    assert set(placed.pairs.sample_b) <= set(fit.factors.index)
    pd.testing.assert_frame_equal(placed.normalized, X.iloc[:100:-1, :4] / placed.factors)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_a_multiple_of_a_fitted_sample_gets_that_multiple_of_its_factor(convert):
    X, _ = counts()
    fit = gt.centralize(convert(X), scale="linear", control_genes=range(500))
    assert fit.place(convert(3 * X)).factors == pytest.approx(3 * fit.factors, rel=1e-5)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (GOOD.T, "none of the genes"),
        (GOOD.to_numpy()[1:], "99 genes"),
        (spoiled(slice(None), 2, 0), "with 's2'"),
        (np.log2(GOOD + 8), "look like log2"),
    ],
)
def test_new_samples_that_do_not_fit_are_refused(X, message):
    with pytest.raises(ValueError, match=message):
        gt.centralize(GOOD).place(X)


@pytest.mark.parametrize("regulated", [0, 0.3])
def test_a_sample_with_only_a_few_faint_genes_is_still_fitted(regulated):
    X, truth = counts(n_genes=30000, level=12, regulated=regulated)
    faintest = np.argsort(X.max(axis=1))[:15]
    X[np.setdiff1d(np.arange(len(X)), faintest), 7] = np.nan
    errors = np.log2(gt.centralize(X).factors) - truth
    assert abs(errors[7] - errors[:7].mean()) < 0.4


@pytest.mark.parametrize("regulated", [0, 0.3])
def test_one_sample_that_starts_far_off_is_not_left_behind_by_many(regulated):
    X, truth = counts(n_genes=1000, n_samples=1000, level=12, regulated=regulated)
    X[np.argsort(X.max(axis=1))[60:], -1] = np.nan
    errors = np.log2(gt.centralize(X, partners=8).factors) - truth
    assert abs(errors[-1]) < 0.15
