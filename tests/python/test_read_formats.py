import datetime

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

import genetile as gt
from genetile._matrix import as_matrix


def tabs(text):
    return text.replace("|", "\t").lstrip("\n")


def check(dataset, name, columns, genes):
    assert dataset.format == name
    pd.testing.assert_frame_equal(dataset.values, pd.DataFrame(columns, genes, dtype=float), check_names=False)


SERIES = tabs("""
!Series_title|"Heat"
!Series_supplementary_file|"GSE1_counts.csv.gz"

!Sample_title|"cold"|"hot"
!Sample_characteristics_ch1|"age: 40"|"time: 1:30"
!Sample_characteristics_ch1|"time: 0:00"|""
!Sample_contact_city|"Bonn"|"Bonn"
!series_matrix_table_begin
"ID_REF"|"GSM1"|"GSM2"
01|1.5|null
02|3|4
!series_matrix_table_end
""")


def test_series_matrix(saved):
    dataset = gt.read_dataset(saved(SERIES))
    check(dataset, "GEO series matrix", {"GSM1": [1.5, 3], "GSM2": [np.nan, 4]}, ["01", "02"])
    expected = {"title": ["cold", "hot"], "age": [40, -1], "time": ["0:00", "1:30"]}
    assert dataset.sample_annotations.fillna({"age": -1}).to_dict("list") == expected


SOFT = tabs("""
^DATASET = GDS1
!dataset_value_type = count
^SUBSET = GDS1_1
!subset_description = 035
!subset_sample_id = GSM2
!subset_type = individual
^SUBSET = GDS1_2
!subset_description = 4
!subset_sample_id = GSM1
!subset_type = individual
!dataset_table_begin
ID_REF|IDENTIFIER|GSM1|GSM2|Gene ID
1_at|7157|1|null|7157
!dataset_table_end
""")


def test_soft(saved):
    dataset = gt.read_dataset(saved(SOFT))
    check(dataset, "GDS SOFT", {"GSM1": [1], "GSM2": [np.nan]}, ["1_at"])
    assert dataset.sample_annotations["individual"].tolist() == ["4", "035"]
    assert "intensities" in dataset.notes[0]


def test_soft_states_its_scale_and_may_put_a_sample_in_two_subsets(saved):
    text = SOFT.replace("= count", "= log10 ratio").replace("= GSM1", "= GSM1,GSM2").replace("null", "2")
    path = saved(text)
    assert gt.read_dataset(path).sample_annotations["individual"].tolist() == ["4", "035; 4"]
    np.testing.assert_allclose(gt.centralize(gt.read(path)).factors, [10**-0.5, 10**0.5])
    assert as_matrix(10 ** gt.read(path)).declared_scale is None


GCT = tabs("""
#1.3||
2|2|1|1
id|entrez|a|b
dose|-666|10|-666
x|7157|1|-666
y|-666|3|4
""")


def test_gct(saved):
    dataset = gt.read_dataset(saved(GCT))
    check(dataset, "GCT 1.3", {"a": [1, 3], "b": [np.nan, 4]}, ["x", "y"])
    np.testing.assert_array_equal(dataset.sample_annotations["dose"], [10, np.nan])
    np.testing.assert_array_equal(dataset.gene_annotations["entrez"], [7157, np.nan])
    old = gt.read_dataset(saved(tabs("#1.2|||\n1|2||\nName|Description|1|2\nx|5|-666|7\n")))
    check(old, "GCT 1.2", {"1": [-666], "2": [7]}, ["x"])


def test_gct_with_row_numbers_and_with_a_real_minus_666(saved):
    text = "#1.3\n2|2|2|0\nid|Name|Description|a|b\n0|x|X|-410|-666\n1|y|Y|3|4\n"
    check(gt.read_dataset(saved(tabs(text))), "GCT 1.3", {"a": [-410, 3], "b": [-666, 4]}, ["x", "y"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SERIES.replace(tabs("01|1.5|null\n02|3|4\n"), ""), "holds no values.*GSE1_counts.csv.gz"),
        (SERIES.replace("!series_matrix_table_end", ""), "incomplete"),
        (SERIES.replace("\t4\n", "\tfour\n"), "line 11, column 3"),
        ("^SERIES = GSE1\n!Series_title = Heat\n", "download its series matrix"),
        (GCT.replace("2\t2", "3\t2"), "declares 3 genes x 2 samples, but the table has 2 x 2"),
        (GCT.replace("2\t2\t1\t1\n", ""), "line 2 of a GCT file"),
    ],
)
def test_broken_files(saved, content, message):
    with pytest.raises(ValueError, match=message):
        gt.read(saved(content))


