"""From a table and its layout to a dataset. Every format that is a table passes through here."""

from functools import partial

import numpy as np
import pandas as pd

from ..._labels import list_some
from ..._spelling import Verbatim, spell
from ..annotations import annotation_frame
from ..dataset import Dataset, counted
from ..options import ReadOptions
from ..tables.table import Table
from ..vocabulary import annotation_names, name_key, names_raw_counts, names_samples
from .columns import choose_block, find_samples
from .description import Layout, Samples
from .ids import find_ids
from .long_tables import find_long_form, pivot
from .measurements import ends_in_total
from .rows import split_body
from .values import numeric_columns


def extract(table: Table, layout: Layout, options: ReadOptions) -> Dataset:
    """Return the table's matrix the way it lies in the file, or pivoted if it has a row for each gene and sample."""
    if len(table.header) < 2:
        raise ValueError("found one column only, but a table needs ids and values, set apart by tabs or commas")
    _require_rows(table)
    notes = [*table.notes, *layout.notes]
    ids = _id_column(table, layout, options, notes)
    block = choose_block(layout.blocks, options.block, notes) if layout.blocks else ""
    candidates = _candidates(table, layout, options, block, ids)
    described, body = split_body(table, layout, ids or 0, list(candidates), options.missing, notes)
    _require_rows(body)
    has_samples_in_rows = options.transpose and layout.sample_column is None
    if long := None if has_samples_in_rows else find_long_form(body, ids, layout, candidates):
        candidates = {j: name for j, name in candidates.items() if j not in long.keys + long.descriptions}
    if not layout.allows_short_rows:
        _require_full_rows(body, max(candidates, default=0))

    values = numeric_columns(body, candidates, layout, options, notes)
    columns_are_genes = options.transpose or (ids is not None and names_samples(table.header[ids]))
    if not (layout.blocks or options.value_columns or columns_are_genes):
        values, block = find_samples(values, options.block, notes)
    elif options.block is not None and not layout.blocks:
        raise ValueError(f"the table holds one matrix, so there is no block {options.block!r}")
    cells, genes = values.cells, _gene_ids(body, ids, notes)
    if layout.zero_is_missing and "count" not in name_key(block):
        cells[cells == 0] = np.nan
        notes.append(f"{layout.format} writes 0 where it measured nothing, so zeros were read as missing.")
    if ends_in_total(cells):
        notes.append(f"The last row, {genes[-1]!r}, is the sum of the others and was left out.")
        body, genes, cells = body.rows(slice(-1)), genes[:-1], cells[:, :-1]

    samples = pd.Index([layout.renamed.get(j, name) for j, name in values.samples.items()])
    about_genes = _about_genes(body, layout, options, {ids, *values.samples, *values.unused})
    if not layout.blocks and not long and (kept := [name for name, _ in about_genes]):
        notes.append(
            f"Kept as annotations and not as values: {list_some(kept, 20)}; "
            f"{spell('value_columns', Verbatim('NAMES'))} overrides this."
        )
    frame = partial(annotation_frame, missing=layout.missing_annotations)
    dataset = Dataset(
        values=pd.DataFrame(cells.T, index=genes, columns=samples, copy=False),
        sample_annotations=frame(_about_samples(described, values.samples), samples),
        gene_annotations=frame(about_genes, genes),
        notes=tuple(notes),
        format=layout.format,
    ).declaring(layout.scales.get(block) or ("counts" if names_raw_counts(block) else None))
    return pivot(dataset, body, long, are_samples=bool(options.value_columns)) if long else dataset


def _require_rows(table: Table) -> None:
    if not len(table):
        raise ValueError("the table has no rows of values")


def _require_full_rows(table: Table, last_needed: int) -> None:
    if (short := np.flatnonzero(table.n_fields <= last_needed)).size:
        raise ValueError(
            f"line {table.lines[short[0]]} has {counted(table.n_fields[short[0]], 'field')}, but the table has "
            f"{len(table.header)} columns; if the file is not cut short, write NA for each missing value"
        )


def _id_column(table: Table, layout: Layout, options: ReadOptions, notes: list[str]) -> int | None:
    given = layout.id_column if options.id_column is None else table.named([options.id_column])[0]
    ids, how = find_ids(table) if given is None else (given, [])
    notes += how
    if ids is not None and names_samples(table.header[ids]) and not options.transpose:
        notes.append(
            f"The rows were taken as genes despite the name {table.header[ids]!r}; "
            f"{spell('transpose', True)} turns them."
        )
    return ids


def _candidates(table: Table, layout: Layout, options: ReadOptions, block: str, ids: int | None) -> Samples:
    """Return the columns that may be samples, as far as the user, the format and their names can tell."""
    excluded = {ids, *table.named(options.annotation_columns)}
    if options.value_columns:
        columns = {j: table.name(j) for j in table.named(options.value_columns)}
    elif layout.blocks:
        columns = layout.blocks[block]
    elif table.has_header:
        known = annotation_names(table.header, transposed=options.transpose)
        excluded.update(
            layout.annotation_columns, [] if table.header[0] else [0]
        )  # a nameless first one numbers the rows
        columns = {j: name for j, name in enumerate(table.header) if name not in known}
    else:
        columns = {j: f"sample{k}" for k, j in enumerate((j for j in range(len(table.header)) if j != ids), start=1)}
    return {j: name for j, name in columns.items() if j not in excluded}


def _gene_ids(table: Table, column: int | None, notes: list[str]) -> pd.Index:
    if column is None:
        return pd.Index([str(i + 1) for i in range(len(table))])
    ids = table.text(column)
    if blank := ids.count(""):
        first = table.lines[ids.index("")]
        notes.append(f"{counted(blank, 'row')} with no id (the first on line {first}) got the id 'unnamed'.")
    return pd.Index([label or "unnamed" for label in ids], name=table.header[column] or None)


def _about_genes(
    body: Table, layout: Layout, options: ReadOptions, used: set[int | None]
) -> list[tuple[str, list[str]]]:
    wanted = {*layout.annotation_columns, *body.named(options.annotation_columns)}
    columns = sorted(wanted) if layout.blocks else range(len(body.header))
    return [(body.name(j), body.text(j)) for j in columns if j not in used]


def _about_samples(described: Table, samples: Samples) -> list[tuple[str, list[str]]]:
    return [
        (row[0] if row[0] and 0 not in samples else f"line {line}", [row[j] for j in samples])
        for line, row in zip(described.lines, map(described.row, range(len(described))), strict=True)
    ]
