import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import genetile as gt
import scenarios
from genetile.simulate import implanted
from reference import programmes


def match(truth, found):
    return min(gt.match_score(truth, found), gt.match_score(found, truth))


def members(found):
    return [(item.genes.tolist(), item.samples.tolist()) for item in found]


@pytest.mark.parametrize(
    ("shape", "implants", "options"),
    [
        ((1000, 100), [(20, 20)], {"noise": 0.25}),
        ((100, 100), [(30, 10)], {"replaced": 0.25}),
        ((100, 100), [(20, 20)] * 2, {"overlap": 10}),
        ((100, 100), [(20, 20)] * 3, {"overlap": 8, "replaced": 0.05}),
        ((1500, 40), [(200, 12), (40, 15)], {"noise": 0.2, "missing": 0.05}),
        ((60, 300), [(10, 80)], {"noise": 0.3}),
        ((300, 60), [(20, 12)] * 2, {"model": "constant", "noise": 0.2}),
        ((300, 60), [(20, 12)] * 2, {"model": "shift_scale", "noise": 0.05}),
    ],
)
def test_implants_are_recovered_and_nothing_else(shape, implants, options):
    values, truth = implanted(shape, implants, **options, seed=3)
    assert match(truth, gt.bicluster(values, model=options.get("model", "additive"), seed=0)) > 0.93


def test_overlapping_biclusters_that_merge_in_the_last_step_are_split():
    values, truth = implanted((100, 100), [(20, 20)] * 2, overlap=10, shuffle=False, seed=2000)
    assert match(truth, gt.bicluster(values, seed=2000)) == 1


def test_a_bicluster_that_another_overwrites_in_part_is_still_found():
    values, _ = implanted((100, 100), [(20, 20)], shuffle=False, seed=0)
    values[10:30, 10:30] = implanted((20, 20), [(20, 20)], seed=1).values
    assert match([(range(20), range(20)), (range(10, 30), range(10, 30))], gt.bicluster(values, seed=0)) > 0.8


def test_strong_biclusters_are_not_pieced_into_a_patchwork():
    values, truth = implanted((150, 100), [(15, 15)] * 3, model="shift_scale", seed=0)
    for implant in truth:
        values[np.ix_(*implant)] *= 2
    assert len(gt.bicluster(values, model="shift_scale", seed=0)) == 3


def test_an_exact_bicluster_needs_no_unusual_values():
    values, truth = implanted((1500, 80), [(10, 10)], seed=0)
    values[np.ix_(*truth[0])] /= 3
    assert match(truth, gt.bicluster(values, seed=0)) == 1


@pytest.mark.parametrize(("noise", "shift", "jitter"), [(0, 1, 0), (0, -5, 0), (0.1, 5, 0), (0.1, 5, 0.1), (1, 6, 1)])
@pytest.mark.parametrize(("side", "block"), [(10, 4), (10, 5), (40, 8)])
def test_an_obvious_block_in_a_toy_matrix_is_found(side, block, noise, shift, jitter):
    rng = np.random.default_rng(0)
    values = rng.normal(0, noise, (side, side))
    values[:block, :block] = rng.normal(shift, jitter, (block, block))
    best = gt.bicluster(values, seed=0)[:1]
    # Of two equal halves, a group names the higher.
    samples = range(block, side) if 2 * block == side and shift < 0 else range(block)
    assert match([(range(block), samples)], best) >= 0.9


@pytest.mark.parametrize("seed", [100, 101])
@pytest.mark.parametrize("name", scenarios.PLANTED)
def test_what_was_planted_comes_back(name, seed):
    values, scale, truth = scenarios.PLANTED[name](np.random.default_rng(seed))
    found = scenarios.search(values, scale)
    assert gt.match_score(truth, found) >= 0.85
    assert gt.match_score(found, truth) >= 0.8


