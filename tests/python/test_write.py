import gzip
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import genetile as gt
from genetile.io import workers, write_gmt
from genetile.io.atomic import atomic_path

SUFFIXES = ["tsv", "csv", "txt.gz", "tsv.zst", "gct", "parquet", "xlsx", "h5ad"]
GENES = ["NA", "007", "=1+1", "'=x", 'a "b", c', "#N/A", "é;µ", "-Dox"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_numbers_and_ids_come_back_exactly(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(workers, "_CELLS_PER_PIECE", 8)
    rng = np.random.default_rng(0)
    values = rng.normal(size=(8, 3)) * 10.0 ** rng.integers(-300, 300, (8, 3))
    values[:2] = [[np.nan, 0, 12], [2**53 - 1, -666, 3]]
    values[2] = [5e-324, np.finfo(float).max, 0.1 + 0.2]
    frame = pd.DataFrame(values, GENES, ["@a", "b,\tc", "007"])
    gt.write(frame, path := tmp_path / f"x.{suffix}")
    pd.testing.assert_frame_equal(gt.read(path), frame, check_names=False, check_exact=True)
    assert [file.name for file in tmp_path.iterdir()] == [path.name]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.floats(), st.floats(width=32), st.integers(-(2**53), 2**53)), min_size=1, max_size=5))
def test_any_numbers_come_back_exactly(tmp_path_factory, rows):
    frame = pd.DataFrame(rows, columns=list("abc")).astype({"b": "float32"})
    gt.write(frame, path := tmp_path_factory.getbasetemp() / "numbers.tsv")
    np.testing.assert_array_equal(gt.read(path), frame.astype(float))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_sparse_tables_are_written_like_dense_ones(tmp_path, suffix):
    frame = pd.DataFrame([[0, 1.5], [2, 0], [0, 0]], list("xyz"), list("ab"), float)
    gt.write(frame.astype(pd.SparseDtype(float, 0)), path := tmp_path / f"x.{suffix}")
    read = gt.read(path)
    pd.testing.assert_frame_equal(read.sparse.to_dense() if suffix == "h5ad" else read, frame, check_names=False)


def test_tables_of_mixed_types(tmp_path):
    frame = pd.DataFrame({"n": pd.array([1, None]), "ok": [True, False], "text": ["x\ty", None], "p": [1e-300, 2.0]})
    gt.write(frame, path := tmp_path / "x.tsv.gz", index=False)
    assert gzip.decompress(path.read_bytes()) == b'n\tok\ttext\tp\n1\tTrue\t"x\ty"\t1e-300\nNA\tFalse\tNA\t2\n'
    gt.write(frame[:0].rename_axis("id"), path)
    assert gzip.decompress(path.read_bytes()) == b"id\tn\tok\ttext\tp\n"


def test_text_is_never_a_formula(tmp_path):
    frame = pd.DataFrame({"=a": [-1.0, 2, 3]}, ["=1+1", "-cmd|x", "-Dox"])
    gt.write(frame, tmp_path / "x.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "x.xlsx").active
    assert [(sheet[at].value, sheet[at].data_type) for at in ("B1", "A2", "B2")] == [
        ("=a", "s"),
        ("=1+1", "s"),
        (-1, "n"),
    ]
    for name, delimiter in ("x.csv", ","), ("x.tsv", "\t"):
        gt.write(frame, tmp_path / name)
        assert (tmp_path / name).read_text() == ",'=a\n'=1+1,-1\n'-cmd|x,2\n-Dox,3\n".replace(",", delimiter)


@pytest.mark.parametrize("suffix", ["gct", "h5ad"])
def test_annotations_go_along(saved, tmp_path, suffix):
    dataset = gt.read_dataset(saved("id,symbol,a,b\ngroup,,cold,hot\nx,TP53,1,2\ny,NA,3,4\n"))
    gt.write(dataset, path := tmp_path / f"x.{suffix}")
    again = gt.read_dataset(path)
    assert again.sample_annotations["group"].tolist() == ["cold", "hot"]
    assert again.gene_annotations["symbol"].dropna().to_dict() == {"x": "TP53"}


def test_a_failure_leaves_the_earlier_file(saved, tmp_path):
    dataset = gt.read_dataset(saved("id,a,b\ngroup,cold,hot\nx,-666,2\n"))
    cases = [
        ("x.gct", dataset, "-666"),
        ("x.xlsx", pd.DataFrame({"a": ["\a"]}), "cannot hold"),
        ("x.xlsx", pd.DataFrame(np.zeros((1, 20000))), "room"),
        ("x.doc", dataset, "end it in one of"),
    ]
    for name, table, message in cases:
        path = saved("earlier", name)
        with pytest.raises(ValueError, match=message):
            gt.write(table, path)
        assert path.read_text() == "earlier"
    with pytest.raises(KeyboardInterrupt), atomic_path(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "earlier"
    assert not list(tmp_path.glob(".*"))


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent does not exist"):
        gt.write(np.ones((2, 2)), tmp_path / "absent" / "x.tsv")


def test_gmt(tmp_path):
    values, _ = gt.simulate.blocks(seed=0)
    found = gt.msbe(values, model="constant", reference_genes=20, seed=0)
    first = replace(found[0], genes=pd.Index(["A", "A#2", "B"]))
    write_gmt(replace(found, items=(first,)), path := tmp_path / "x.gmt")
    assert path.read_text() == f"bicluster_1\t3 genes x {first.shape[1]} samples\tA\tB\n"
    write_gmt(found[:0], path)
    assert path.read_text() == ""
