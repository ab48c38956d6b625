"""GCT 1.2 and 1.3: a version, the declared shape, and a table with annotations before the values."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from ..._matrix import to_float_matrix
from ..._spelling import spell
from ..dataset import Dataset
from ..layout.description import Layout
from ..layout.extract import extract
from ..options import ReadOptions
from ..tables.table import Source, parse_table
from ..text import line_at
from ..workers import Workers
from ..writing.delimited import Style, format_rows

_MISSING = "-666"
_FAR_BELOW_ZERO = -100
_PREAMBLE = re.compile(r'\s*"?#1\.(?P<version>[23]).*\n\s*(?P<shape>.*)\n')


def read_gct(source: Source, options: ReadOptions) -> Dataset:
    preamble = _PREAMBLE.match(source.text)
    shape = [int(number) for number in re.findall(r"\d{1,12}", preamble["shape"])] if preamble else []
    if not preamble or len(shape) not in ((2,) if preamble["version"] == "2" else (2, 4)):
        raise ValueError("line 2 of a GCT file must give the numbers of genes and samples, and in 1.3, of their fields")
    is_old = preamble["version"] == "2"
    n_genes, n_samples, n_gene_fields, n_sample_fields = [*shape, int(is_old), 0][:4]
    section = replace(source, text=source.text[preamble.end() :], first_line=line_at(source.text, preamble.end()))
    table = parse_table(section, replace(options, header=True))
    found = max(0, len(table) - n_sample_fields), len(table.header) - 1 - n_gene_fields
    if found != (n_genes, n_samples):
        raise ValueError(
            f"line 2 declares {n_genes} genes x {n_samples} samples, but the table has {found[0]} x {found[1]}; "
            "the file is incomplete, or line 2 needs correcting after an edit"
        )
    layout = Layout(
        f"GCT 1.{preamble['version']}",
        id_column=None if n_gene_fields and table.column(0)[n_sample_fields:][:2].to_pylist() == ["0", "1"] else 0,
        blocks={"values": dict(list(enumerate(table.header))[1 + n_gene_fields :])},
        annotation_columns=list(range(1, 1 + n_gene_fields)),
        annotation_rows=n_sample_fields,
        missing_annotations=() if is_old else (_MISSING,),
    )
    dataset = extract(table, layout, options)
    is_code = dataset.values == int(_MISSING)
    if is_old or not is_code.any(axis=None):
        return dataset
    if (dataset.values.mask(is_code) < _FAR_BELOW_ZERO).any(axis=None):
        return dataset.noting(
            f"Among other values far below zero, {_MISSING} was kept as a value; "
            f"{spell('missing', int(_MISSING))} makes it missing."
        )
    return replace(dataset, values=dataset.values.mask(is_code)).noting(
        f"{_MISSING} was read as missing, as is usual in GCT 1.3."
    )


def format_gct(dataset: Dataset, workers: Workers) -> Iterator[bytes]:
    """Yield version 1.2, which more programs read, unless the annotations need 1.3."""
    values = pd.DataFrame(to_float_matrix(dataset.values).values, copy=False)
    genes, samples = dataset.gene_annotations, dataset.sample_annotations
    ids = pd.DataFrame(dataset.values.index.astype(str))
    if samples.columns.empty and genes.shape[1] <= 1:
        style, genes = Style(missing=""), genes if genes.shape[1] else ids
        preamble = [["#1.2"], values.shape, ["Name", "Description", *dataset.values.columns]]
    elif (values == int(_MISSING)).any(axis=None):
        raise ValueError(f"GCT 1.3 would make the value {_MISSING} a missing one; write the values without annotations")
    else:
        style, padding = Style(missing="NaN"), [""] * genes.shape[1]
        shape = [*values.shape, genes.shape[1], samples.shape[1]]
        preamble = [["#1.3"], shape, ["id", *genes.columns, *dataset.values.columns]]
        preamble += [[name, *padding, *column] for name, column in samples.items()]
    yield from map(style.line, preamble)
    yield from format_rows([ids, genes, values], style, workers)