def test_more_independent_groups_than_lead_the_list_all_keep_their_samples():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((2000, 60))
    truth = [(np.arange(30) + 30 * k, rng.choice(60, 12, replace=False)) for k in range(25)]
    for cells in truth:
        values[np.ix_(*cells)] += 3
    assert match(truth, gt.bicluster(values)) > 0.95


def test_a_gradient_over_all_samples_is_reported_once():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((1500, 120))
    values[:150] += np.outer(rng.uniform(1, 2, 150), rng.standard_normal(120))
    (found,) = gt.bicluster(values)
    assert set(found.genes) <= set(range(150))
    assert found.shape[0] > 130
    assert found.shape[1] < 70


def test_genes_that_share_only_one_faulty_sample_are_no_bicluster():
    rng = np.random.default_rng(0)
    values = rng.normal(0, 0.5, (500, 150))
    values[:30] += rng.normal(0, 0.4, 150)
    assert len(gt.bicluster(values)) == 1
    values[:30, 7] += 12
    assert all(item.shape[1] > 3 for item in gt.bicluster(values))


@pytest.mark.parametrize("seed", range(3))
def test_a_few_stray_zeros_leave_a_group_its_samples(seed):
    rng = np.random.default_rng(seed)
    means = scenarios.gene_means(rng, (1000, 60)) + 100
    means[:30, :15] *= 8
    values = scenarios.counts(rng, means) * (rng.random(means.shape) > 0.01)
    assert match([(range(30), range(15))], scenarios.search(values, "counts")[:1]) > 0.85


def cohort(seed, n_genes=700, n_samples=60):
    """Five classes that share markers, under broad gradients, with a dozen tight modules."""
    rng = np.random.default_rng(seed)
    values = rng.normal(rng.normal(8, 2, (n_genes, 1)), rng.lognormal(0, 0.2, (n_genes, 1)), (n_genes, n_samples))
    values += rng.normal(0, 0.4, (n_genes, 3)) @ rng.standard_normal((3, n_samples))
    classes = np.arange(n_samples) % 5
    values[:250] += 4 * (rng.random((250, 5)) < 0.3)[:, classes]
    modules = np.arange(300, 396).reshape(12, 8)
    values[modules] += rng.normal(0, 1.8, (12, 1, n_samples))
    return values, classes, modules


@pytest.mark.parametrize("seed", range(6))
def test_the_list_is_that_of_the_plain_version(seed):
    values, _, _ = cohort(seed)
    if seed in (1, 3):
        values = np.maximum(values, np.quantile(values, 0.2, axis=1, keepdims=True))
        values[np.random.default_rng(seed).random(values.shape) < 0.02] = np.nan
    if seed >= 4:
        values = np.maximum(values - np.quantile(values, 0.6, axis=1, keepdims=True) + np.linspace(-0.5, 0.5, 60), 0)
    found, plain = gt.bicluster(values, max_overlap=1), programmes.search(values)
    assert {kind for kind, *_ in plain} >= {"group", "module"}
    assert list(found.to_frame()["kind"]) == [kind for kind, *_ in plain]
    assert members(found) == [(genes.tolist(), samples.tolist()) for _, genes, samples, _ in plain]
    assert found.to_frame()["evidence"].tolist() == pytest.approx([evidence for *_, evidence in plain], abs=0.05)


@pytest.mark.parametrize(("n_genes", "n_samples"), [(700, 60), (6000, 60), (700, 400), (500, 1300)])
def test_classes_and_modules_are_found_at_any_size(n_genes, n_samples):
    values, classes, modules = cohort(0, n_genes, n_samples)
    found = gt.bicluster(values)
    for label in range(5):
        assert any(np.mean(mask == (classes == label)) > 0.97 for mask in found.sample_mask[:20])
    for genes in modules:
        assert max(len({*genes} & {*item.genes}) / len({*genes, *item.genes}) for item in found) >= 0.6


def test_a_gene_too_quiet_for_the_pool_still_joins():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((6000, 80))
    values[:40, :20] += 4
    values[40:50] += rng.normal(0, 3, 80)
    values[[0, 40]] /= 3
    found = gt.bicluster(values + rng.normal(8, 2, (6000, 1)))
    assert [(item.genes.min(), item.genes.max()) for item in found] == [(0, 39), (40, 49)]


