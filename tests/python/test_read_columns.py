"""Samples are told from other columns by structure and values, under names that no program is known by."""

import numpy as np
import pandas as pd
import pytest

import genetile as gt

RNG = np.random.default_rng(0)
N = 60
GENES = pd.Index([f"G{i}" for i in range(N)], name="gene")
LEVELS = RNG.lognormal(6, 1.3, (N, 1)) * [0.5, 1, 2]
COUNTS = pd.DataFrame(RNG.poisson(LEVELS), GENES, ["wt", "ko", "res"], float)
INTENSITIES = pd.DataFrame(LEVELS * RNG.lognormal(7, 0.2, (N, 3)), GENES, COUNTS.columns)
LOGS = np.log2(INTENSITIES)
LENGTHS = RNG.integers(300, 9000, N)
TPM = COUNTS.div(LENGTHS, axis=0) * 1000


def like_counts(draw):
    return pd.DataFrame(draw((N, 3)), GENES, COUNTS.columns)


P_VALUES = like_counts(RNG.random)
PEPTIDES = like_counts(lambda shape: RNG.integers(1, 30, shape))


def side_by_side(blocks):
    """Keys are patterns for the names. Each sample's columns stand together."""
    columns = [block[name].rename(pattern.format(name)) for name in COUNTS for pattern, block in blocks.items()]
    return pd.concat(columns, axis="columns")


@pytest.fixture
def read(saved):
    return lambda frame, **options: gt.read_dataset(saved(frame.to_csv()), **options)


def assert_holds(dataset, expected):
    pd.testing.assert_frame_equal(dataset.values, expected.astype(float), check_names=False)


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        ({"TPM.{}": TPM, "counts.{}": COUNTS, "length.{}": PEPTIDES}, COUNTS),
        ({"{} (FPKM)": TPM * 2, "{} (TPM)": TPM}, TPM),
        ({"{}_NumReads": COUNTS, "{}_EffLen": PEPTIDES * 100.5}, COUNTS),
        ({"{}_vst_counts": LOGS, "{}_raw_counts": COUNTS}, COUNTS),
        ({"{}_norm": COUNTS * 1.1, "{}_raw": COUNTS}, COUNTS),
        ({"{}": COUNTS, "{}_normalized": COUNTS * 1.1}, COUNTS),
        ({"{}": INTENSITIES, "{} SEM": INTENSITIES / 9}, INTENSITIES),
        ({"{}": INTENSITIES, "Flag": PEPTIDES}, INTENSITIES),
        ({"{}": INTENSITIES, "Nachweis": P_VALUES}, INTENSITIES),
        ({"{}.Menge": INTENSITIES, "{}.Sicherheit": P_VALUES}, INTENSITIES),
        ({"Peptides {}": PEPTIDES, "Area {}": INTENSITIES}, INTENSITIES),
        ({"{} Peak area": INTENSITIES, "{} Peak height": INTENSITIES / 9}, INTENSITIES),
        ({"{}_Signal": INTENSITIES, "{}_Detection p-value": P_VALUES}, INTENSITIES),
        ({"{}_Score": INTENSITIES / 2, "{}_Signal": INTENSITIES}, INTENSITIES),
        ({"{}_mean": LOGS, "{}_stdev": P_VALUES}, LOGS),
        ({"{}_log2FC": LOGS - LOGS.mean(), "{}_padj": P_VALUES}, LOGS - LOGS.mean()),
        ({"{} Intensity": INTENSITIES, "{} MaxLFQ Intensity": 0 * COUNTS, "{} Unique Intensity": COUNTS}, INTENSITIES),
    ],
    ids=lambda given: " + ".join(given) if isinstance(given, dict) else "",
)
def test_the_conventional_block_is_read(read, blocks, expected):
    dataset = read(side_by_side(blocks))
    assert_holds(dataset, expected)
    assert "block=NAME picks another" in dataset.notes[0]


