"""The tables of known programs, in their layouts but with invented ids and values."""

import gzip
import shutil
import signal
import subprocess
import sys

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import genetile as gt
from genetile._matrix import as_matrix

EXPECTED = pd.DataFrame({"a": [110, 300], "b": [220.5, 400]}, ["x", "y"], dtype=float)
WITH_GAP = EXPECTED.replace(400, np.nan)

TABLES = {
    "Firehose RSEM": """
Hybridization REF|a|a|a|b|b|b
gene_id|raw_count|scaled_estimate|transcript_id|raw_count|scaled_estimate|transcript_id
x|110.00|1e-5|uc1|220.50|2e-5|uc1
y|300.00|3e-5|uc2|400.00|4e-5|uc2""",
    "Cuffdiff": """
tracking_id|class_code|gene_id|locus|length|coverage|a_FPKM|a_conf_lo|a_conf_hi|a_status|b_FPKM|b_conf_lo|b_status
x|-|g|chr1:1-9|-|-|110|1|2|OK|220.5|1|OK
y|-|g|chr1:1-9|-|-|300|1|2|OK|400|1|OK""",
    "Illumina GenomeStudio": """
Illumina Inc. GenomeStudio version 1.9.0
Normalization = none

TargetID|ProbeID|a.AVG_Signal|a.Detection Pval|a.Avg_NBEADS|b.AVG_Signal|b.Detection Pval|b.Avg_NBEADS|PROBE_ID
A|17|110|0.1|20|220.5|0.2|21|x
A|18|300|0.1|20|400|0.2|21|y""",
    "NanoString": """
Code Class|Name|Accession|a.RCC|b.RCC
Endogenous|x|NM_1|110|220.5
Housekeeping|y|NM_2|300|400""",
    "Perseus": """
a|b|Score|Protein IDs
#!{Type}E|E|N|T
#!{C:Group}u|v
110|220.5|3|x
300|400|4|y""",
    "Spectronaut": """
PG.ProteinGroups|PG.Qvalue|[1] a.raw.PG.NrOfPrecursorsIdentified|[1] a.raw.PG.Quantity|[2] b.raw.PG.Quantity
x|0.01|3|110|220.5
y|0.01|4|300|Filtered""",
    "Spectronaut, long": """
R.Condition|R.FileName|PG.ProteinGroups|PG.Quantity|EG.PrecursorId
u|a|x|110|p1
u|a|x|110|p2
u|a|y|300|p3
v|b|x|220.5|p1""",
    "Proteome Discoverer": """
Checked|Accession|Contaminant|Coverage [%]|Abundances (Normalized): F1: a|Abundance: F1: a|Abundance: F2: b|# AAs
False|x|False|3|1|110|220.5|90
False|z|True|3|1|1|1|90
False|y|False|4|1|300||80""",
    "FragPipe": """
Protein|Protein ID|Protein Length|Combined Spectral Count|a Spectral Count|b Spectral Count|a Intensity|b Intensity
x|P1|90|3|1|2|110|220.5
contam_z|P2|90|3|1|2|1|1
y|P3|80|3|3|0|300|0""",
    "FragPipe TMT-Integrator": """
Index|NumberPSM|Gene|MaxPepProb|ReferenceIntensity|a|b
x|3|X|1|150|110|220.5
y|4|Y|0.9|350|300|400""",
    "DIA-NN": """
Protein.Group|Genes|N.Sequences|N.Proteotypic.Sequences|D:\\ms\\a.raw|/ms/b.raw.dia
x|X|3|2|110|220.5
y|Y|4|1|300|""",
    "DIA-NN, long": """
File.Name|Run|Protein.Group|PG.MaxLFQ|Precursor.Id|Q.Value
a.raw|a|x|110|p1|0.01
a.raw|a|x|110|p2|0.02
a.raw|a|y|300|p3|0.01
b.raw|b|x|220.5|p1|0.01
b.raw|b|y|0|p3|0.01""",
    "MaxQuant SILAC": """
Protein IDs|Ratio H/L|Intensity|Intensity L|Intensity H|Intensity 1|Intensity L 1|Intensity H 1|Reverse
x|2|9|9|9|9|110|220.5|
y|2|9|9|9|9|300|0|""",
}
RENAMED = {"Proteome Discoverer": ["F1: a", "F2: b"], "MaxQuant SILAC": ["L 1", "H 1"]}