def test_the_list_fills_although_the_leading_biclusters_have_too_few_genes():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((6000, 150))
    values[:240] += np.repeat(rng.normal(0, 3, (40, 150)), 6, axis=0)
    values[240:330] += np.repeat(rng.normal(0, 1.5, (3, 150)), 30, axis=0)
    found = gt.bicluster(values, min_genes=20, max_biclusters=3)
    assert sorted(item.genes.min() // 30 for item in found) == [8, 9, 10]


def test_neither_the_seed_nor_the_order_of_the_table_matters():
    table = pd.DataFrame(cohort(0)[0])
    shuffled = table.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)
    first, second = gt.analyze(table, scale="log2").biclusters, gt.analyze(shuffled, scale="log2", seed=5).biclusters
    assert first.seed == 0
    assert members(first) == [(sorted(genes), sorted(samples)) for genes, samples in members(second)]


def test_copies_of_a_gene_or_sample_share_its_place_and_add_no_evidence():
    values = np.random.default_rng(0).standard_normal((300, 40))
    values[:20, :10] += 3
    (single,) = gt.bicluster(values)
    (double,) = gt.bicluster(values[np.ix_([*range(300), 0, 0, 100], [*range(40), 1])])
    assert members([double]) == [([*single.genes, 300, 301], [*single.samples, 40])]
    assert double.statistics["evidence"] == single.statistics["evidence"]


def test_a_copy_is_one_whatever_the_sign_of_its_zeros():
    values = np.random.default_rng(0).standard_normal((300, 41))
    values[:20, :10] += 3
    values[:, 40] = values[:, 1]
    values[50, [1, 40]] = 0.0, -0.0
    assert gt.bicluster(values)[0].statistics == gt.bicluster(values + 0.0)[0].statistics


@pytest.mark.parametrize("shape", [(200, 50), (1500, 12), (3000, 6)])
@pytest.mark.parametrize("kind", scenarios.WITHOUT_STRUCTURE)
def test_a_matrix_without_structure_gives_nothing_and_says_why(kind, shape):
    draw, scale = scenarios.WITHOUT_STRUCTURE[kind]
    for seed in range(3):
        found = scenarios.search(draw(np.random.default_rng(seed), shape), scale if scale == "counts" else None)
        assert len(found) == 0
        assert "No candidate was significant" in repr(found)


@pytest.mark.parametrize("kind", ["own levels and spreads", "bulk counts", "sparse counts"])
@pytest.mark.parametrize("flaw", scenarios.FLAWS)
def test_repeated_values_give_nothing_once_normalized(flaw, kind):
    draw, scale = scenarios.WITHOUT_STRUCTURE[kind]
    for seed in range(3):
        rng = np.random.default_rng(seed)
        values = scenarios.FLAWS[flaw](rng, rng.permuted(draw(rng, (800, 24)), axis=1))
        assert len(scenarios.search(values, scale)) == 0


def test_floors_and_imputed_values_stay_tied_through_the_normalization():
    rng = np.random.default_rng(0)
    values = rng.normal(rng.normal(8, 2, (200, 1)) + rng.standard_normal(12), 0.2)
    values[0, :4], values[0, 4:6], values[1, :5] = -3, 30, np.median(values[1])
    result = gt.analyze(values, scale="log2")
    logs = result.log_values.to_numpy()
    assert [len(set(cells)) for cells in (logs[0, :4], logs[0, 4:6], logs[1, :5])] == [1, 1, 1]
    assert np.array_equal(logs[2:], np.asarray(result.centralization.normalized)[2:])


def test_genes_switched_on_in_sparse_counts_are_found():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(-1, 1.5, (600, 1)), (600, 50))
    counts[:30] = 0
    counts[:30, :12] = rng.poisson(rng.uniform(10, 50, (30, 1)), (30, 12))
    assert match([(range(30), range(12))], gt.analyze(counts, seed=0).biclusters[:1]) > 0.9


