import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from small_study import GENE_SETS, assert_same, intensities, sample_sheet, truth

import genetile as gt
from genetile.analysis.transform import to_log2


def test_analyze_is_centralize_then_log2_then_bicluster():
    X = intensities()
    result = gt.analyze(X, seed=3)
    centralization = gt.centralize(X)
    assert_same(result.centralization, centralization)
    assert_same(result.biclusters, gt.bicluster(np.log2(centralization.normalized), seed=3))
    assert gt.match_score(truth(), result.biclusters) > 0.9


def test_logs_are_not_logged_again():
    logs = np.log2(intensities())
    result = gt.analyze(logs, seed=0)
    assert result.options["analyze"]["scale"] == "log2"
    pd.testing.assert_frame_equal(result.log_values, result.centralization.normalized)


def test_the_result_does_not_share_memory_with_the_input():
    logs = np.log2(intensities().to_numpy())
    result = gt.analyze(logs, normalize=False, scale="log2", seed=0)
    assert result.centralization is None
    assert np.array_equal(result.log_values, logs)
    assert not np.shares_memory(result.log_values.to_numpy(), logs)


def test_a_zero_count_is_the_same_value_in_every_sample():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.gamma(0.5, 10, (200, 1)) * np.geomspace(0.2, 5, 12))
    result = gt.analyze(counts, seed=0)
    assert result.options["analyze"]["scale"] == "counts"
    assert np.all(result.log_values.to_numpy()[counts == 0] == 0)
    untied = (counts[:, :, None] == counts[:, None]).sum(axis=2) == 1
    expected = np.log2(1 + counts / result.centralization.factors)
    np.testing.assert_allclose(result.log_values.to_numpy()[untied], expected[untied])


def test_negative_intensities_keep_their_order_and_large_ones_their_log():
    values = np.array([[-30.0, -10, 0, 5, 20, 1e4, 1e5, np.nan]])
    logs, record = to_log2(values, "linear")
    assert np.all(np.diff(logs[0, :-1]) > 0)
    np.testing.assert_allclose(logs[0, 5:], np.log2(values[0, 5:]), atol=1e-4)
    assert "3 of them zero or negative" in record["transform"]


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_the_generalized_log_does_not_depend_on_the_unit(unit):
    values = np.random.default_rng(0).normal(50, 40, (30, 4))
    np.testing.assert_allclose(to_log2(values * unit, "linear")[0] - np.log2(unit), to_log2(values, "linear")[0])


def test_sparse_dense_and_anndata_input_agree():
    anndata = pytest.importorskip("anndata")
    counts = (intensities() / 200).round()
    results = [
        gt.analyze(X, seed=0)
        for X in (counts, counts.to_numpy(int), sparse.csr_array(counts), anndata.AnnData(counts.T, obs=sample_sheet()))
    ]
    for result in results[1:]:
        np.testing.assert_allclose(result.log_values, results[0].log_values)
        assert np.array_equal(result.biclusters.gene_mask, results[0].biclusters.gene_mask)
    assert results[0].source["sha256"] == results[1].source["sha256"] == results[3].source["sha256"]
    assert "group" in set(results[-1].associations["annotation"])


def test_repeated_ids_are_told_apart_in_every_part():
    X = intensities().rename(index={"g1": "g0"})
    result = gt.analyze(X, seed=0)
    for genes in (result.centralization.normalized.index, result.log_values.index, result.biclusters.genes):
        assert list(genes[:2]) == ["g0", "g0#2"]


def test_a_drawn_seed_is_recorded_and_repeats_the_result():
    first = gt.analyze(intensities())
    assert_same(gt.analyze(intensities(), seed=first.biclusters.seed), first)


def test_options_reach_their_steps():
    result = gt.analyze(intensities(), normalize={"estimator": "median"}, method="msbe", reference_genes=5, alpha=0.3)
    assert result.options["centralize"]["estimator"] == "median"
    assert result.options["msbe"]["alpha"] == 0.3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 0.3}, "goes with method='msbe'"),
        ({"estimator": "mean"}, "goes with normalize="),
        ({"method": "kmeans"}, "method must be"),
        ({"normalize": "yes"}, "normalize must be"),
        ({"method": None, "normalize": False}, "nothing to do"),
        ({"method": None, "gene_sets": GENE_SETS}, "only normalized"),
        ({"enrich": {"correction": "bh"}}, "without gene_sets"),
        ({"gene_sets": GENE_SETS, "gene_ids": "symbol"}, "nor a gene annotation"),
    ],
)
def test_options_that_do_not_fit_are_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        gt.analyze(intensities(), **options)


def test_gene_sets_that_do_not_match_fail_before_the_search():
    def phases(**options):
        seen = set()
        try:
            gt.analyze(intensities(), progress=lambda phase, *_: seen.add(phase), **options)
        except ValueError as error:
            return seen, str(error)
        return seen, None

    seen, message = phases(gene_sets={"mouse": list("abcdefg")})
    assert "gene ids occur" in message
    assert seen == phases(method=None)[0]


def test_interpreting_later_equals_interpreting_at_once():
    knowledge = {"annotations": sample_sheet().iloc[::-1], "gene_sets": GENE_SETS}
    at_once = gt.analyze(intensities(), seed=0, **knowledge)
    later = gt.analyze(intensities(), seed=0, gene_sets={"old": [f"g{k}" for k in range(70)]}).interpret(**knowledge)
    assert_same(later, at_once)
    assert at_once.summary().loc[1, ["top_term", "top_annotation"]].tolist() == ["planted", "group: treated"]


def test_the_notebook_view_escapes_ids():
    result = gt.analyze(intensities(), seed=0, gene_sets={"<b>x</b>": GENE_SETS["planted"]})
    assert "&lt;b&gt;x" in result._repr_html_()
    assert "<b>x" not in result._repr_html_()
    assert "<b>x</b>" in repr(result)


def test_a_table_of_zeros_and_ones_is_no_log_of_counts():
    values = np.zeros((300, 20))
    values[:30, :6] = 1
    (found,) = gt.analyze(values, scale="log2").biclusters
    assert found.shape == (30, 6)
