"""Sparse input stays sparse, and gives what the dense matrix gives."""

import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import sparse
from scipy.io import mmread

import genetile as gt
from genetile._core import signature as core
from genetile._core.transform import gene_moments
from genetile._matrix import Matrix, as_frame, as_matrix, is_sparse_frame
from genetile.cli import main
from genetile.io.writing.matrix_market import write_matrix


def cells(seed=0, n_genes=700, n_cells=150):
    """Shallow counts of three kinds of cell, each with 25 markers."""
    rng = np.random.default_rng(seed)
    means = np.repeat(np.random.default_rng(0).lognormal(-2, 1.3, (n_genes, 1)), n_cells, axis=1)
    for kind in range(3):
        means[25 * kind : 25 * kind + 25, kind::5] += 4
    counts = rng.poisson(means * rng.lognormal(0, 0.4, n_cells)).astype(float)
    return pd.DataFrame(counts, [f"g{k}" for k in range(n_genes)], [f"c{k}" for k in range(n_cells)])


def sparse_frame(frame):
    return as_frame(Matrix(sparse.csc_array(frame.to_numpy()), frame.index, frame.columns, labelled=True))


def scaled(counts):
    return counts / counts.sum() * 1000


def with_gaps(counts):
    return counts.mask(np.random.default_rng(0).random(counts.shape) < 0.01)


def imputed(counts):
    return with_gaps(counts).T.fillna(counts.mean(axis=1)).T