def test_high_and_low_samples_of_a_programme_are_not_one_group():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((400, 60))
    activity = np.concatenate([rng.normal(2.5, 0.3, 12), rng.normal(-2, 0.3, 12), rng.normal(0, 0.5, 36)])
    values[:40] = 1.3 * values[:40] + activity
    (best,) = gt.bicluster(values, seed=0)
    high, low = (len(set(best.samples) & set(range(first, first + 12))) for first in (0, 12))
    assert sorted([high, low]) == [0, 12]


@pytest.mark.parametrize(("n_treated", "change"), [(10, 4), (8, 4), (8, -4)])
def test_in_a_design_of_two_groups_the_samples_are_one_of_them(n_treated, change):
    rng = np.random.default_rng(0)
    values = rng.normal(rng.normal(8, 2, (300, 1)), 1, (300, 20))
    values[:40, :n_treated] += change
    assert match([(range(40), range(n_treated))], gt.bicluster(values, seed=0)) > 0.9


def test_statistics_strengths_and_slopes_describe_the_members():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((200, 50))
    slopes = np.r_[np.linspace(1, 2, 14), np.linspace(-2, -1, 6)]
    values[:20, :15] = rng.normal(np.outer(slopes, rng.standard_normal(15)), 0.1)
    values[0, :3] += 4
    (best,) = gt.bicluster(100 * values, model="shift_scale", seed=0)
    assert np.corrcoef(best.gene_slopes, slopes)[0, 1] > 0.99
    assert best.statistics["noise"] == pytest.approx(10, rel=0.25)
    assert best.gene_strength.argmin() == 0
    assert 0.5 < best.gene_strength.min() < best.gene_strength.max() <= 1


@pytest.fixture(scope="module")
def three():
    values, truth = implanted((300, 60), [(40, 10), (15, 20), (25, 15)], noise=0.1, seed=0)
    return pd.DataFrame(values).rename(index="g{}".format, columns="s{}".format), truth


def test_around_keeps_the_biclusters_of_the_genes_named(three):
    table, truth = three
    gene = table.index[truth[1].genes[0]]
    (found,) = gt.bicluster(table, around=gene, seed=0)
    assert found.gene_positions.tolist() == truth[1].genes.tolist()
    outsider = table.index.delete(np.concatenate([implant.genes for implant in truth]))[0]
    assert "that meets around" in repr(gt.bicluster(table, around=[outsider], seed=0))


def test_size_limits_filter_and_a_cut_list_says_so(three):
    table, _ = three
    assert [item.shape for item in gt.bicluster(table, min_genes=20, min_samples=12, seed=0)] == [(25, 15)]
    assert "More biclusters are significant" in repr(gt.bicluster(table, max_biclusters=2, seed=0))
    assert "More biclusters are significant" not in repr(gt.bicluster(table, max_biclusters=3, seed=0))


@pytest.mark.parametrize("change", [lambda x: x * 1e-30, lambda x: x * 1e30, lambda x: x + 1e9, np.asfortranarray])
@pytest.mark.parametrize("model", ["additive", "constant"])
def test_unit_offset_and_storage_make_no_difference(change, model):
    values, truth = implanted((150, 40), [(20, 12)], model=model, noise=0.05, seed=0)
    values[np.setdiff1d(np.arange(150), truth[0].genes)[0], 0] = 1e25
    assert members(gt.bicluster(change(values), model=model, seed=0)) == [tuple(side.tolist() for side in truth[0])]


@pytest.mark.parametrize("model", ["additive", "constant", "shift_scale"])
@pytest.mark.parametrize("fill", [0.0, 7.0, np.nan])
@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (30, 2), (3, 3), (40, 30)])
def test_degenerate_matrices_give_an_explained_empty_result(shape, fill, model):
    found = gt.bicluster(np.full(shape, fill), model=model, seed=0)
    assert len(found) == 0
    assert ("No bicluster was sought" if min(shape) < 3 else "No candidate was significant") in repr(found)


