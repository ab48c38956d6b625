import numpy as np
import pytest

from genetile._core.signature import fit_and_score, score_samples

GENES, INSIDE = np.arange(30), np.arange(15)


def scores_of(values, fitted):
    return score_samples(values, fit_and_score(fitted, [(GENES, INSIDE)], 1)[0], 1)


@pytest.mark.parametrize("n_genes", [100, 500])
def test_the_score_is_the_plain_formula(n_genes):
    rng = np.random.default_rng(0)
    values = rng.normal(0, rng.uniform(0.5, 2, (n_genes, 1)), (n_genes, 50)) + rng.normal(0, 0.3, 50)
    values[:30, :15] += rng.choice([-3, 4, 5], (30, 1))
    others = values[30:] - values[30:].mean(axis=1, keepdims=True)
    shifts = np.sort(others, axis=0)[len(others) // 2] if len(others) >= 200 else 0
    effects = values[:30, :15].mean(axis=1) - values[:30, 15:].mean(axis=1)
    sums = effects / values[:30].std(axis=1) @ (values[:30] - shifts)
    np.testing.assert_allclose(
        scores_of(values, values), (sums - sums[15:].mean()) / (sums[:15].mean() - sums[15:].mean())
    )


@pytest.mark.parametrize("slopes", [np.ones(30), np.linspace(-2, 2, 30)], ids=["additive", "shift and scale"])
def test_a_block_without_effects_is_scored_by_its_profile(slopes):
    rng = np.random.default_rng(0)
    fitted, new = rng.standard_normal((2, 300, 60))
    for values in (fitted, new):
        profile = rng.standard_normal(15)
        values[:30, :15] = rng.normal(np.outer(slopes, profile - profile.mean()), 0.1)
    new[:30:3] = np.nan
    scores = scores_of(new, fitted)
    assert np.all(np.abs(scores[:15] - 1) < 0.1)
    assert np.all(np.abs(scores[15:]) < 0.6)


@pytest.mark.parametrize("effect", [0, 1e-9, 0.01])
def test_effects_near_zero_give_no_wild_scores(effect):
    values = np.random.default_rng(0).standard_normal((100, 60))
    values[:, :15] -= values[:, :15].mean(axis=1, keepdims=True) - effect
    values[:, 15:] -= values[:, 15:].mean(axis=1, keepdims=True)
    assert np.abs(scores_of(values, values)).max() < 4


def test_a_sample_without_the_genes_has_no_score():
    values = np.random.default_rng(0).standard_normal((100, 60))
    values[:30, :15] += 3
    new = values[:, :2].copy()
    new[:30, 0] = new[:20, 1] = np.nan
    np.testing.assert_allclose(scores_of(new, values), [np.nan, 1], atol=0.3)