def tabs(text):
    return text.replace("|", "\t").lstrip("\n") + "\n"


@pytest.mark.parametrize("name", TABLES)
def test_tables_of_several_samples(saved, name):
    dataset = gt.read_dataset(saved(tabs(TABLES[name])))
    assert dataset.format == name.removesuffix(", long")
    expected = (EXPECTED if "|400" in TABLES[name] else WITH_GAP).set_axis(RENAMED.get(name, ["a", "b"]), axis=1)
    pd.testing.assert_frame_equal(dataset.values, expected, check_names=False)


def test_the_other_blocks_show_what_a_point_means(saved):
    path = saved(tabs("Name|TPM|NumReads\nx|0,25|1.763\ny|12,5|40"))
    assert gt.read(path)["count"].tolist() == [1763, 40]


def test_perseus_gives_its_groups(saved):
    assert gt.read_dataset(saved(tabs(TABLES["Perseus"]))).sample_annotations.to_dict("list") == {"Group": ["u", "v"]}


FILES = {
    "GDC STAR counts": (
        "{}.rna_seq.augmented_star_gene_counts.tsv",
        "# gene-model\ngene_id|gene_name|unstranded|stranded_first\nN_unmapped||9|9\nx|X|{}|1\ny|Y|{}|1",
        "counts",
    ),
    "Salmon": ("quant.sf", "Name|Length|EffectiveLength|TPM|NumReads\nx|9|8|1|{}\ny|9|8|1|{}", "counts"),
    "StringTie": (
        "{}.gene_abund.tab",
        "Gene ID|Gene Name|Reference|Strand|Start|End|Coverage|FPKM|TPM\nx|X|1|+|1|9|1|2|{}\ny|Y|1|+|1|9|1|2|{}",
        "linear",
    ),
    "Ballgown": ("t_data.ctab", "t_id|t_name|num_exons|gene_id|cov|FPKM\n1|x|2|g|1|{}\n2|y|2|g|1|{}", "linear"),
    "NanoString RCC": (
        "{}.RCC",
        "<Header>\nFileVersion,1.7\n</Header>\n<Code_Summary>\nCodeClass,Name,Accession,Count\n"
        "Endogenous,x,NM_1,{}\nEndogenous,y,NM_2,{}\n</Code_Summary>",
        None,
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_folder_of_folders_with_logs_beside_the_values(saved, tmp_path, name):
    file, text, scale = FILES[name]
    for sample, values in EXPECTED.items():
        saved(tabs(text.format(*values)), f"{sample}/{file.format(sample)}")
        saved("{}", f"{sample}/cmd_info.json")
    saved("about", "MANIFEST.txt")
    saved("it failed", "c/log.txt")
    dataset = gt.read_dataset(tmp_path)
    assert (dataset.format, dataset.scale) == (name, scale)
    pd.testing.assert_frame_equal(dataset.values, EXPECTED, check_names=False)
    assert {"Left out 1 file: 'MANIFEST.txt'.", "Left out 1 folder: 'c'."} <= set(dataset.notes)
    assert as_matrix(gt.read([tmp_path / "a", tmp_path / "b"])).declared_scale == scale


def test_folders_of_other_files(saved, tmp_path):
    for sample, values in EXPECTED.items():
        saved(values.to_csv(header=False), f"{sample}/values.csv")
    pd.testing.assert_frame_equal(gt.read(tmp_path), EXPECTED)
    saved("more", "b/log.txt")
    with pytest.raises(ValueError, match=r"b holds several files \('log.txt', 'values.csv'\)"):
        gt.read(tmp_path)


CELLS = sparse.csc_array([[1, 0, 3], [0, 0, 5], [7, 7, 7]])
BARCODES = ["AA-1", "AC-1", "AG-1"]
FEATURES = {"id": ["x", "y", "CD3"], "name": ["X", "Y", "CD3"], "feature_type": ["Gene Expression"] * 2 + ["Antibody"]}


def cell_ranger_folder(saved, prefix="run/"):
    entries = [f"{i + 1} {j + 1} {CELLS[i, j]}\n" for i, j in zip(*CELLS.nonzero(), strict=True)]
    matrix = f"%%MatrixMarket matrix coordinate integer general\n%about\n3 3 {len(entries)}\n{''.join(entries)}"
    saved(pd.DataFrame(FEATURES).to_csv(sep="\t", header=False, index=False), f"{prefix}features.tsv")
    saved("\n".join(BARCODES), f"{prefix}barcodes.tsv")
    return saved(gzip.compress(matrix.encode()), f"{prefix}matrix.mtx.gz")


def cell_ranger_file(path, group="matrix", features=None):
    fields = features or {f"features/{name}": cells for name, cells in FEATURES.items()}
    with h5py.File(path, "w") as file:
        for name, cells in {"barcodes": BARCODES, **fields}.items():
            file[f"{group}/{name}"] = np.array(cells, "S")
        for name in "data", "indices", "indptr":
            file[f"{group}/{name}"] = getattr(CELLS, name)
    return path


def test_cell_ranger_stays_sparse(saved, tmp_path):
    matrix = cell_ranger_folder(saved)
    for given in matrix, matrix.parent, list(matrix.parent.iterdir()), cell_ranger_file(tmp_path / "x.h5"):
        dataset = gt.read_dataset(given)
        values = as_matrix(dataset.values, keep_sparse=True).values
        assert values.nnz == 3
        np.testing.assert_array_equal(values.toarray(), CELLS.toarray()[:2])
        assert (list(dataset.values), dataset.gene_annotations["name"].to_dict()) == (BARCODES, {"x": "X", "y": "Y"})
    assert len(gt.read_dataset(matrix).paths) == 3
    assert list(gt.read(matrix, block="Antibody").index) == ["CD3"]
    old = cell_ranger_file(tmp_path / "old.h5", "GRCh38", {"genes": FEATURES["id"], "gene_names": FEATURES["name"]})
    assert gt.read(old).shape == (3, 3)


def test_cell_ranger_runs_are_joined(saved):
    cell_ranger_folder(saved, "geo/a_")
    frame = gt.read(cell_ranger_folder(saved, "geo/b_").parent)
    assert list(frame)[2:4] == ["a_AG-1", "b_AA-1"]
    assert as_matrix(frame, keep_sparse=True).values.nnz == 6


def test_cell_ranger_files_that_do_not_fit(saved):
    matrix = cell_ranger_folder(saved)
    saved("AA-1\n", "run/barcodes.tsv")
    with pytest.raises(ValueError, match="declares 3 features, 3 barcodes and 6 entries, but there are 3, 1 and 6"):
        gt.read(matrix.parent)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        (" ", "\t"),
        (" ", "   "),
        ("\n", " \n\n"),
        ("%%", "\ufeff%%"),
        (" 3\n", " 3.0e+00\n"),
        ("\n", "\r"),
        ("3 3 6\n", "3 3 6e+00\n% µ\n"),
    ],
)
def test_matrix_market_as_other_programs_write_it(saved, monkeypatch, old, new):
    monkeypatch.setattr("genetile.io.formats.matrix_market._BYTES_PER_PIECE", 4)
    matrix = cell_ranger_folder(saved)
    matrix.write_bytes(gzip.compress(gzip.decompress(matrix.read_bytes()).replace(old.encode(), new.encode()).strip()))
    np.testing.assert_array_equal(gt.read(matrix).sparse.to_dense(), CELLS.toarray()[:2])


