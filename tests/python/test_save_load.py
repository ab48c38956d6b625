import hashlib
import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from small_study import GENE_SETS, assert_same, intensities, sample_sheet

import genetile as gt
from genetile._matrix import as_matrix
from genetile.storage.archive import read_archive, write_archive

VERSION_1 = Path(__file__).parent / "saved_version_1"
VERSION_2 = Path(__file__).parent / "saved_version_2"


@pytest.fixture(scope="module")
def analysis():
    edges = list(zip(GENE_SETS["planted"], GENE_SETS["other"], strict=False))
    return gt.analyze(intensities(), seed=0, annotations=sample_sheet(), gene_sets=GENE_SETS, network=edges)


def round_trip(analysis, folder):
    analysis.save(folder, report=False)
    loaded = gt.load(folder)
    assert_same(loaded, analysis)
    return loaded


def test_the_files_are_those_documented(analysis, tmp_path):
    analysis.save(tmp_path)
    tables = {f"{name}.tsv" for name in ("factors", "normalized", "biclusters", "members", "scores")}
    tables |= {f"{name}.tsv" for name in ("enrichment", "associations", "coherence")}
    assert {path.name for path in tmp_path.iterdir()} == {
        *tables,
        *("biclusters.gmt", "analysis.npz", "report.html", "run.json"),
    }
    members = pd.read_csv(tmp_path / "members.tsv", sep="\t")
    assert members.query("bicluster == 1 and axis == 'gene'")["id"].tolist() == list(analysis.biclusters[0].genes)
    assert np.array_equal(gt.read(tmp_path / "normalized.tsv"), analysis.centralization.normalized)
    np.testing.assert_array_equal(gt.read(tmp_path / "scores.tsv"), analysis.biclusters.scores.round(5))
    record = json.loads((tmp_path / "run.json").read_text())
    assert (record["format_version"], record["version"], record["seed"]) == (2, gt.__version__, 0)
    assert record["options"]["centralize"]["estimator"] == "mode"


def test_everything_comes_back(analysis, tmp_path):
    round_trip(analysis, tmp_path)


@pytest.mark.parametrize(
    "genes",
    [
        pd.RangeIndex(120),
        pd.Index(["NA", "007", "7", "", " a", "1e3", "=A1", 'q"', "a\tb", "a\nb", "β", "nan"] * 10),
        pd.Index([f"g{k}" for k in range(120)], dtype="string"),
        pd.Index([k if k % 2 else str(k) for k in range(120)]),
        pd.MultiIndex.from_product([["a", "b"], range(60)], names=["chromosome", "position"]),
        pd.CategoricalIndex([f"g{k}" for k in range(120)]),
    ],
)
def test_labels_come_back_as_they_were(genes, tmp_path):
    round_trip(gt.analyze(intensities().set_axis(genes), seed=0), tmp_path)


def test_annotations_keep_their_types(analysis, tmp_path):
    sheet = sample_sheet().assign(
        dose=pd.array([1, None] * 12, dtype="Int64"),
        batch=pd.Categorical(["b", "a", None] * 8, categories=["b", "a"], ordered=True),
        day=pd.date_range("2020-01-01", periods=24),
        moment=pd.date_range("2020-01-01", periods=24, tz="UTC"),
        age=pd.cut(np.arange(24.0), 3),
        code=["007", np.nan] * 12,
        fresh=True,
    )
    round_trip(replace(analysis, sample_annotations=sheet), tmp_path)


@pytest.mark.parametrize(
    "column",
    [
        pd.arrays.SparseArray([0.0, 1.5] * 12, fill_value=0),
        pd.get_dummies(pd.Series(["a", "b"] * 12), sparse=True)["a"].array,
        pd.array(["a", "b"] * 12, pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))),
        pd.array([[1], [2, 3]] * 12, pd.ArrowDtype(pa.list_(pa.int64()))),
        pd.array([1, 2] * 12, "int32[pyarrow]"),
        pd.period_range("2020-01", periods=24, freq="M").array,
        pd.interval_range(0, 24).array,
    ],
    ids=lambda column: str(column.dtype),
)
def test_annotations_of_rare_types_keep_their_values(analysis, column, tmp_path):
    replace(analysis, gene_annotations=pd.DataFrame({"x": pd.Series(column).repeat(5)})).save(tmp_path, report=False)
    assert gt.load(tmp_path).gene_annotations["x"].tolist()[::5] == column.tolist()


def test_too_little_memory_is_not_called_damage(monkeypatch):
    monkeypatch.setattr("genetile.storage.analysis.with_derived", lambda _: np.empty(2**55))
    with pytest.raises(ValueError, match="needs more memory"):
        gt.load(VERSION_1)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_a_centralization_alone(convert, tmp_path):
    centralization = gt.centralize(convert(intensities()))
    centralization.save(tmp_path)
    assert_same(gt.load(tmp_path).centralization, centralization)
    assert gt.read(next(tmp_path.glob("normalized.[mt]*"))).shape == (120, 24)


@pytest.mark.parametrize("count", [0, 1, 100])
def test_biclusters_alone(count, tmp_path):
    noise = np.random.default_rng(0).normal(size=(80, 60))
    found = gt.msbe(noise, reference_genes=30, reference_samples=20, max_overlap=1, seed=0)[:count]
    assert len(found) == count
    found.save(tmp_path)
    assert_same(gt.load(tmp_path).biclusters, found)
    assert len(pd.read_csv(tmp_path / "biclusters.tsv", sep="\t")) == count