def test_cluster_files(saved):
    cdt = "GID|YORF|NAME|GWEIGHT|GORDER|a|b\nAID|||||ARRY0X|ARRY1X\nEWEIGHT|||||1|1\nG0X|x|1|1|2|.5\nG1X|y|2|1|1||3\n"
    check(gt.read_dataset(saved(tabs(cdt))), "CDT", {"a": [0.5, np.nan], "b": [np.nan, 3]}, ["x", "y"])
    pcl = "UID|NAME|GWEIGHT|0|30\nEWEIGHT|||1|1\nx|about x|1|2|3\n"
    check(gt.read_dataset(saved(tabs(pcl))), "PCL", {"0": [2], "30": [3]}, ["x"])


@pytest.mark.parametrize("paths", ["/data/a.bam|/data/b.bam", "run/a/hits.bam|run/b/hits.bam"])
def test_featurecounts(saved, paths):
    text = f'# Program:featureCounts; Command:"x"\nGeneid|Chr|Start|End|Strand|Length|{paths}\nx|1|5|9|+|4|10|20\n'
    check(gt.read_dataset(saved(tabs(text))), "featureCounts", {"a": [10], "b": [20]}, ["x"])


def test_htseq_files_are_joined_by_gene(saved):
    paths = [
        saved(tabs("x|1\ny|2\n__no_feature|90\n"), "counts/a.counts.txt"),
        saved(tabs("no_feature|80\nambiguous|7\nz|5\ny|4\nx|3\n"), "counts/b.counts.txt"),
    ]
    for given in paths, paths[0].parent:
        dataset = gt.read_dataset(given)
        check(dataset, "HTSeq", {"a": [1, 2, np.nan], "b": [3, 4, 5]}, ["x", "y", "z"])
        assert "Some files lack 1 gene, left missing there: 'z'." in dataset.notes
        assert dataset.paths == tuple(paths)
    with pytest.raises(ValueError, match="no gene id in common"):
        gt.read([paths[0], saved(tabs("g1|1\ng2|2\n"))])


def test_quantifiers_give_their_counts(saved):
    salmon = [saved(tabs(f"Name|Length|TPM|NumReads\nx|9|0.5|{n}\n"), f"s{n}/quant.sf") for n in (1, 2)]
    check(gt.read_dataset(salmon), "Salmon", {"s1": [1], "s2": [2]}, ["x"])
    star = saved(tabs("N_unmapped|9|9|9\nN_noFeature|8|7|6\nx|3|1|2\n"))
    check(gt.read_dataset(star, block="reverse"), "STAR", {"count": [2]}, ["x"])


def test_maxquant(saved):
    text = """
Protein IDs|Peptides a|Intensity|Intensity a|Intensity b|iBAQ peptides|LFQ intensity a|LFQ intensity b|Reverse|id
P1;P2|3|30|10|20|7|11|0||0
REV__P3|1|3|1|2|7|1|2|+|1
"""
    path = saved(tabs(text))
    dataset = gt.read_dataset(path)
    check(dataset, "MaxQuant", {"a": [11], "b": [np.nan]}, ["P1;P2"])
    assert "Left out 1 row as decoys: 'REV__P3'." in dataset.notes
    check(gt.read_dataset(path, block="Intensity"), "MaxQuant", {"a": [10], "b": [20]}, ["P1;P2"])
    with pytest.raises(ValueError, match=r"choices are 'LFQ intensity', 'Intensity'$"):
        gt.read(path, block="iBAQ")


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def matrix(value):
    return [["gene", "a", "b"], ["x", 1, value], [7157, 2, 3]]


def test_workbook_sheets(tmp_path):
    about = {"notes": [["Made in", 2024]], "samples": [["sample", "age", "dose"], ["a", 4, 1], ["b", 5, 2]]}
    check(
        gt.read_dataset(workbook(tmp_path, data=matrix(5), **about)),
        "workbook",
        {"a": [1, 2], "b": [5, 3]},
        ["x", "7157"],
    )
    dataset = gt.read_dataset(workbook(tmp_path, TPM=matrix(5), counts=matrix(6)))
    assert dataset.values.loc["x", "b"] == 6
    assert "'TPM'" in dataset.notes[0]
    path = workbook(tmp_path, liver=matrix(5), lung=matrix(6))
    assert gt.read(path, sheet="lung").loc["x", "b"] == 6
    with pytest.raises(ValueError, match="sheet=NAME with one of 'liver', 'lung'"):
        gt.read(path)


