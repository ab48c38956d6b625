import gzip
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from handmade import gene_groups, labels
from scipy import sparse, stats

import genetile as gt
from genetile._matrix import as_matrix
from genetile.interpretation import read_gene_sets
from genetile.interpretation.overlap_test import OverlapTest
from genetile.interpretation.statistics import Hypergeometric

GENES = labels("g", 200)
SETS = {"first": GENES[:20], "second": GENES[15:60], "third": GENES[100:130]}
FOUND = gene_groups(GENES, [range(18), range(150, 170)])


def notes(table):
    return " ".join(table.attrs["notes"])


@pytest.mark.parametrize("seed", range(3))
def test_p_values_and_corrections_equal_scipys(seed):
    random = np.random.default_rng(seed)
    sets = {f"t{k}": list(random.choice(GENES, random.integers(5, 190), replace=False)) for k in range(30)}
    found = gene_groups(GENES, [random.choice(200, size, replace=False) for size in (1, 12, 150, 200)])
    by_bh = gt.enrich(found, sets, significance=1).set_index(["bicluster", "term"])
    by_bonferroni = gt.enrich(found, sets, significance=1, correction="bonferroni").set_index(["bicluster", "term"])
    for item in found:
        shared = [set(item.genes) & set(genes) for genes in sets.values()]
        p = stats.hypergeom.sf([len(s) - 1 for s in shared], 200, [len(s) for s in sets.values()], len(item.genes))
        for term, genes, raw, adjusted in zip(sets, shared, p, stats.false_discovery_control(p), strict=True):
            assert ((item.rank, term) in by_bh.index) == bool(genes)
            if genes:
                row = by_bh.loc[item.rank, term]
                assert set(row["genes"].split(", ")) == genes
                assert (row["p_value"], row["p_adjusted"]) == pytest.approx((raw, adjusted), rel=1e-9)
                assert by_bonferroni["p_adjusted"][item.rank, term] == pytest.approx(min(1, raw * 30), rel=1e-9)


def test_reports_significant_sets_with_all_four_counts():
    table = gt.enrich(FOUND, SETS)
    assert table[["bicluster", "term", "n_overlap", "n_genes", "n_term", "n_background", "fold"]].values.tolist() == [
        [1, "first", 18, 18, 20, 200, 10.0]
    ]
    assert table["p_value"][0] == pytest.approx(
        stats.fisher_exact([[18, 0], [2, 180]], "greater").pvalue, rel=1e-9, abs=0
    )
    assert "90 of 200 distinct gene ids occur in the gene sets; 110 do not" in notes(table)


def test_westfall_young_approaches_the_enumeration_of_all_groups():
    genes, sets = GENES[:12], {"a": GENES[:4], "b": GENES[:5], "c": GENES[3:10]}
    found = gene_groups(genes, [[0, 1, 2], [0, 1, 2, 4, 11]])
    options = {"min_set_size": 1, "significance": 1, "correction": "westfall_young", "n_resamples": 10200}
    table = gt.enrich(found, sets, **options)
    for size, rows in table.groupby("n_genes"):
        overlaps = np.array([[len(set(group) & set(s)) for s in sets.values()] for group in combinations(genes, size)])
        best = stats.hypergeom.sf(overlaps - 1, 12, [4, 5, 7], size).min(axis=1)
        exact = [np.mean(best <= p * (1 + 1e-9)) for p in rows["p_value"]]
        assert rows["p_adjusted"].to_numpy() == pytest.approx(exact, abs=0.015)
    pd.testing.assert_frame_equal(table, gt.enrich(found, sets, **options))
    assert not table.equals(gt.enrich(found, sets, **options, seed=1))