@pytest.mark.parametrize("format", ["csv", "tsv.gz", "xlsx", "parquet", "gct", "h5ad"])
def test_each_format_holds_the_normalized_matrix(analysis, format, tmp_path):
    analysis.save(tmp_path, format=format, report=False)
    np.testing.assert_allclose(gt.read(tmp_path / f"normalized.{format}"), analysis.centralization.normalized)
    assert (tmp_path / f"members.{'tsv' if format in ('gct', 'h5ad') else format}").exists()


def test_the_checksum_is_the_files(tmp_path):
    gt.write(intensities(), tmp_path / "X.tsv.gz")
    source = gt.analyze(gt.read_dataset(tmp_path / "X.tsv.gz"), method=None).source
    assert source["sha256"] == hashlib.sha256((tmp_path / "X.tsv.gz").read_bytes()).hexdigest()
    assert (source["name"], source["shape"]) == ("X.tsv.gz", [120, 24])


def test_a_result_of_format_version_1_still_loads(tmp_path):
    old = gt.load(VERSION_1)
    factors = pd.read_csv(VERSION_1 / "factors.tsv", sep="\t", index_col=0)["factor"]
    np.testing.assert_allclose(old.centralization.factors[factors.index], factors)
    members = pd.read_csv(VERSION_1 / "members.tsv", sep="\t")
    assert old.biclusters.members()["id"].tolist() == members["id"].tolist()
    assert old.summary().loc[1, "top_term"] == "planted"
    old.save(tmp_path)
    assert not (tmp_path / "scores.tsv").exists()
    sheet = pd.DataFrame({"t": range(24), "e": [1, 1, 0] * 8}, old.biclusters.samples)
    later = old.interpret(annotations=sheet, survival=("t", "e"), gene_sets={"all": old.biclusters[0].genes})
    assert later.summary().loc[1, "top_term"] == "all"
    assert later.survival[["logrank_p_value", "hazard_ratio"]].notna().values.tolist() == [[True, False]]
    later.save(tmp_path)


@pytest.mark.parametrize("kind", ["dense", "sparse", "sparse_logs"])
def test_a_result_of_format_version_2_still_loads(kind, tmp_path):
    """These archives leave out what `load` computes again, so the tables beside them say what it must come to."""
    folder = VERSION_2 / kind
    old = gt.load(folder)
    logs = as_matrix(gt.read(folder / "log_values.tsv.gz")).values
    np.testing.assert_allclose(as_matrix(old.log_values).values, logs, rtol=1e-14)
    if old.centralization is not None:
        written = gt.read(folder / ("normalized.tsv.gz" if kind == "dense" else "normalized.matrix.mtx.gz"))
        np.testing.assert_array_equal(as_matrix(old.centralization.normalized).values, as_matrix(written).values)
    assert old.biclusters.members()["id"].tolist() == pd.read_csv(folder / "members.tsv.gz", sep="\t")["id"].tolist()
    np.testing.assert_array_equal(old.biclusters.scores.round(5), gt.read(folder / "scores.tsv.gz"))
    given = 2**logs - 1 if old.centralization is None else as_matrix(old.centralization.normalized).values
    assert old.predict(given, normalize=False).sample_mask[0, old.biclusters[0].sample_positions].mean() > 0.8
    old.save(tmp_path)
    assert_same(gt.load(tmp_path), old)


def test_a_newer_format_is_refused(analysis, tmp_path):
    analysis.save(tmp_path, report=False)
    (tmp_path / "run.json").write_text('{"format_version": 3}')
    with pytest.raises(ValueError, match="format version 3"):
        gt.load(tmp_path)


@pytest.mark.parametrize("name", ["run.json", "analysis.npz"])
def test_a_cut_file_is_named(analysis, name, tmp_path):
    analysis.save(tmp_path, report=False)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-50])
    with pytest.raises(ValueError, match=f"{name} is damaged"):
        gt.load(tmp_path)


def test_repetitive_arrays_are_packed_and_come_back_exactly(tmp_path):
    rng = np.random.default_rng(0)
    arrays = [np.asfortranarray(rng.poisson(1, (300, 200)) / 3), rng.integers(9, size=60000), rng.random(60000) < 0.1]
    write_archive(arrays, tmp_path / "x.npz", {})
    assert (tmp_path / "x.npz").stat().st_size < sum(array.nbytes for array in arrays) / 4
    for array, loaded in zip(arrays, read_archive(tmp_path / "x.npz", {}), strict=True):
        np.testing.assert_array_equal(loaded, array, strict=True)
        assert loaded.flags.writeable


def test_a_folder_with_no_result_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="not a saved genetile result"):
        gt.load(tmp_path)


class MakesFolderWhenUnpickled:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.mkdir, (self.path,)


def test_load_never_unpickles(analysis, tmp_path):
    analysis.save(tmp_path, report=False)
    trap, archive = MakesFolderWhenUnpickled(tmp_path / "unpickled"), tmp_path / "analysis.npz"
    for plant in (lambda: archive.write_bytes(pickle.dumps(trap)), lambda: np.savez(archive, outline=[trap])):
        plant()
        with pytest.raises(ValueError, match="damaged"):
            gt.load(tmp_path)
        assert not trap.path.exists()