@pytest.mark.parametrize("other", [LOGS, TPM, PEPTIDES])
def test_blocks_that_nothing_decides_between_are_named(read, other):
    table = side_by_side({"{}.foo": COUNTS * 100, "{}.bar": other})
    with pytest.raises(ValueError, match="block=NAME with one of 'foo', 'bar'"):
        read(table)
    assert_holds(read(table, block="bar"), other)
    assert_holds(read(table, value_columns="*"), table)


@pytest.mark.parametrize(
    "patterns",
    [
        ("{}_1", "{}_2"),
        ("{}", "{}_2"),
        ("{}", "{}_heat"),
        ("{}_cold", "{}_hot"),
        ("{}_log", "{}_stat"),
        ("{}_SD", "{}_YPD"),
        ("{}_norm", "{}_tumor"),
        ("{} total", "{} polysome"),
        ("RAW.{}", "BMDM.{}"),
        ("{}_count", "{}_heat_count"),
        ("{}_full_length", "{}_truncated"),
    ],
    ids=" + ".join,
)
@pytest.mark.parametrize("depth", [1, 0.03, 0])
def test_a_design_is_no_set_of_blocks(read, patterns, depth):
    table = side_by_side(dict(zip(patterns, [COUNTS, like_counts(lambda _: RNG.poisson(LEVELS * depth))], strict=True)))
    assert_holds(read(table), table)


def test_blocks_keep_replicates_and_samples_that_only_one_has(read):
    counts = side_by_side({"{}": COUNTS, "{}_2": COUNTS + 1})
    table = counts.add_suffix("_count").join(counts.iloc[:, :5].add_suffix("_TPM") / 7)
    assert_holds(read(table), counts)
    replicates = side_by_side({"{}_1": COUNTS, "{}_2": COUNTS + 1})
    assert_holds(read(replicates.join(COUNTS.add_suffix("_mean") + 0.5)), replicates)


@pytest.mark.parametrize("statistics", [("log2FC", "stat", "padj"), ("logFC", "t"), ("mean", "sd")], ids=" ".join)
def test_samples_beside_the_statistics_of_groups_or_contrasts(read, statistics):
    about = side_by_side({f"vs.{{}}_{name}": like_counts(lambda shape: RNG.normal(size=shape)) for name in statistics})
    assert_holds(read(COUNTS.join(about)), COUNTS)


def test_an_abbreviation_that_could_be_a_treatment_is_asked_about(read):
    with pytest.raises(ValueError, match="block=NAME with one of 'values', 'SD'"):
        read(side_by_side({"{}": INTENSITIES, "{}_SD": INTENSITIES / 9}))


@pytest.mark.parametrize("spanned", [False, True])
def test_a_second_header_row_names_the_blocks(saved, spanned):
    upper = "\twt\t\tko\t\tres\t\n" if spanned else "Sample\twt\twt\tko\tko\tres\tres\n"
    body = side_by_side({"a{}": TPM, "b{}": COUNTS}).to_csv(sep="\t", header=False)
    path = saved(upper + "gene" + "\tRPKM\traw_counts" * 3 + "\n" + body)
    assert_holds(gt.read_dataset(path), COUNTS)
    assert_holds(gt.read_dataset(path, block="RPKM"), TPM)


def test_a_second_header_row_may_name_replicates(saved):
    assert list(gt.read(saved(",cold,,hot,\ngene,I,II,I,II\nx,1,2,3,4\n"))) == ["cold I", "cold II", "hot I", "hot II"]


@pytest.mark.parametrize("base", [COUNTS, INTENSITIES], ids=["counts", "intensities"])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Signifikanz", P_VALUES["wt"]),
        ("Wald", RNG.normal(0, 2, N)),
        ("cds_len", LENGTHS),
        ("# Peptides", PEPTIDES["wt"]),
        ("avg_ctl", LEVELS[:, 0]),
        ("Max count", LEVELS[:, 2]),
        ("Gesamt", "sum"),
        ("Mittel", "mean"),
    ],
)
def test_what_is_plainly_no_sample_is_set_aside(read, base, name, values):
    dataset = read(base.assign(**{name: base.agg(values, axis="columns") if isinstance(values, str) else values}))
    assert_holds(dataset, base)
    assert list(dataset.gene_annotations) == [name]
    assert repr(name) in dataset.notes[0]