@pytest.mark.parametrize(
    "entry", ["1 1 7,5", "1 1.5 7", "1 1", "1 1\n2 2 1 3", "0 1 7", "1 4 7", "1 1 7\0", "1 1e10 7", "1 nan 7"]
)
def test_a_bad_matrix_market_entry_is_refused(saved, entry):
    matrix = cell_ranger_folder(saved)
    matrix.write_bytes(gzip.compress(gzip.decompress(matrix.read_bytes()).replace(b"1 1 1", entry.encode())))
    with pytest.raises(ValueError, match="cannot be read as Matrix Market"):
        gt.read(matrix)


def test_half_of_a_symmetric_matrix_is_refused(saved):
    matrix = cell_ranger_folder(saved)
    matrix.write_bytes(gzip.compress(gzip.decompress(matrix.read_bytes()).replace(b"general", b"symmetric")))
    with pytest.raises(ValueError, match="stored as a symmetric"):
        gt.read(matrix)


def test_na_in_matrix_market_is_missing(saved):
    matrix = cell_ranger_folder(saved)
    matrix.write_bytes(gzip.compress(gzip.decompress(matrix.read_bytes()).replace(b"1 1 1", b"1 1 NA")))
    np.testing.assert_array_equal(gt.read(matrix).sparse.to_dense(), [[np.nan, 0, 3], [0, 0, 5]])