@pytest.mark.parametrize("population", [12, 300, 60000])
def test_hypergeometric_tails_equal_scipys(population):
    random = np.random.default_rng(population)
    sets, groups = random.integers(0, min(population, 3000) + 1, (2, 200))
    null, drawn = Hypergeometric.of(population, sets, groups), random.hypergeometric(sets, population - sets, groups)
    for overlaps in (random.integers(0, np.minimum(sets, groups) + 1), drawn):
        expected = stats.hypergeom.sf(overlaps - 1, population, sets, groups)
        np.testing.assert_allclose(null.tail(overlaps), expected, rtol=1e-8, atol=1e-290)
    expected = stats.hypergeom.sf(drawn - np.arange(1, 7)[:, None], population, sets, groups)
    np.testing.assert_allclose(null.tails_below(drawn, 6), expected, rtol=1e-8)


def test_stratified_p_values_are_near_the_exact_ones_and_no_smaller():
    random, strata = np.random.default_rng(0), np.repeat(np.arange(4), 250)
    incidence = random.random((1000, 40)) < random.uniform(0, 0.15, (4, 40))[strata]
    group = np.flatnonzero(random.random(1000) < np.array([0.01, 0.03, 0.1, 0.3])[strata])
    test = OverlapTest(sparse.csr_array(incidence.astype(np.int32)), strata)
    overlaps = np.ceil(test.expected(group) + 2 * np.sqrt(test.expected(group))).astype(int)
    for members, overlap, p_value in zip(incidence.T, overlaps, test.null(group).tail(overlaps), strict=True):
        masses = [1]
        for size, drawn in zip(np.bincount(strata, members), np.bincount(strata[group], minlength=4), strict=True):
            masses = np.convolve(masses, stats.hypergeom.pmf(np.arange(drawn + 1), 250, int(size), drawn))
        assert masses[overlap:].sum() <= p_value < 3 * masses[overlap:].sum()


@pytest.fixture(scope="module")
def counts():
    """Unfiltered log counts, sets that favour well-expressed genes, and each gene's chance of being drawn."""
    random = np.random.default_rng(0)
    values = np.log2(1 + random.poisson(random.lognormal(-2, 3, (6000, 1)), (6000, 20)))
    chances = values.mean(axis=1) / values.mean(axis=1).sum()
    return values, {f"t{k}": random.choice(6000, 150, replace=False, p=chances) for k in range(30)}, chances


@pytest.mark.parametrize("correction", ["bh", "westfall_young"])
def test_random_expressed_genes_are_not_enriched_but_a_real_term_is(counts, correction):
    (values, sets, chances), random = counts, np.random.default_rng(1)
    lists = [random.choice(6000, 150, replace=False, p=chances) for _ in range(100)]
    found = gene_groups(range(6000), [np.union1d(lists[0], sets["t7"][:25]), *lists])
    table = gt.enrich(found, sets, values=values, correction=correction)
    assert table.loc[0, ["bicluster", "term"]].tolist() == [1, "t7"]
    assert table["bicluster"].nunique() <= 10
    assert table["n_background"][0] == np.count_nonzero(values.any(axis=1))
    assert gt.enrich(found, sets, background=range(6000))["bicluster"].nunique() > 90
    pd.testing.assert_frame_equal(table, gt.enrich(found, sets, values=sparse.csr_array(values), correction=correction))
    analysis = gt.Analysis(biclusters=found, log_matrix=as_matrix(pd.DataFrame(values)))
    pd.testing.assert_frame_equal(
        table, analysis.interpret(gene_sets=sets, enrich={"correction": correction}).enrichment
    )


@pytest.mark.parametrize("baseline", [0, 8])
def test_a_programme_is_not_taken_for_a_level_where_genes_have_none(baseline):
    values = np.random.default_rng(0).normal(baseline, 1, (3000, 40))
    values[:300, :15] += 3
    row = gt.enrich(gene_groups(range(3000), [range(300)]), {"set": range(300)}, values=values).iloc[0]
    assert row["fold"] == pytest.approx(10)


def test_random_lists_of_a_single_cell_study_are_seldom_enriched(real_data):
    counts = gt.read(real_data / "truth/sc_pbmc4k/matrix.h5ad")
    logs, random = sparse.csr_array(counts.to_numpy()).log1p(), np.random.default_rng(0)
    expressed = np.argsort(logs.sum(axis=1))[-5000:]
    found = gene_groups(counts.index, [random.choice(expressed, 100, replace=False) for _ in range(100)])
    assert gt.enrich(found, real_data / "formats/h.all.v7.0.symbols.gmt", values=logs)["bicluster"].nunique() <= 10