def test_a_fault_in_one_sheet_does_not_select_another(tmp_path):
    rows = [[], [None, "Title"], *([None, *row] for row in matrix("high"))]
    with pytest.raises(ValueError, match=r"sheet 'counts': line 4, column 4 \('b'\)"):
        gt.read(workbook(tmp_path, TPM=matrix(5), counts=rows))


def test_text_that_is_named_like_a_workbook(saved):
    check(gt.read_dataset(saved(tabs("gene|a\nx|1\n"), "counts.xls")), "table", {"a": [1]}, ["x"])


def test_workbook_dates_are_listed(tmp_path):
    dataset = gt.read_dataset(workbook(tmp_path, data=[*matrix(5), [datetime.date(2021, 3, 1), 1, 2]]))
    assert "'2021-03-01'" in dataset.notes[0]


def test_a_number_under_a_date_format_is_explained(tmp_path):
    with pytest.raises(ValueError, match=r"line 2, column 3 .* clear the cell's format"):
        gt.read(workbook(tmp_path, data=matrix(datetime.date(1900, 6, 16))))


def test_parquet_with_ids_stored_as_a_range(tmp_path):
    pd.DataFrame({"a": [5, 9], "b": [7, 2]}, pd.RangeIndex(1001, 1003)).to_parquet(tmp_path / "x.parquet")
    check(gt.read_dataset(tmp_path / "x.parquet"), "Parquet", {"a": [5, 9], "b": [7, 2]}, ["1001", "1002"])


def test_parquet_from_other_programs(tmp_path):
    frame = pd.DataFrame(
        {"gene": ["007", "NA"], "kind": pd.Categorical(["u", "v"]), "a": pd.array([1, None]), "b": [0.5, 2]}
    )
    for stored in frame, frame.set_index("gene"):
        stored.to_parquet(tmp_path / "x.parquet")
        check(gt.read_dataset(tmp_path / "x.parquet"), "Parquet", {"a": [1, np.nan], "b": [0.5, 2]}, ["007", "NA"])


def test_parquet_with_damaged_text(saved):
    data = pd.DataFrame({"gene": ["ZZZZ"], "a": [1]}).to_parquet(compression=None)
    with pytest.raises(ValueError, match="damaged"):
        gt.read(saved(data.replace(b"ZZZZ", b"ZZ\xffZ"), "x.parquet"))


def test_h5ad_layers(tmp_path):
    counts = np.array([[1, 0], [3, 4], [5, 6]])
    samples, genes = (pd.DataFrame(index=pd.Index(list(ids), dtype=object)) for ids in ("abc", "xy"))
    samples["age"] = [1, 2, 3]
    adata = anndata.AnnData(counts / 2, obs=samples, var=genes, layers={"counts": sparse.csr_matrix(counts)})
    adata.write_h5ad(path := tmp_path / "x.h5ad")
    dataset = gt.read_dataset(path)
    assert dataset.values.sparse.to_dense().to_dict("list") == {"a": [1, 0], "b": [3, 4], "c": [5, 6]}
    assert dataset.sample_annotations["age"].tolist() == [1, 2, 3]
    assert gt.read(path, layer="X").loc["x", "a"] == 0.5
    with pytest.raises(ValueError, match="one of 'X', 'counts'"):
        gt.read(path, layer="raw")


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".h5ad"])
def test_damaged_binary_files(saved, suffix):
    with pytest.raises(ValueError, match="damaged"):
        gt.read(saved("id,a\nx,1\n", f"x{suffix}"))


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("GSE19161_series_matrix.txt.gz", (658, 61)),
        ("GSE51280_series_matrix.txt.gz", (123, 24)),
        ("GDS507.soft.gz", (22645, 17)),
        ("all_aml_train.gct", (7129, 38)),
        ("test_p100.gct", (96, 96)),
        ("spellman.cdt.gz", (97, 60)),
        ("Anr-gene.pcl", (5549, 6)),
        ("cyano.txt", (90, 5)),
        ("featurecounts_counts.txt.gz", (60606, 6)),
        ("htseq_merged_counts.txt", (5931, 6)),
        ("cellmix5.count.csv.gz", (29858, 21)),
        ("marioni_R_write_table.txt", (5088, 10)),
        ("proteinGroups_ups1.txt.gz", (1074, 27)),
        ("12864_2020_6673_MOESM2_ESM.xlsx", (6685, 24)),
        ("10x_pbmc68k_reduced.h5ad", (765, 700)),
    ],
)
def test_published_files(real_data, name, shape):
    assert gt.read(real_data / "formats" / name).shape == shape