def test_tied_values_beyond_the_range_of_float32_do_no_harm():
    values, truth = implanted((150, 40), [(20, 12)], shuffle=False, seed=0)
    values[-4:, -1] = 1e200, 1e200, 2e200, 2e200
    assert match(truth, gt.bicluster(values, seed=0)) == 1
    assert len(gt.bicluster(1e250 * values[:, :1].round(1), seed=0)) == 0


@pytest.mark.parametrize(
    "option",
    [
        {"min_genes": 2},
        {"min_genes": 31},
        {"min_samples": 11},
        {"significance": 0},
        {"significance": np.nan},
        {"max_overlap": 1.5},
        {"max_biclusters": 0},
        {"model": "plaid"},
        {"around": []},
    ],
)
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=f"^{next(iter(option))} must"):
        gt.bicluster(np.zeros((30, 10)), **option)


SUMMARY = """
import numpy as np
import genetile as gt
for model in ("additive", "shift_scale"):
    values = gt.simulate.implanted((203, 45), [(30, 12)] * 3, model=model, noise=0.3, missing=0.03).values
    found = gt.bicluster(values, model=model, max_overlap=1, seed=1, n_threads=N)
    print(found.members().to_csv(), found.to_frame().to_csv())
rng = np.random.default_rng(0)
found = gt.bicluster(rng.normal(rng.standard_t(3, (400, 9)) @ rng.standard_t(3, (9, 300)), 3), n_threads=N)
print(found.members().to_csv(), found.to_frame().to_csv())
rates = rng.lognormal(-2, 1, (500, 1)) * np.exp(rng.normal(0, 1, (500, 4))[:, rng.integers(4, size=1100)])
found = gt.bicluster(np.log2(1 + rng.poisson(rates)), n_threads=N)
print(found.members().to_csv(), found.to_frame().to_csv())
"""


def test_one_seed_gives_one_result_on_any_threads_and_instruction_set():
    outputs = {
        subprocess.check_output([sys.executable, "-c", f"N = {n}{SUMMARY}"], env=os.environ | {"GENETILE_SIMD": name})
        for name, n in [("baseline", 3), ("", 1)]
    }
    assert len(outputs) == 1
    assert len(outputs.pop()) > 10000


def test_yeast_biclusters_are_many_and_enriched(real_data):
    found = gt.analyze(gt.read(real_data / "yeast/yeast_gasch_prelic_2993x173.tsv.gz")).biclusters
    terms = gt.enrich(found, real_data / "yeast/yeast_go_bp.gmt.gz", correction="bonferroni")
    assert len(found) == 100
    assert terms["bicluster"].nunique() >= 35


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("yeast/yeast_gasch_prelic_2993x173", "log2"),
        ("truth/mll_armstrong/matrix", "linear"),
        ("raw/marioni_liver_kidney_counts", "counts"),
    ],
)
def test_real_data_with_each_gene_permuted_gives_nothing(real_data, name, scale):
    values = gt.read(real_data / f"{name}.tsv.gz").to_numpy()
    assert len(scenarios.search(np.random.default_rng(0).permuted(values, axis=1), scale)) == 0


def test_pasilla_gives_its_treatment_response_in_both_directions(real_data):
    found = gt.analyze(gt.read(real_data / "raw/pasilla_counts.tsv.gz")).biclusters
    treated = [name for name in found.samples if name.startswith("treated")]
    assert {item.direction for item in found if list(item.samples) == treated} == {"up", "down"}


def test_a_top_colon_bicluster_follows_the_tissue(real_data):
    found = gt.analyze(gt.read(real_data / "colon/colon_alon_2000x62.tsv.gz"), seed=0).biclusters
    labels = pd.read_csv(real_data / "colon/colon_alon_labels.tsv", sep="\t", index_col=0)["label"]
    assert gt.associate(found[:10], labels)["p_value"].min() < 1e-4