def test_genes_that_go_up_and_down_are_tested_apart():
    found = gene_groups(GENES, [[*range(12), *range(100, 120)]])
    found = replace(found, items=(replace(found[0], gene_effects=np.repeat([2.0, -1.0], [12, 20])),))
    assert gt.enrich(found, SETS)[["direction", "term", "n_overlap", "n_genes"]].values.tolist() == [
        ["down", "third", 20, 20],
        ["up", "first", 12, 12],
    ]


@pytest.mark.parametrize("layout", ["{};x", "x;{}", "x /// {}", "MSTRG.1|{}", "{}|900", "{} (900)", "sp|{}|X_TEST"])
def test_ids_that_hold_several_names_match(layout):
    found = gene_groups([layout.format(gene) for gene in GENES], [range(18)])
    pd.testing.assert_frame_equal(gt.enrich(found, SETS), gt.enrich(FOUND, SETS))


def test_a_row_with_several_known_names_counts_once_and_a_whole_id_wins():
    found = gene_groups(["g0;g1;g2", "a;b", *GENES[3:]], [range(6)])
    assert gt.enrich(found, {"set": ["a;b", "a", *GENES[:7]]})["genes"][0] == "g0, a;b, g3, g4, g5, g6"


def test_a_given_background_is_used_whether_smaller_or_larger():
    larger = gt.enrich(FOUND, SETS, background=labels("g", 1000)).iloc[0]
    smaller = gt.enrich(FOUND, SETS, background=GENES[5:100]).iloc[0]
    assert larger[["n_overlap", "n_genes", "n_term", "n_background"]].tolist() == [18, 18, 20, 1000]
    assert smaller[["n_overlap", "n_genes", "n_term", "n_background"]].tolist() == [13, 13, 15, 95]


def test_repeated_ids_count_once_and_a_real_hash_stays():
    found = gene_groups([*GENES, "g0", "g0", "clone#7", "clone#8"], [[0, 1, 2, 200, 201, 202]])
    row = gt.enrich(found, {"set": [*GENES[:5], "g1", "clone#7"]}).iloc[0]
    assert row[["n_overlap", "n_genes", "n_term", "n_background"]].tolist() == [4, 4, 6, 202]


def test_ids_match_across_types_and_ensembl_versions():
    assert gt.enrich(gene_groups(range(100), [range(8)]), {"set": map(str, range(8))})["n_overlap"][0] == 8
    versioned = [f"ENSG{k:011}.{k % 9}" for k in range(100)]
    assert gt.enrich(gene_groups(versioned, [range(8)]), {"set": [id_[:15] for id_ in versioned[:8]]})["n_term"][0] == 8


def test_gene_ids_translate_probes():
    probes = labels("probe", 400)
    symbols = pd.Series([*np.repeat(GENES, 2)[:-2], None, ""], index=probes)
    row = gt.enrich(gene_groups(probes, [range(36)]), SETS, gene_ids=symbols).iloc[0]
    assert row[["n_overlap", "n_genes", "n_background"]].tolist() == [18, 18, 201]


@pytest.mark.parametrize("correction", ["bh", "bonferroni", "westfall_young"])
def test_no_biclusters_give_an_empty_table(correction):
    table = gt.enrich(FOUND[:0], SETS, correction=correction)
    assert table.empty
    assert table.dtypes.equals(gt.enrich(FOUND, SETS).dtypes)