def test_published_cell_ranger_output(real_data):
    folder, file = (gt.read(real_data / "formats" / name) for name in ("tenx_v3", "tenx_v3.h5"))
    assert folder.shape == (507, 1107)
    np.testing.assert_array_equal(as_matrix(folder).values, as_matrix(file).values)


OTHER_FILES = {
    "an R object": gzip.compress(b"X\n\0\0\0\3"),
    "FASTQ": b"@read1\nACGT\n+\nIIII\n",
    "alignments": gzip.compress(b"BAM\1\0\0"),
    "GTF": b'# by us\n1\tus\texon\t1\t9\t.\t+\t.\tgene_id "x";\n',
    "web page": b"<!DOCTYPE html>\n<p>Not found",
    "CEL": b"[CEL]\nVersion=3\n",
    "an archive": b"x" * 257 + b"ustar\0",
}


# Not by content: gzip stamps the time on it, and parallel workers have to agree on the tests' names.
@pytest.mark.parametrize("kind", OTHER_FILES)
def test_other_kinds_of_file_are_named(saved, kind):
    with pytest.raises(ValueError, match=f"the file is .*{kind}"):
        gt.read(saved(OTHER_FILES[kind]))


def test_other_hdf5_is_named(tmp_path):
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file["matrix"] = np.ones((2, 2))
    for path in tmp_path / "x.h5", shutil.copy(tmp_path / "x.h5", tmp_path / "x.loom"):
        with pytest.raises(ValueError, match="in HDF5, as loom"):
            gt.read(path)


@pytest.mark.skipif(sys.platform != "linux", reason="sends a signal")
def test_ctrl_c_ends_the_command_while_hdf5_holds_the_interpreter(saved, tmp_path):
    program = """
import ctypes, signal, anndata, genetile.cli
signal.signal(signal.SIGINT, signal.default_int_handler)
def hang(path):
    print(flush=True)
    mutex, libc = ctypes.create_string_buffer(64), ctypes.PyDLL(None)
    libc.pthread_mutex_lock(mutex), libc.pthread_mutex_lock(mutex)
anndata.read_h5ad = hang
genetile.cli.main()
"""
    words = [sys.executable, "-c", program, "normalize", saved("", "x.h5ad"), "-o", tmp_path / "out"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(10) == -signal.SIGINT
        finally:
            process.kill()
