"""Compare the core with its oracles on awkward matrices. Run: python -m tests.fuzz.fuzz_core"""

import contextlib

import numpy as np
from scipy import sparse

import genetile as gt

from ..python.small_study import assert_same
from ..reference import centralization, liu_wang
from .harness import fuzz, pick


def shape_of(rng):
    """Often at the edge of a vector's width."""
    return tuple(
        int(pick(rng, rng.integers(1, 9), rng.integers(1, 70), rng.integers(*edge))) for edge in ((127, 258), (15, 34))
    )


def with_gaps(values, rng):
    values[rng.random(values.shape) < pick(rng, 0, 0, 0.05, 0.5)] = np.nan
    return pick(rng, np.ascontiguousarray, np.asfortranarray)(values)


def awkward_logs(rng):
    shape = shape_of(rng)
    values = pick(rng, rng.normal(size=shape), rng.standard_cauchy(shape), rng.poisson(0.5, shape).astype(float))
    if rng.random() < 0.5:
        rows, columns = (rng.random(length) < 0.4 for length in shape)
        values[np.ix_(rows, columns)] = rng.normal(size=(rows.sum(), 1)) + rng.normal(size=columns.sum())
    for axis, length in enumerate(shape):
        lines = values.swapaxes(0, axis)
        at = rng.integers(length)
        lines[at] = pick(rng, lines[at], lines[at], lines[0], 0, np.nan)
    return with_gaps(pick(rng, 1, 1, 1e-30, 1e30) * (values + pick(rng, 0, 0, 1e6)), rng)


def awkward_counts(rng):
    """Mostly zero as a rule. Over 128 samples are searched by iteration, and from 1,000 rare genes are pooled."""
    shape = pick(rng, shape_of(rng), shape_of(rng), rng.integers((100, 20), (500, 300)), rng.integers((3, 120), 600))
    n_genes, n_samples = shape if rng.random() < 0.9 else rng.integers((600, 1000), (1500, 1100))
    rates = pick(rng, 0.01, 0.1, 0.1, 0.5, 3) * rng.lognormal(0, 1.5, (n_genes, 1)) * rng.lognormal(0, 0.3, n_samples)
    for _ in range(rng.integers(3)):
        rates[np.ix_(rng.random(n_genes) < 0.1, rng.random(n_samples) < 0.2)] += pick(rng, 2, 50)
    values = rng.poisson(rates).astype(float)
    values *= pick(rng, 1, 1, 1, rng.lognormal(size=values.shape), rng.normal(1, 1, values.shape))
    for lines in (values, values.T):
        at = rng.integers(len(lines), size=pick(rng, 1, 4))
        lines[at] = pick(rng, lines[at], lines[at], lines[at], lines[0], 0, pick(rng, 1, np.nan))
    values *= pick(rng, 1, 1, 1, 1, pick(rng, 1e-300, 1e-30, 1e-6, 1e30, 1e300))
    if rng.random() < 0.3:
        values.flat[rng.integers(values.size, size=pick(rng, 1, 20))] = pick(rng, np.nan, np.nan, 1e-300, 1e30, 1e300)
    return pick(rng, np.ascontiguousarray, np.asfortranarray)(values)


def as_sparse(values, rng):
    """Perhaps with stored zeros."""
    stored = np.nonzero((values != 0) | (rng.random(values.shape) < pick(rng, 0, 0.05, 1)))
    return sparse.coo_array((values[stored], stored), values.shape).asformat(pick(rng, "csc", "csr", "coo"))


def members(found):
    return found and (found.gene_positions.tolist(), found.sample_positions.tolist())


def msb(rng):
    S, gamma = rng.integers(pick(rng, 2, 4, 100), size=shape_of(rng)), pick(rng, 0, 0.5, 1.25, 60)
    assert members(gt.msb(S, gamma)) == liu_wang.msb(S, gamma)


def near_ties(S, gamma, rng):
    """Yield the oracle's results with S rounded to about 15 bits, as in the core, or moved as little."""
    for _ in range(500):
        steps = rng.integers(2**14, 2**16) / S.max()
        yield liu_wang.extended_msb(np.round(S * steps), gamma * steps)
        yield liu_wang.extended_msb(S + (S > 0) * rng.uniform(-1, 1, S.shape) / steps, gamma)