@pytest.mark.parametrize(
    ("sets", "options", "message"),
    [
        ({"set": labels("YAL", 50)}, {}, r"0 of 200 gene ids occur in the gene sets.*'g0'.*'YAL0'"),
        ({"set": ["g1", *labels("G", 100)]}, {}, "1 of 200.*differ only in case"),
        ({}, {}, "0 of 200"),
        ({"set": GENES[:3]}, {}, "no gene set has 5 to 500 background genes"),
        ({"set": "g1"}, {}, "must be a list"),
        (SETS, {"background": ["x", "y"]}, "occur in the background"),
        (SETS, {"background": "genes.txt"}, "list of gene ids"),
        (SETS, {"correction": "holm"}, "correction must be one of"),
        (SETS, {"significance": 0}, "significance"),
        (SETS, {"max_set_size": 0}, "max_set_size"),
        (SETS, {"correction": "westfall_young", "n_resamples": 10}, "too few"),
        (SETS, {"ontology": "go.obo"}, "GAF"),
        (GENES, {}, "must be a path"),
    ],
)
def test_bad_input_is_named(sets, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        gt.enrich(FOUND, sets, **options)


def test_gmt_as_saved_on_windows_and_compressed(tmp_path):
    lines = ["\t".join([term, f"the {term} set", *genes, "", ""]) for term, genes in SETS.items()]
    path = tmp_path / "sets.gmt.gz"
    path.write_bytes(gzip.compress("\r\n\r\n".join(lines).encode("utf-8-sig")))
    table = gt.enrich(FOUND, path)
    assert table["name"].tolist() == ["the first set"]
    pd.testing.assert_frame_equal(table.drop(columns="name"), gt.enrich(FOUND, SETS).drop(columns="name"))


PAIRS = [(term, gene) for term, genes in SETS.items() for gene in genes]


@pytest.mark.parametrize(
    "text",
    [
        "term\tgene\n" + "".join(f"{term}\t{gene}\n" for term, gene in PAIRS),
        "".join(f"{gene}\t{term}\n" for term, gene in PAIRS),
        '"","gs_name","symbol"\n' + "".join(f'"{k}","{term}","{gene}"\n' for k, (term, gene) in enumerate(PAIRS)),
        "".join(f"{term}\t\t" + "".join(f"{gene},1.0\t" for gene in genes) + "\n" for term, genes in SETS.items()),
    ],
    ids=["term and gene", "gene and term", "write.csv", "weights"],
)
def test_other_layouts_give_the_result_of_the_mapping(saved, text):
    table, expected = gt.enrich(FOUND, saved(text), significance=1), gt.enrich(FOUND, SETS, significance=1)
    pd.testing.assert_frame_equal(table, expected)
    assert notes(table) == notes(expected)


def test_gmt_has_no_quoting_but_a_spreadsheets_quotes_are_removed(saved):
    sets = read_gene_sets(saved('S1\t"5 prime end\tA\tB\tC\nS2\t"a, ""b"""\tA\tB\n'))
    assert sets.members == {"S1": ["A", "B", "C"], "S2": ["A", "B"]}
    assert sets.names == {"S1": '"5 prime end', "S2": 'a, "b"'}


@pytest.mark.parametrize("text", ["caf\xe9\tna\tg1\tg2\n", "caf\xe9\tg1\ncaf\xe9\tg2\n"])
def test_an_assumed_encoding_is_noted(saved, text):
    table = gt.enrich(FOUND, saved(text.encode("cp1252")), min_set_size=1)
    assert table["term"][0] == "caf\xe9"
    assert "Windows-1252" in notes(table)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tna\tg1\nb na g2\n", "line 2"),
        ("a\tna\tg1\na\tna\tg2\n", "line 2.*also named 'a'"),
        ("a\tb\n", "no gene sets"),
    ],
)
def test_malformed_gmt_is_named(tmp_path, text, message):
    (tmp_path / "sets.gmt").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_gene_sets(tmp_path / "sets.gmt")


OBO = """format-version: 1.2

[Term]
id: GO:1
name: root

[Term]
id: GO:2
name: child
alt_id: GO:20
def: "A child." []
is_a: GO:1 ! root

[Term]
id: GO:3
name: part
relationship: part_of GO:2 ! child

[Term]
id: GO:4
name: regulator
relationship: regulates GO:2 ! child

[Term]
id: GO:5
name: gone
is_obsolete: true
"""
ANNOTATIONS = [
    ("A", "involved_in", "GO:3", "IDA", "P", "orfA|shared"),
    ("B", "involved_in", "GO:20", "IEA", "P", "orfB|shared"),
    ("C", "enables", "GO:4", "IDA", "F", "A"),
    ("D", "NOT|involved_in", "GO:2", "IDA", "P", "B"),
    ("E", "involved_in", "GO:1", "ND", "P", ""),
    ("F", "involved_in", "GO:5", "IDA", "P", ""),
]