@pytest.mark.parametrize("base", [COUNTS, INTENSITIES, LOGS], ids=["counts", "intensities", "logs"])
@pytest.mark.parametrize("values", [LENGTHS, PEPTIDES["wt"], RNG.normal(60, 7, N)])
def test_a_doubt_is_refused_with_both_ways_out(read, base, values):
    table = base.assign(other=values)
    with pytest.raises(ValueError, match=r"values of 'other' are unlike.*annotation_columns=NAME.*value_columns='\*'"):
        read(table)
    assert_holds(read(table, annotation_columns="other"), base)
    assert_holds(read(table.assign(about="words"), value_columns="*"), table)


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize(
    ("base", "failed"),
    [
        (COUNTS, np.zeros(N)),
        (COUNTS, RNG.poisson(0.3, N)),
        (COUNTS, RNG.poisson(2, N)),
        (COUNTS, RNG.poisson(LEVELS[:, 0] / 500)),
        (TPM, RNG.poisson(0.2, N) * 1234.5),
        (TPM, RNG.poisson(0.2, N)),
        (INTENSITIES, INTENSITIES["wt"] / 1e8),
        (INTENSITIES, RNG.lognormal(10, 0.3, N)),
        (INTENSITIES, np.where(RNG.random(N) < 0.9, np.nan, 5e3)),
        (LOGS, RNG.normal(14, 0.5, N)),
        (LOGS, LOGS["wt"] - 19),
    ],
)
def test_a_failed_or_shallow_sample_is_kept(read, base, failed, place):
    table = base.copy()
    table.insert(place, "water", failed)
    assert_holds(read(table), table)


@pytest.mark.parametrize("treatment", ["AVG", "LFC", "FDR"])
def test_a_treatment_that_is_abbreviated_like_a_statistic(read, treatment):
    table = COUNTS.join(COUNTS.add_suffix("b") + 1).set_axis(
        [f"{a}_{k}" for a in ("ctl", treatment) for k in "123"], axis=1
    )
    assert_holds(read(table), table)


def test_odd_columns_among_the_statistics_are_statistics(read):
    assert_holds(read(LOGS.assign(logFC=0.5, t=RNG.normal(0, 3, N), padj=0.1, B=RNG.normal(-4, 2, N))), LOGS)


def test_identical_samples_are_not_each_others_mean(read):
    table = pd.DataFrame(dict.fromkeys("abcd", COUNTS["wt"]))
    assert_holds(read(table), table)


def test_a_column_that_is_named_like_the_samples_is_one(read):
    table = COUNTS.assign(odd=P_VALUES["wt"]).set_axis(["s1", "s2", "s3", "s4"], axis="columns")
    assert_holds(read(table), table)


def test_a_sample_in_the_first_column_is_not_taken_for_ids(saved):
    assert list(gt.read(saved(COUNTS.astype(int).to_csv(index=False)))) == ["wt", "ko", "res"]