def msbe(rng):
    values = awkward_logs(rng)
    gene, sample = (int(rng.integers(length)) for length in values.shape)
    model, sample = pick(rng, ("additive", sample), ("constant", None))
    options = {
        "alpha": rng.uniform(0.1, 1),
        "beta": rng.uniform(0, 1),
        "direction": pick(rng, "both", "both", "up", "down"),
    }
    S = liu_wang.similarity(values, gene, sample, **options)
    np.testing.assert_allclose(gt.similarity(values, gene, sample, **options), S, atol=1e-6)
    S = np.round(S * 2**30) / 2**30  # so that its sums are exact, and rounding breaks no tie
    gamma = options["beta"] + rng.uniform(0.4, 0.9)
    references = {"reference_genes": [gene], "reference_samples": [sample or 0]}
    found = gt.msbe(values, model=model, gamma=gamma, **references, **options)
    tile = members(found[0]) if found else None
    if tile == liu_wang.extended_msb(S, gamma):
        return None
    assert tile in near_ties(S, gamma, rng)
    return "near-tie"


def centralize(rng):
    n_genes, n_samples = shape_of(rng)
    logs = rng.normal(size=(n_genes + 60, n_samples % 12 + 2)) * pick(rng, 0.1, 1, 5)
    values = with_gaps(np.exp(logs + rng.normal(0, 2, logs.shape[1])) * pick(rng, 1, 1e-30, 1e30), rng)
    values[rng.random(values.shape) < pick(rng, 0, 0.1)] = pick(rng, 0, -1)
    options = {
        "estimator": pick(rng, "median", "mean", "trimmed_mean", "weighted_mean"),
        "trim": rng.uniform(0, 0.49),
        "bounds": (0, pick(rng, np.inf, np.nanquantile(values, 0.98))),
        "min_shared_genes": 5,
    }
    try:
        factors = gt.centralize(values, scale="linear", **options).factors
    except ValueError:
        assert np.isnan(centralization.pairwise(values, **options)[0]).sum() > values.shape[1]  # a pair is missing
        return "refused"
    np.testing.assert_allclose(np.log(factors), centralization.log_factors(values, **options), atol=1e-4)
    return None


def defaults(rng):
    """The default methods have no oracle. They may refuse, but not crash, give NaN or depend on the threads."""
    values, options = awkward_logs(rng), {"scale": pick(rng, "auto", "counts", "linear", "log2"), "seed": 0}
    options |= {"model": pick(rng, "additive", "constant", "shift_scale"), "normalize": pick(rng, True, False)}
    try:
        result = gt.analyze(values, **options, n_threads=1)
    except ValueError:
        return "refused"
    assert_same(gt.analyze(values, **options, n_threads=3), result)
    assert np.array_equal(np.isfinite(result.log_values), np.isfinite(values))
    assert np.isfinite([found.score for found in result.biclusters]).all()
    return None


def on_both_layouts(function, values, rng, **options):
    """The results for the dense matrix on one thread and the sparse one on three, or None if both are refused."""
    results = []
    for matrix, n_threads in ((values, 1), (as_sparse(values, rng), 3)):
        with contextlib.suppress(ValueError):
            results.append(function(matrix, **options, n_threads=n_threads))
    assert len(results) != 1, "only one layout is refused"
    return results or None


def sparse_bicluster(rng):
    values = awkward_counts(rng)
    values = pick(rng, values, np.arcsinh(values))
    options = {"model": pick(rng, "additive", "additive", "constant", "shift_scale"), "seed": 0}
    sizes = {"min_genes": 10, "min_samples": 3 + values.shape[1] // 8}  # fewer samples take millions of seeds
    options |= pick(rng, {}, {}, {"around": [int(rng.integers(len(values)))]}, sizes)
    if not (results := on_both_layouts(gt.bicluster, values, rng, **options)):
        return "refused"
    assert_same(*map(list, results))
    for found in results[0]:
        assert np.isfinite([found.score, *found.gene_strength, *found.sample_strength]).all()
    return None if len(results[0]) else "empty"


def sparse_analyze(rng):
    values, options = awkward_counts(rng), {"scale": pick(rng, "auto", "counts", "counts", "linear"), "seed": 0}
    if not (results := on_both_layouts(gt.analyze, values, rng, **options, normalize=pick(rng, True, True, False))):
        return "refused"
    of_dense, of_sparse = results
    if of_dense.centralization:
        assert_same(of_dense.centralization.samples, of_sparse.centralization.samples)
    assert [*map(members, of_dense.biclusters)] == [*map(members, of_sparse.biclusters)]
    np.testing.assert_allclose(of_dense.biclusters.scores, of_sparse.biclusters.scores, atol=1e-5)
    assert np.array_equal(np.isfinite(of_sparse.log_values.to_numpy()), np.isfinite(values))
    return None


def check(rng):
    target = pick(rng, msb, msbe, msbe, centralize, defaults, sparse_bicluster, sparse_analyze)
    return f"{target.__name__} {target(rng) or 'right'}"


if __name__ == "__main__":
    fuzz(check)
