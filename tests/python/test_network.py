from itertools import combinations, pairwise, product

import numpy as np
import pandas as pd
import pytest
from handmade import gene_groups, labels
from scipy.sparse.csgraph import shortest_path

import genetile as gt

GENES = labels("g", 60)
EDGES = [*combinations(GENES[:8], 2), *pairwise(GENES[7:40]), *zip(GENES[40:50], GENES[50:60], strict=True)]
FOUND = gene_groups(GENES, [range(8), range(0, 60, 7)])


@pytest.mark.parametrize("seed", range(4))
def test_z_scores_equal_those_from_enumerating_every_group(seed):
    random = np.random.default_rng(seed)
    ends = np.column_stack([np.arange(12), (np.arange(12) + random.integers(1, 3, 12)) % 12])
    ends = np.vstack([ends, [[12, 13]]])
    adjacency = np.zeros((14, 14))
    adjacency[*ends.T] = 1
    distances = shortest_path(adjacency, directed=False)
    searched = list(range(3, 14))  # the other nodes only carry paths
    groups = list(combinations(range(len(searched)), 5))
    table = gt.network_coherence(gene_groups(searched, groups), ends.tolist())

    paths = np.array([[distances[searched[a], searched[b]] for a, b in combinations(group, 2)] for group in groups])
    joined = np.isfinite(paths)
    disconnected, mean = 1 - joined.mean(axis=1), paths[joined].mean()
    excess = np.where(joined, paths - mean, 0).sum(axis=1)
    assert table["disconnected"].to_numpy() == pytest.approx(disconnected)
    assert table["disconnected_z"].to_numpy() == pytest.approx(
        (disconnected - disconnected.mean()) / disconnected.std()
    )
    assert table["distance"].to_numpy() == pytest.approx(np.mean(paths, axis=1, where=joined))
    assert table["distance_expected"].to_numpy() == pytest.approx(mean)
    assert table["distance_z"].to_numpy() == pytest.approx(excess / excess.std())


@pytest.mark.parametrize("counts", [(2, 2, 1), (0, 4, 0), (3, 1, 2), (1, 5, 1)])
def test_stratified_z_scores_equal_those_from_enumerating_every_group(counts, monkeypatch):
    strata = np.repeat([0, 1, 2], [5, 6, 2])
    monkeypatch.setattr("genetile.interpretation.network.stratify", lambda levels: strata)
    ends = [(0, 5), (5, 6), (6, 1), (1, 11), (11, 7), (7, 2), (2, 5), (2, 8), (3, 9), (9, 12), (4, 10), (10, 12)]
    choices = [combinations(np.flatnonzero(strata == k), count) for k, count in enumerate(counts)]
    table = gt.network_coherence(gene_groups(range(13), [sum(parts, ()) for parts in product(*choices)]), ends)
    joined = 1 - table["disconnected"]
    mean = (table["distance"] * joined).sum() / joined.sum()
    excess = ((table["distance"] - mean) * joined).fillna(0)
    np.testing.assert_allclose(table["distance_expected"], mean)
    np.testing.assert_allclose(table["distance_z"], (excess / excess.std(ddof=0)).where(joined > 0), atol=1e-9)
    np.testing.assert_allclose(table["disconnected_z"], (joined.mean() - joined) / joined.std(ddof=0), atol=1e-9)


def test_distances_equal_scipys_on_any_number_of_threads():
    random = np.random.default_rng(0)
    ends = np.column_stack([np.arange(700), (np.arange(700) + random.integers(1, 700, 700)) % 700])
    adjacency = np.zeros((700, 700))
    adjacency[*ends.T] = 1
    distances = shortest_path(adjacency, directed=False)
    groups = [random.choice(700, size, replace=False) for size in (30, 400, 700)]
    one, three = (gt.network_coherence(gene_groups(range(700), groups), ends.tolist(), n_threads=n) for n in (1, 3))
    pd.testing.assert_frame_equal(one, three, check_exact=True)
    for group, row in zip(groups, one.itertuples(), strict=True):
        paths = distances[np.ix_(group, group)][np.triu_indices(len(group), 1)]
        assert (row.disconnected, row.distance) == pytest.approx((np.isinf(paths).mean(), paths[paths < np.inf].mean()))


def test_random_expressed_genes_are_not_coherent_although_they_are_hubs():
    random = np.random.default_rng(0)
    values = random.normal(random.gamma(2, 2, (3000, 1)), 0.2, (3000, 10))
    chances = values.mean(axis=1).clip(0.1) / values.mean(axis=1).clip(0.1).sum()
    edges = random.choice(3000, (9000, 2), p=chances).tolist()
    found = gene_groups(range(3000), [random.choice(3000, 60, replace=False, p=chances) for _ in range(100)])
    assert (gt.network_coherence(found, edges, values=values)["distance_p_value"] < 0.05).mean() <= 0.1
    assert (gt.network_coherence(found, edges)["distance_p_value"] < 0.05).mean() > 0.9


def test_a_clique_is_coherent():
    row = gt.network_coherence(FOUND, EDGES).iloc[0]
    assert (row["disconnected"], row["distance"]) == (0, 1)
    assert row["distance_z"] < -3
    assert row["distance_p_adjusted"] < 0.01


def test_a_chain_longer_than_one_block_of_sources():
    genes = labels("g", 300)
    table = gt.network_coherence(gene_groups(genes, [[0, 299], [5]]), list(pairwise(genes)))
    assert table["distance"][0] == 299
    assert table["distance_expected"][0] == pytest.approx(301 / 3)
    assert table[["disconnected_z"]].isna().all(axis=None)
    assert np.isnan(table["distance_p_adjusted"][1])


