"""Coherent blocks: genes that follow one profile closely in some samples, and are unrelated in the others."""

import numpy as np
import pytest

import genetile as gt
from genetile.simulate import implanted
from reference import blocks


def match(truth, found):
    return min(gt.match_score(truth, found), gt.match_score(found, truth))


@pytest.mark.parametrize("model", ["constant", "additive", "shift_scale"])
@pytest.mark.parametrize("options", [{"noise": 0.2}, {"noise": 0.1, "replaced": 0.05, "missing": 0.03}, {}])
def test_members_and_evidence_are_those_of_the_plain_version(model, options):
    values, ((genes, samples),) = implanted((200, 50), [(25, 14)], model=model, **options, seed=1)
    plain = blocks.refined(values, genes[:10], samples[:10], model)
    found = gt.bicluster(values, model=model, seed=0)[0]
    assert found.gene_positions.tolist() == plain.genes.tolist()
    assert found.sample_positions.tolist() == plain.samples.tolist()
    assert found.statistics["evidence"] == pytest.approx(plain.evidence(), rel=0.02)
    assert found.statistics["outlier_share"] == pytest.approx(plain.outlier_share, abs=0.01)
    assert plain.objections() == []


def blocks_in(values, **options):
    return [item for item in gt.bicluster(values, **options) if item.statistics["kind"] == "block"]


@pytest.mark.parametrize(
    ("n_samples", "outside", "objections"),
    [
        (20, "noise", []),
        (42, "noise", ["most samples"]),
        (20, "programme", ["correlated outside"]),
        (20, "classes", ["as tight outside"]),
    ],
)
def test_a_fit_is_refused_where_the_plain_version_refuses_it(n_samples, outside, objections):
    rng = np.random.default_rng(0)
    values = rng.standard_normal((400, 60))
    if outside == "programme":
        values[:25] += rng.standard_normal(60)
    elif outside == "classes":
        values[:25] = rng.normal(np.tile(rng.standard_normal((25, 10)), 6), 0.05)
    values[:25, :n_samples] = rng.normal(1.5 * rng.standard_normal(n_samples), 0.15, (25, n_samples))
    plain = blocks.refined(values, np.arange(10), np.arange(10))
    assert plain.evidence() > 100
    assert plain.objections() == objections
    assert len(blocks_in(values)) == (not objections)


@pytest.mark.parametrize("n_threads", [2, 5])
def test_threads_that_refine_ahead_change_nothing(n_threads):
    values, _ = implanted((300, 80), [(20, 20)] * 3, overlap=8, replaced=0.05, noise=0.1, seed=2)

    def summary(n_threads):
        found = blocks_in(values, n_threads=n_threads)
        return [(item.genes.tolist(), item.samples.tolist(), item.statistics) for item in found]

    assert len(summary(1)) >= 3
    assert summary(n_threads) == summary(1)


def test_cores_that_all_grow_into_one_failed_fit_are_not_all_refined():
    values = np.random.default_rng(0).standard_normal((1000, 60))
    values[:100, :6] = 8 + 1.5 * values[:100, :6]  # A group, and too noisy for a block.
    steps = []
    assert not blocks_in(values, model="shift_scale", n_threads=1, progress=lambda *step: steps.append(step))
    assert 0 < steps.count(("refining", 1, 1)) <= 10  # One thread refines one core at a time.


def test_a_block_is_found_among_very_many_samples():
    values, truth = implanted((100, 8000), [(15, 400)], seed=0)
    values[np.ix_(*truth[0])] /= np.sqrt(2)
    assert match(truth, [(item.gene_positions, item.sample_positions) for item in blocks_in(values)]) > 0.95


@pytest.mark.parametrize(
    "samples", [np.arange(15000, 16000), np.flatnonzero(np.arange(16000) % 96 >= 90)], ids=["last", "same wells"]
)
def test_an_exact_block_of_ordinary_values_is_found_among_very_many_samples(samples):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 16000))
    values[:10, samples] = rng.normal(0, 0.3, (10, 1)) + rng.normal(0, 0.3, len(samples))
    found = [(item.gene_positions, item.sample_positions) for item in blocks_in(values)]
    assert match([(np.arange(10), samples)], found) > 0.95


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("shape", "implants", "options"),
    [
        ((1000, 100), [(20, 20)], {"noise": 0.25}),
        ((1000, 100), [(100, 30)], {"noise": 0.75}),
        ((2000, 200), [(10, 10)], {}),
        ((100, 100), [(30, 10)], {"replaced": 0.25}),
        ((100, 100), [(20, 20)] * 2, {"overlap": 10}),
        ((100, 100), [(20, 20)] * 2, {"overlap": 10, "noise": 0.25}),
        ((100, 100), [(20, 20)] * 3, {"overlap": 8, "replaced": 0.05}),
        ((60, 300), [(10, 80)], {"noise": 0.3}),
    ],
)
def test_implants_are_recovered_and_nothing_else(shape, implants, options, seed):
    values, truth = implanted(shape, implants, **options, seed=seed)
    assert match(truth, gt.bicluster(values, seed=0)) >= 0.9


@pytest.mark.parametrize("shift", [0, 3])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_eight_modules_in_the_same_samples_stay_apart(noise, shift):
    truth = [(np.arange(first, first + 25), np.arange(12)) for first in range(0, 200, 25)]
    scores = []
    for rng in map(np.random.default_rng, range(4)):  # Now and then, two of the profiles are alike enough to merge.
        values = rng.standard_normal((1000, 60))
        for module in truth:
            values[np.ix_(*module)] = rng.normal(shift + rng.standard_normal(12), noise, (25, 12))
        scores.append(match(truth, gt.bicluster(values, seed=0)))
    assert np.mean(scores) > 0.9


@pytest.mark.parametrize("shift", [2, 4, 8])
def test_a_plain_shift_never_comes_back_in_pieces(shift):
    values = np.random.default_rng(shift).standard_normal((1000, 60))
    values[:100, :15] += shift
    found = gt.bicluster(values, seed=0)
    assert match([(range(100), range(15))], found) > 0.9


def test_nearly_duplicate_samples_give_no_block():
    rng = np.random.default_rng(0)
    values = rng.normal(np.tile(rng.standard_normal((200, 25)), 2), 0.05)
    assert all(item.statistics["kind"] != "block" for item in gt.bicluster(values))