KINDS = {
    "counts": (lambda counts: counts, {}),
    "gaps": (with_gaps, {}),
    "imputed": (imputed, {"scale": "counts"}),
    "a ceiling": (lambda counts: counts.clip(upper=6), {"scale": "counts"}),
    "log1p": (np.log1p, {"scale": "ln"}),
    "scaled logs": (lambda counts: np.log1p(scaled(counts)), {"scale": "ln"}),
    "not normalized": (lambda counts: counts, {"normalize": False}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_result_is_that_of_the_dense_matrix(kind, tmp_path):
    change, options = KINDS[kind]
    X, new = change(cells()), change(cells(1)).iloc[::-1].iloc[:-10]
    dense, kept = gt.analyze(X, **options), gt.analyze(sparse_frame(X), **options)
    assert len(kept.biclusters) >= 3
    assert is_sparse_frame(kept.log_values)
    pd.testing.assert_frame_equal(kept.log_values.sparse.to_dense(), dense.log_values)
    pd.testing.assert_frame_equal(kept.biclusters.members(), dense.biclusters.members())
    pd.testing.assert_frame_equal(kept.biclusters.scores, dense.biclusters.scores)

    kept.save(tmp_path, report=False)
    loaded = gt.load(tmp_path)
    np.testing.assert_array_equal(loaded.log_matrix.values.toarray(), kept.log_matrix.values.toarray())
    for platform in ("same", "other"):
        expected = dense.predict(new, platform=platform, **options)
        got = loaded.predict(sparse_frame(new), platform=platform, **options)
        pd.testing.assert_frame_equal(got.scores, expected.scores)
        pd.testing.assert_frame_equal(got.replication, expected.replication, rtol=1e-3)


def test_intensities_are_shifted_so_that_zeros_stay_zeros():
    X = scaled(cells())
    dense, kept = gt.analyze(X, scale="linear"), gt.analyze(sparse_frame(X), scale="linear")
    assert is_sparse_frame(kept.log_values)
    np.testing.assert_allclose(kept.log_values, dense.log_values - dense.log_values.min(axis=None), atol=1e-12)
    for result, other in ((dense, sparse_frame(X)), (kept, X)):
        np.testing.assert_allclose(result.predict(other).scores, result.biclusters.scores, atol=1e-9)


def test_chance_ties_of_counts_follow_the_factors():
    for X in (cells(), cells() + (cells(1) > 3) * np.random.default_rng(0).random((700, 150))):
        result = gt.analyze(X, scale="counts")
        changed = ~np.isclose(result.log_values, np.log2(1 + result.centralization.normalized))
        assert changed.any(axis=1).mean() < 0.005


def test_chance_ties_of_logged_counts_follow_the_factors():
    assert gt.analyze(np.log2(1 + cells()), scale="log2").ties["gene"].nunique() < 5


def test_chance_ties_of_rounded_logs_follow_the_factors():
    rng = np.random.default_rng(0)
    X = rng.normal(rng.normal(8, 2, (500, 1)) + rng.normal(0, 0.3, 80), 0.4).round(2)
    assert gt.analyze(X, scale="log2").ties["gene"].nunique() < 10


@pytest.mark.parametrize("layout", [lambda X: X, sparse_frame], ids=["dense", "sparse"])
def test_the_fitted_samples_get_their_scores_again_despite_a_ceiling(layout):
    X = layout(cells().clip(upper=4))
    result = gt.analyze(X, scale="counts")
    assert len(result.ties) > 75
    prediction = result.predict(X)
    exact = np.abs(np.log2(prediction.factors / result.centralization.factors)) < 0.03
    assert exact.any()
    np.testing.assert_allclose(prediction.scores[exact], result.biclusters.scores[exact], atol=0.02)


@pytest.mark.parametrize("n_threads", [1, 3])
def test_millions_of_stored_values_give_the_moments_and_scores_of_the_dense_matrix(n_threads):
    rng = np.random.default_rng(0)
    values = rng.poisson(0.7, (2500, 2001)).astype(float)
    stored, tiles = sparse.csc_array(values), [(np.arange(0, 2500, 9), np.arange(1500, 2001))]
    assert np.array_equal(gene_moments(stored, n_threads), gene_moments(values, 1))
    assert np.array_equal(core.fit_and_score(stored, tiles, n_threads)[1], core.fit_and_score(values, tiles, 1)[1])


def test_progress_runs_once_through_millions_of_stored_values():
    values, steps = sparse.csc_array(np.random.default_rng(0).poisson(0.5, (3000, 2000)).astype(float)), []
    gt.bicluster(values, n_threads=1, progress=lambda *step: steps.append(step))
    assert steps[:4] == [("preparing", done, 2) for done in (0, 1, 1, 2)]


@pytest.mark.parametrize("seed", range(5))
def test_moments_and_scores_are_the_plain_formulas(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(1, 1, (400, 60)) * (rng.random((400, 60)) < rng.uniform(0.1, 0.9))
    values[:30, :15] += 3
    values[30:][rng.random((370, 60)) < 0.03] = np.nan
    stored = sparse.csc_array(values)
    stored.data[:: 1 + seed * 50][:3] = 0
    values = stored.toarray()
    expected = (~np.isnan(values)).sum(axis=1), np.nanmean(values, axis=1), np.nanstd(values, axis=1, ddof=1)
    np.testing.assert_allclose(gene_moments(stored, 2), expected)

    changes = (values - expected[1][:, None])[30:][expected[2][30:] > 0]
    shifts = [np.sort(column)[(~np.isnan(column)).sum() // 2] for column in changes.T]
    effects = values[:30, :15].mean(axis=1) - values[:30, 15:].mean(axis=1)
    sums = effects / values[:30].std(axis=1) @ (values[:30] - shifts)
    signatures, scores = core.fit_and_score(stored, [(np.arange(30), np.arange(15))], 2)
    np.testing.assert_allclose(scores, (sums - sums[15:].mean()) / (sums[:15].mean() - sums[15:].mean()))
    assert np.array_equal(core.score_samples(values, signatures, 1), scores)


def test_the_input_is_neither_changed_nor_kept():
    stored = sparse.csc_array(cells().to_numpy())
    whole, only_scaled = gt.analyze(stored), gt.analyze(stored, method=None)
    logs = [whole.log_matrix.values, gt.analyze(stored, normalize=False).log_matrix.values]
    kept = [*logs, whole.centralization.normalized, only_scaled.centralization.normalized]
    for first, second in combinations([stored, *kept], 2):
        assert not any(np.shares_memory(getattr(first, part), getattr(second, part)) for part in ("data", "indices"))
    unsorted = sparse.csc_array((np.array([1, 200, 200], np.uint8), [2, 0, 0], [0, 3]), shape=(3, 1))
    assert as_matrix(unsorted, keep_sparse=True).values.toarray().ravel().tolist() == [400, 0, 1]
    assert unsorted.indices.tolist() == [2, 0, 0]


@pytest.mark.parametrize("saved", [False, True])
def test_pruning_the_normalized_matrix_leaves_the_log_values(saved, tmp_path):
    result = gt.analyze(sparse_frame(cells()))
    if saved:
        result.save(tmp_path, report=False)
        result = gt.load(tmp_path)
    logs, normalized = result.log_matrix.values.toarray(), result.centralization.normalized
    normalized.data[normalized.data < 1] = 0
    normalized.eliminate_zeros()
    np.testing.assert_array_equal(result.log_matrix.values.toarray(), logs)


def test_renaming_the_axes_of_the_input_leaves_the_result():
    X = cells()
    result = gt.analyze(X)
    X.index.name = X.columns.name = "later"
    assert result.biclusters.genes.name is result.centralization.factors.index.name is None


def beyond_the_dense_limit():
    counts = sparse.csc_array(cells(n_genes=400, n_cells=3000).to_numpy())
    return sparse.vstack([counts, sparse.csc_array((90_000, 3000))], format="csc")


def test_a_matrix_beyond_the_dense_limit_is_analyzed_saved_and_predicted(tmp_path):
    X = beyond_the_dense_limit()
    tracemalloc.start()
    try:
        result = gt.analyze(X)
        prediction = result.predict(X)
        assert tracemalloc.get_traced_memory()[1] < X.shape[0] * X.shape[1]
    finally:
        tracemalloc.stop()
    assert prediction.replication["replicates"][:3].all()
    result.save(tmp_path, report=False)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 10e6


@pytest.mark.parametrize("options", [{"method": "msbe"}, {"adjust": "batch"}])
def test_steps_that_need_a_dense_matrix_refuse_before_anything_is_hashed(options, monkeypatch):
    monkeypatch.setattr("genetile.analysis.pipeline.take_in", pytest.fail)
    with pytest.raises(ValueError, match="over the limit"):
        gt.analyze(beyond_the_dense_limit(), **options)
    with pytest.raises(ValueError, match="over the limit"):
        gt.analyze(np.broadcast_to(np.float32(1), (2**15, 2**14)))


def test_msbe_adjusting_and_stability_take_it_too():
    X = cells()
    sheet = pd.DataFrame({"batch": ["a", "b"] * 75}, index=X.columns)
    for options in (
        {"method": "msbe", "reference_genes": 5, "seed": 0},
        {"adjust": "batch", "annotations": sheet},
        {"stability": 2},
    ):
        dense, kept = gt.analyze(X, **options), gt.analyze(sparse_frame(X), **options)
        pd.testing.assert_frame_equal(kept.biclusters.to_frame(), dense.biclusters.to_frame())


def test_a_checkpoint_knows_its_sparse_matrix(tmp_path):
    X = sparse_frame(cells())
    first, again = (gt.analyze(X, checkpoint=tmp_path).biclusters for _ in range(2))
    pd.testing.assert_frame_equal(first.members(), again.members())
    with pytest.raises(ValueError, match="from other data"):
        gt.analyze(sparse_frame(cells(1)), checkpoint=tmp_path)


@pytest.fixture
def h5ad(tmp_path):
    anndata = pytest.importorskip("anndata")

    def write(frame):
        labels = {"obs": pd.DataFrame(index=frame.columns), "var": pd.DataFrame(index=frame.index)}
        anndata.AnnData(sparse.csr_matrix(frame.T, dtype=np.float32), **labels).write_h5ad(tmp_path / "cells.h5ad")
        return tmp_path / "cells.h5ad"

    return write


@pytest.mark.parametrize(
    ("format", "matrix"), [("tsv", "normalized.matrix.mtx.gz"), ("h5ad", "normalized.h5ad")], ids=["mtx", "h5ad"]
)
def test_the_command_writes_the_normalized_matrix_sparse(h5ad, tmp_path, format, matrix):
    X, out = cells(), tmp_path / "out"
    main(["run", str(h5ad(X)), "-o", str(out), "--format", format, "-q"], standalone_mode=False)
    written = gt.read(out / matrix)
    assert is_sparse_frame(written)
    assert not (out / "normalized.tsv").exists()
    expected = X / gt.load(out).centralization.factors
    pd.testing.assert_frame_equal(written.sparse.to_dense(), expected, check_names=False, check_exact=True)


@pytest.mark.parametrize("cells_per_piece", [1, 50, 10**6])
def test_scipy_reads_the_written_matrix_exactly(tmp_path, monkeypatch, cells_per_piece):
    monkeypatch.setattr("genetile.io.workers._CELLS_PER_PIECE", cells_per_piece)
    values = np.random.default_rng(0).choice([0, 0, 0, 1, 1 / 3, -2.5e-300, 1e22, np.nan], (40, 30))
    values[:, [0, 7, 29]] = 0
    write_matrix(sparse.csc_array(values), tmp_path / "x.mtx.gz")
    np.testing.assert_array_equal(mmread(tmp_path / "x.mtx.gz").toarray(), values)


def test_what_cannot_be_saved_is_refused_before_the_search(h5ad, tmp_path, monkeypatch):
    monkeypatch.setattr(gt, "analyze", pytest.fail)
    command = ["run", str(h5ad(cells())), "-o", str(tmp_path)]
    (tmp_path / "normalized.barcodes.tsv.gz").touch()
    assert "not part of an earlier result" in CliRunner().invoke(main, command).output
    monkeypatch.setattr("genetile._matrix.usable_memory", lambda: 10**6)
    assert "take another --format" in CliRunner().invoke(main, [*command, "--format", "gct"]).output


@pytest.mark.filterwarnings("ignore:Variable names")
@pytest.mark.parametrize(
    "options",
    [{"transpose": True}, *({"duplicates": way} for way in ("keep", "sum", "mean", "median", "max", "first"))],
)
def test_reading_options_keep_it_sparse(h5ad, tmp_path, options):
    X = with_gaps(cells()).iloc[:60, :20].rename(index={"g3": "g1", "g40": "g1", "g9": "g50"})
    X.to_csv(tmp_path / "dense.csv")
    kept = gt.read(h5ad(X), **options)
    assert is_sparse_frame(kept)
    pd.testing.assert_frame_equal(kept.sparse.to_dense(), gt.read(tmp_path / "dense.csv", **options), check_names=False)


def test_a_full_disk_is_an_error_and_leaves_nothing(tmp_path):
    resource = pytest.importorskip("resource")
    fit, limits = gt.centralize(sparse_frame(cells())), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            fit.save(tmp_path / "out")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not (tmp_path / "out").exists()


def test_an_update_leaves_the_table_of_an_earlier_version(tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("genetile.storage.tables.is_sparse", lambda _: False)
        gt.analyze(sparse_frame(cells()), method=None).save(tmp_path, report=False)
    (tmp_path / "normalized.tsv").write_text("edited")
    main(["report", str(tmp_path)], standalone_mode=False)
    assert [path.read_text() for path in tmp_path.glob("normalized*")] == ["edited"]
