import numpy as np
import pytest
from scipy import sparse

import genetile as gt


def cells(n_cells, seed=0, n_genes=900, shares=(0.5, 0.3, 0.18, 0.02)):
    """Log counts of cells of unequal depth. Each type has 20 markers, in the order of the types."""
    rng = np.random.default_rng(seed)
    types = np.repeat(np.arange(len(shares)), np.multiply(shares, n_cells).astype(int))
    rates = np.tile(rng.lognormal(-2.5, 1.5, (n_genes, 1)), len(types))
    if len(shares) > 1:
        rates[: 20 * len(shares)] = np.where(np.arange(20 * len(shares))[:, None] // 20 == types, 3, 0.05)
    depths = rng.lognormal(0, 0.4, len(types))
    return np.log2(1 + rng.poisson(rates * depths) / depths), types


def summary(found):
    return found.members().to_csv(), found.to_frame().round(6).to_csv()


@pytest.mark.parametrize("n_cells", [300, 3000, 15000])
def test_each_cell_type_is_found_with_its_markers(n_cells):
    values, types = cells(n_cells)
    found = gt.bicluster(sparse.csc_array(values))
    truth = [(np.arange(20) + 20 * k, np.flatnonzero(types == k)) for k in range(4)]
    assert gt.match_score(truth, found) > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_cells_that_differ_in_depth_alone_give_nothing(seed):
    assert len(gt.bicluster(sparse.csc_array(cells(2000, seed, shares=(1,))[0]))) == 0


@pytest.mark.parametrize("layout", [sparse.csc_array, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("zeros", ["most", "few"])
def test_sparse_and_dense_input_give_one_result(zeros, layout):
    values, _ = cells(600)
    rng = np.random.default_rng(0)
    if zeros == "few":
        values += rng.random(values.shape) * (rng.random(values.shape) < 0.8)
    values[rng.random(values.shape) < 0.002] = np.nan
    values[100], values[101], values[:, 5] = 0, values[0], values[:, 4]
    expected = gt.bicluster(values)
    assert len(expected) >= 4
    assert summary(gt.bicluster(layout(values))) == summary(expected)


def test_genes_that_are_never_detected_change_nothing_and_meet_no_limit():
    values, _ = cells(1000, n_genes=1500)
    padded = sparse.vstack([sparse.csc_array(values), sparse.csc_array((300_000, 1000))])
    found, expected = gt.bicluster(padded), gt.bicluster(values)
    assert len(found) >= 4
    assert found.members().equals(expected.members())


def test_a_block_is_found_among_the_genes_that_are_seldom_zero():
    implant, truth = gt.simulate.implanted((150, 60), [(20, 15)], shuffle=False, seed=0)
    values = np.vstack([cells(60, shares=(1,))[0], implant + 8])
    (block,) = gt.bicluster(sparse.csc_array(values), around=900)
    assert block.statistics["kind"] == "block"
    assert (block.genes.tolist(), block.samples.tolist()) == ((truth[0].genes + 900).tolist(), list(range(15)))


@pytest.mark.parametrize(("unit", "outlier"), [(1, 1e24), (1, -1e300), (1e-200, 1), (1e200, 1e200)])
def test_neither_the_unit_nor_one_huge_value_hides_the_cell_types(unit, outlier):
    values, types = cells(400)
    values *= unit
    values[600, 7] = outlier
    truth = [(np.arange(20) + 20 * k, np.flatnonzero(types == k)) for k in range(4)]
    assert gt.match_score(truth, gt.bicluster(sparse.csc_array(values))) > 0.95


@pytest.mark.parametrize("n_stored", [0, 1, 5])
def test_a_nearly_empty_matrix_gives_nothing(n_stored):
    assert len(gt.bicluster(sparse.coo_array((np.ones(n_stored), (range(n_stored), range(n_stored))), (40, 30)))) == 0