@pytest.fixture
def gaf(tmp_path):
    lines = [
        f"DB\tid{gene}\t{gene}\t{qualifier}\t{term}\tREF\t{evidence}\t\t{aspect}\t\t{synonyms}\tprotein\ttaxon:1\t\tDB"
        for gene, qualifier, term, evidence, aspect, synonyms in ANNOTATIONS
    ]
    (tmp_path / "genes.gaf").write_text("\n".join(["!gaf-version: 2.2", *lines]))
    (tmp_path / "go.obo").write_text(OBO)
    return tmp_path / "genes.gaf"


def test_gaf_is_propagated_over_is_a_and_part_of(gaf):
    sets = read_gene_sets(gaf, ontology=gaf.with_name("go.obo"))
    assert sets.members == {"GO:1": {"idA", "idB"}, "GO:2": {"idA", "idB"}, "GO:3": {"idA"}, "GO:4": {"idC"}}
    assert "1 annotated terms are obsolete" in sets.notes[1]
    assert list(read_gene_sets(gaf, ontology=gaf.with_name("go.obo"), aspect="function").members) == ["GO:4"]


@pytest.mark.parametrize(
    ("genes", "expected"),
    [
        (["A", "B", "C"], "A, B"),
        (["idA", "DB:idB", "idC"], "idA, DB:idB"),
        (["orfA", "orfB", "C"], "orfA, orfB"),
        (["shared", "B", "C"], "B"),
        (["A", "orfA", "C"], "A"),
    ],
)
def test_gaf_genes_match_by_symbol_accession_or_unambiguous_synonym(gaf, genes, expected):
    found = gene_groups(genes, [range(3)])
    table = gt.enrich(found, gaf, ontology=gaf.with_name("go.obo"), min_set_size=1, significance=1)
    assert table.set_index("name")["genes"]["child"] == expected


@pytest.mark.parametrize(
    ("obo", "message"),
    [
        (None, "needs its ontology"),
        ("a\tb\n", "not an OBO"),
        (OBO.replace("GO:", "HP:"), "none of the annotated terms"),
        (OBO.replace("name: root", "is_a: GO:3"), "cycle"),
        (OBO.replace("id: GO:1\n", ""), "well-formed"),
    ],
)
def test_a_missing_or_wrong_ontology_is_named(gaf, obo, message):
    gaf.with_name("go.obo").write_text(obo or "")
    with pytest.raises(ValueError, match=message):
        read_gene_sets(gaf, ontology=obo and gaf.with_name("go.obo"))


def test_obsolete_terms_give_their_genes_to_their_replacement(gaf):
    successor = "[Term]\nid: GO:6\nis_obsolete: true\nreplaced_by: GO:3\n"
    gaf.with_name("go.obo").write_text(f"{OBO}replaced_by: GO:6\n\n{successor}")
    members = read_gene_sets(gaf, ontology=gaf.with_name("go.obo")).members
    assert [term for term, genes in members.items() if "idF" in genes] == ["GO:1", "GO:2", "GO:3"]