@pytest.mark.parametrize(
    ("header", "row"),
    [("", "{}\t{}"), ("from,to,score\n", "{},{},0.5"), ("", "{} pp {}"), ("#id\tA\tB\n", "7\t{}\t{}")],
)
def test_files_give_the_result_of_the_list(tmp_path, header, row):
    path = tmp_path / "edges.txt"
    path.write_text(header + "\n".join(row.format(*edge) for edge in [*EDGES, ("g1", "g0"), ("g3", "g3")]))
    table = gt.network_coherence(FOUND, path)
    pd.testing.assert_frame_equal(table, gt.network_coherence(FOUND, EDGES))
    assert f"{len(EDGES)} edges between 60 nodes" in table.attrs["notes"][0]


BIOGRID = "#BioGRID Interaction ID\tEntrez Gene Interactor A\tEntrez Gene Interactor B\tBioGRID ID Interactor A\n"


@pytest.mark.parametrize(
    ("header", "row", "step"),
    [
        (",a,b\n", "{k},{a},{b}", 1),
        ('"","a","b","w"\n', '"{k}",{a},{b},1', 1),
        ("", "{k}\t{a}\t{b}", 1),
        ("id\ta\tb\n", "{k}\t{a}\t{b}", 2),
        ("", "{a} {b} {k}", 1),
        ('"a" "b"\n', '"{k}" {a} {b}', 1),
        ("a,b\n", "{a}.0,{b}", 1),
        ("", "9\t{a}\t9\t{b}", 1),
        (BIOGRID, "{k}\t{a}\t{b}\t{k}", 3),
    ],
)
def test_running_numbers_and_empty_cells_are_not_taken_for_entrez_ids(saved, header, row, step):
    edges = [(int(a[1:]) + 1, int(b[1:]) + 1) for a, b in EDGES]
    found = gene_groups(range(1, 61), [range(8), range(0, 60, 7)])
    lines = [row.format(k=step * k, a=a, b=b) for k, (a, b) in enumerate([*edges, (1, "-"), (60, "-")], start=1)]
    table = gt.network_coherence(found, saved(header + "\n".join(lines)))
    pd.testing.assert_frame_equal(table, gt.network_coherence(found, edges))


def test_the_columns_that_hold_the_most_genes_are_taken():
    """As in BioGRID's yeast file, where only unnamed genes have their systematic name for a symbol."""
    rare = [tuple(gene if gene in GENES[50:] else gene.upper() for gene in edge) for edge in [*EDGES, ("g50", "g50")]]
    table = pd.concat([pd.DataFrame(rare), pd.DataFrame([*EDGES, ("g50", "g50")])], axis="columns")
    pd.testing.assert_frame_equal(gt.network_coherence(FOUND, table), gt.network_coherence(FOUND, EDGES))


@pytest.mark.parametrize("text", ["g1\t0.5\ng2\t0.7\n", ",gene\n1,g1\n2,g2\n", "gene,kind\ng1,kinase\ng2,kinase\n"])
def test_a_list_with_one_id_column_is_refused(saved, text):
    with pytest.raises(ValueError, match=r"only column \d holds"):
        gt.network_coherence(FOUND, saved(text))


def test_an_assumed_encoding_is_noted(saved):
    path = saved("".join(f"{a}\t{b}\tcaf\xe9\n" for a, b in EDGES).encode("cp1252"))
    assert "Windows-1252" in gt.network_coherence(FOUND, path).attrs["notes"][0]


def test_absent_and_repeated_genes_are_counted_once():
    table = gt.network_coherence(gene_groups([*GENES, "g0", "absent"], [[0, 1, 60, 61]]), EDGES)
    assert table["n_genes"].tolist() == [2]
    assert "60 of 61 distinct gene ids occur in the network; 1 do not ('absent')" in table.attrs["notes"][1]


def test_no_biclusters_give_an_empty_table():
    table = gt.network_coherence(FOUND[:0], EDGES)
    assert table.empty
    assert table.dtypes.equals(gt.network_coherence(FOUND, EDGES).dtypes)


@pytest.mark.parametrize(
    ("edges", "message"),
    [([("x", "y"), ("y", "z")], "0 of 60 gene ids"), ([], "two gene ids"), (GENES, "two gene ids")],
)
def test_bad_edges_are_named(edges, message):
    with pytest.raises(ValueError, match=message):
        gt.network_coherence(FOUND, edges)


@pytest.mark.parametrize("kind", ["sparse", "nearly connected"])
def test_one_chance_edge_or_one_stray_gene_is_no_strong_evidence(kind):
    random, n = np.random.default_rng(0), 6000
    if kind == "sparse":
        edges = [(gene, gene + 1) for gene in range(n - 1) if gene % 4 < 3]
    else:
        edges = [(0, 1), (2, 3), *((gene, random.integers(4, gene)) for gene in range(5, n))]
    groups = [random.choice(n, 12, replace=False) for _ in range(3000)]
    table = gt.network_coherence(gene_groups(range(n), [range(4, 16), *groups]), edges)
    for measure in ("disconnected", "distance"):
        assert (table[f"{measure}_p_value"][1:] < 0.001).mean() < 0.003
    assert table.loc[0, "disconnected_p_value" if kind == "sparse" else "distance_p_value"] < 1e-6