def test_a_first_column_of_classes_is_not_taken_for_ids(saved):
    table = COUNTS.reset_index(names="Sonde").set_axis(pd.Index(["Endogenous", "Control"] * (N // 2), name="Art"))
    assert_holds(gt.read_dataset(saved(table.to_csv())), COUNTS)


def one_file_each(saved, blocks, pattern="{}.made.by.us.csv"):
    return [
        saved(pd.DataFrame({k: v[name] for k, v in blocks.items()}).to_csv(), pattern.format(name)) for name in COUNTS
    ]


@pytest.mark.parametrize(
    "blocks",
    [
        {"reads_per_million": TPM, "read_count": COUNTS},
        {"foo": TPM, "count": COUNTS},
        {"Signal": COUNTS, "p.value": P_VALUES},
    ],
    ids=" + ".join,
)
def test_the_same_header_in_each_file_names_blocks(saved, blocks):
    assert_holds(gt.read_dataset(one_file_each(saved, blocks)), COUNTS)


def test_files_with_unknown_columns_need_a_choice_and_replicates_do_not(saved):
    paths = one_file_each(saved, {"fwd": COUNTS + 1, "rev": COUNTS})
    with pytest.raises(ValueError, match="block=NAME with one of 'fwd', 'rev'"):
        gt.read(paths)
    assert_holds(gt.read_dataset(paths, block="rev"), COUNTS)
    assert list(gt.read(paths, value_columns="*"))[:3] == ["wt_fwd", "wt_rev", "ko_fwd"]
    assert list(gt.read(one_file_each(saved, {"r1": COUNTS, "r2": COUNTS})))[:3] == ["wt_r1", "wt_r2", "ko_r1"]


LONG = COUNTS.rename_axis(columns="sample").stack().rename("value").reset_index()
LONG = LONG.assign(tpm=TPM.stack().to_numpy(), count=LONG["value"], size=LENGTHS.repeat(3), age=[4, 5, 7] * N)
LONG = LONG.assign(group=["a", "b", "b"] * N, replicate=[1, 1, 2] * N, hour=[0, 6, 24] * N)


@pytest.mark.parametrize("by_sample", [False, True])
@pytest.mark.parametrize(
    ("columns", "samples"),
    [
        ("gene sample value", None),
        ("sample gene value", None),
        ("sample gene=analyte value", None),
        ("gene=Var1 sample=Var2 value=Freq", None),
        ("group sample gene size age value", None),
        ("gene sample tpm count", None),
        ("gene group replicate count", ["a 1", "b 1", "b 2"]),
        ("gene hour value", ["0", "6", "24"]),
    ],
)
def test_long_tables_are_pivoted(saved, columns, samples, by_sample):
    names = {column.partition("=")[0]: column.rpartition("=")[2] for column in columns.split()}
    table = (LONG.sort_values("hour", kind="stable") if by_sample else LONG)[list(names)].rename(columns=names)
    for numbered in False, True:
        dataset = gt.read_dataset(saved(table.reset_index(drop=True).to_csv(index=numbered)))
        assert_holds(dataset, COUNTS.set_axis(samples or COUNTS.columns, axis="columns"))


def test_a_long_table_keeps_its_annotations_and_gaps(saved):
    dataset = gt.read_dataset(saved(LONG[["gene", "size", "sample", "group", "value"]][1:].to_csv(index=False)))
    assert dataset.sample_annotations["group"].to_dict() == {"wt": "a", "ko": "b", "res": "b"}
    assert dataset.gene_annotations["size"].tolist() == LENGTHS.tolist()
    assert np.isnan(dataset.values.loc["G0", "wt"])


def test_a_long_table_with_replicates_side_by_side(saved):
    frame = gt.read(saved(LONG[["gene", "sample"]].assign(r1=LONG["value"], r2=LONG["value"] + 1).to_csv(index=False)))
    pd.testing.assert_frame_equal(frame, side_by_side({"{} r1": COUNTS, "{} r2": COUNTS + 1}))


def test_a_long_table_with_units_and_a_total(saved):
    header, rows = LONG[["gene", "hour", "value"]].to_csv(index=False).split("\n", 1)
    assert gt.read(saved(f"{header}\n,h,reads\n{rows}Total,,1\n")).shape == (N, 3)


def test_a_matrix_with_several_rows_for_each_gene_is_not_pivoted(saved):
    table = COUNTS.set_axis(GENES[:30].repeat(2))
    for wide in table, table.assign(allele=["a", "b"] * 30), table[["wt"]].assign(probe=GENES):
        assert gt.read(saved(wide.assign(failed=0).to_csv())).shape == (N, wide.select_dtypes(float).shape[1] + 1)


def test_a_lettered_group_of_samples_is_kept_however_different(tmp_path):
    rng = np.random.default_rng(0)
    levels = rng.lognormal(0, 2, (30, 1))
    counts = rng.poisson(100 * np.hstack([levels] * 6 + [1 / levels] * 3))
    names = [f"{group}{k}" for group in "ABC" for k in (1, 2, 3)]
    pd.DataFrame(counts, columns=names).rename(index="g{}".format).to_csv(tmp_path / "groups.tsv", sep="\t")
    assert list(gt.read(tmp_path / "groups.tsv").columns) == names


def replicates(*groups):
    names = [f"{group}_{k}" for group in groups for k in (1, 2, 3)]
    return pd.DataFrame(np.random.default_rng(1).poisson(LEVELS[:, :1], (N, len(names))), GENES, names)


@pytest.mark.parametrize("suffixes", [("1", "2", "3"), ("cold", "mild", "hot")])
def test_several_contrasts_beside_the_counts_are_not_taken_for_the_samples(read, suffixes):
    counts = replicates("WT", "KO", "DKO").rename(columns=lambda name: name[:-1] + suffixes[int(name[-1]) - 1])
    table = counts.copy()
    for group, sample in (("KO", "wt"), ("DKO", "ko")):
        table[f"{group}_vs_WT_log2FC"], table[f"{group}_vs_WT_padj"] = P_VALUES["res"] * 4 - 2, P_VALUES[sample]
    assert_holds(read(table), counts)


@pytest.mark.parametrize("group", ["HighIntensity", "TPM"])
def test_a_unit_in_the_name_of_one_group_leaves_the_other(read, group):
    assert_holds(read(replicates("Control", group)), replicates("Control", group))


@pytest.mark.parametrize("corner", ["gene", "AGI"])
@pytest.mark.parametrize("described", [False, True])
def test_a_last_column_without_a_name_shifts_no_name(read, corner, described):
    counts = replicates("wt").rename_axis(corner)
    table = counts.assign(Description="a protein")[["Description"] * described + list(counts)]
    assert_holds(read(table.assign(**{"": "checked"})), counts)
    with pytest.raises(ValueError, match="has values but no name"):
        read(table.assign(**{"": counts.mean(axis=1)}))


def test_the_row_numbers_of_a_filtered_frame_are_no_ids_but_entrez_ids_are(read):
    assert_holds(read(COUNTS.reset_index().iloc[::-2]), COUNTS.iloc[::-2])
    entrez = COUNTS.reset_index(names="symbol").set_axis([str(7157 + 31 * k) for k in range(N)])
    assert_holds(read(entrez), entrez[COUNTS.columns])


def test_repeated_time_points_under_an_unknown_corner_are_not_taken_for_a_gene(read):
    table = replicates("a", "b").set_axis([0, 0, 0, 6, 6, 6], axis="columns").rename_axis("AGI")
    with pytest.raises(ValueError, match="could be sample names or values"):
        read(table)
    assert read(table, header=True).values.index.equals(GENES)


def test_samples_in_rows_by_condition_and_replicate_are_no_long_table(read):
    counts = replicates("ctrl", "lps").iloc[:3]
    table = counts.T.set_axis(
        pd.MultiIndex.from_product([["ctrl", "lps"], [1, 2, 3]], names=["Condition", "Replicate"])
    )
    assert read(table, transpose=True).values.to_numpy().tolist() == counts.to_numpy().tolist()


def test_the_gene_ids_and_the_cell_line_sem_are_kept(read):
    counts = COUNTS.rename(index={"G5": "IDS"})
    assert_holds(read(counts.T, transpose=True), counts)
    assert_holds(read(COUNTS.rename(columns={"ko": "SEM"})), COUNTS.rename(columns={"ko": "SEM"}))
    assert_holds(read(COUNTS.assign(Mean=COUNTS.mean(axis=1), SEM=COUNTS.sem(axis=1))), COUNTS)


@pytest.mark.parametrize("name", ["SD", "StDev", "std", "Median"])
def test_a_summary_row_is_left_out_but_not_the_gene_sd(read, name):
    counts = COUNTS.rename(index={"G5": "sd"})
    assert_holds(read(pd.concat([counts, counts.std().to_frame(name).T])), counts)