@pytest.mark.parametrize(("database", "of_symbol"), [("TAIR", []), ("UniProtKB", ["GO:3", "GO:4"])])
def test_genes_that_share_a_symbol_keep_their_own_terms(gaf, database, of_symbol):
    """In UniProt they are two proteins of one gene, which has the terms of both."""
    line = "\t".join([database, "{}", "{}", "", "{}", "REF", "IDA", "", "P", "", "", "protein", "taxon:1", "", "DB"])
    rows = [("L1", "ASG1", "GO:3"), ("L2", "ASG1", "GO:4"), ("L3", "OTHER", "GO:1")]
    gaf.write_text("\n".join(line.format(*row) for row in rows))
    options = {"ontology": gaf.with_name("go.obo"), "min_set_size": 1, "significance": 1}
    table = gt.enrich(gene_groups(["L1", "L2", "ASG1", "L3"], [[0], [1], [2]]), gaf, **options)
    leaves = table[table["term"] >= "GO:3"]
    assert [sorted(leaves["term"][leaves["bicluster"] == rank]) for rank in (1, 2, 3)] == [
        ["GO:3"],
        ["GO:4"],
        of_symbol,
    ]


def test_gene2go_is_read_with_or_without_its_ontology(gaf, saved):
    rows = [(11, "GO:3", "involved_in", "Process"), (12, "GO:3", "NOT involved_in", "Process")]
    rows += [(13, "GO:4", "enables", "Function")]
    header = "#tax_id\tGeneID\tGO_ID\tEvidence\tQualifier\tGO_term\tPubMed\tCategory\n"
    path = saved(header + "".join("1\t{}\t{}\tIEA\t{}\tthe name\t-\t{}\n".format(*row) for row in rows))
    sets = read_gene_sets(path)
    assert (sets.members, sets.names["GO:3"]) == ({"GO:3": {"11"}, "GO:4": {"13"}}, "the name")
    assert list(read_gene_sets(path, ontology=gaf.with_name("go.obo"), aspect="process").members) == [
        "GO:1",
        "GO:2",
        "GO:3",
    ]


def test_yeast_gaf_gives_the_sets_of_the_propagated_gmt(real_data):
    folder = real_data / "yeast"
    genes = gt.read(folder / "yeast_gasch_prelic_2993x173.tsv.gz").index
    found = gene_groups(genes, [range(len(genes))])
    from_gmt = gt.enrich(found, folder / "yeast_go_bp.gmt.gz", significance=1)
    from_gaf = gt.enrich(
        found, folder / "sgd.gaf.gz", ontology=folder / "go-basic.obo.gz", aspect="process", significance=1
    )
    pd.testing.assert_frame_equal(from_gaf, from_gmt)


def test_the_levels_that_a_search_records_serve_in_place_of_the_matrix():
    rng = np.random.default_rng(0)
    values = rng.normal(rng.normal(8, 2, (1000, 1)), 1, (1000, 30))
    genes = np.argsort(-values.mean(axis=1))[:40]
    values[genes, :8] += 4
    found, sets = gt.bicluster(values), {"bright": np.argsort(-values.mean(axis=1))[:200]}
    recorded, given = gt.enrich(found, sets, significance=1), gt.enrich(found, sets, significance=1, values=values)
    assert recorded["p_value"].tolist() == given["p_value"].tolist()
    assert recorded["p_value"].min() > 1e-6


def test_numbered_probes_are_not_taken_for_the_entrez_ids_of_those_numbers():
    found, sets = gene_groups(range(200), [range(20)]), {"unrelated": range(20), "true": range(5000, 5015)}
    table = gt.enrich(found, sets | {"rest": range(5020, 5150)}, gene_ids={k: k + 5000 for k in range(5, 200)})
    assert table["term"].tolist() == ["true"]


def test_a_background_may_be_written_in_either_kind_of_id():
    names = {gene: gene.upper() for gene in GENES}
    sets = {term: [names[gene] for gene in genes] for term, genes in SETS.items()}
    tables = [gt.enrich(FOUND, sets, gene_ids=names, background=ids) for ids in (GENES, list(names.values()))]
    assert len(tables[0]) and tables[0].equals(tables[1])


@pytest.mark.parametrize("corner", ["\t", ""], ids=["pandas", "R"])
def test_pairs_of_set_and_gene_may_have_row_labels(saved, corner):
    text = f"{corner}set\tgene\n1\tp53\tTP53\n2\tp53\tMDM2\n3\tmyc\tMAX\n"
    assert read_gene_sets(saved(text)).members == {"p53": ["TP53", "MDM2"], "myc": ["MAX"]}
