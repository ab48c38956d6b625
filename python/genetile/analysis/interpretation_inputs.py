"""Reading what is known about the genes and samples beforehand, from files or from memory."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from .. import io
from .._labels import list_some
from .._spelling import spell
from .._types import Edges, FilePath, GeneIds, GeneSetsLike, SampleTable, SurvivalColumns
from ..interpretation import GeneSets, read_edges, read_gene_ids
from ..interpretation.annotations import join_annotations
from ..interpretation.enrichment import EnrichmentOptions
from ..interpretation.gene_names import aligned_ids
from ..interpretation.gene_sets import as_gene_sets
from ..results import Analysis
from .source import is_path


@dataclass(frozen=True, kw_only=True)
class InterpretationInputs:
    """What was given, and None for the rest."""

    annotations: pd.DataFrame | None
    """A row for each sample, with the columns that the analysis had under other names."""
    survival: SurvivalColumns | None
    gene_ids: pd.Series | None
    gene_sets: GeneSets | None
    aspect: str
    enrich: EnrichmentOptions
    network: Edges | None
    files: dict[str, Path]
    """By the name of the option that gave each."""
    notes: list[str]


def read_inputs(
    analysis: Analysis,
    genes: pd.Index,
    samples: pd.Index,
    *,
    annotations: FilePath | SampleTable | None,
    survival: SurvivalColumns | None,
    gene_sets: GeneSetsLike | None,
    network: Edges | None,
    gene_ids: FilePath | GeneIds | None,
    enrich: Mapping[str, Any] | None,
) -> InterpretationInputs:
    """Take the options of `analyze` for a matrix with these genes and samples."""
    options = dict(enrich or {})
    if options and gene_sets is None:
        raise ValueError(f"{spell('enrichment.' + next(iter(options)))} has no effect without {spell('gene_sets')}")
    ontology, aspect = options.pop("ontology", None), options.pop("aspect", "all")
    if unknown := options.keys() - {field.name for field in fields(EnrichmentOptions)}:
        raise TypeError(f"{min(unknown)} is not an option of enrich")
    if isinstance(gene_ids, str):
        gene_ids = _column_or_path(analysis.gene_annotations, gene_ids)
    given = {"annotations": annotations, "gene_sets": gene_sets, "ontology": ontology, "network": network}
    files = {name: Path(path).expanduser() for name, path in (given | {"gene_ids": gene_ids}).items() if is_path(path)}
    notes: list[str] = []
    if annotations is not None:
        annotations, notes = _annotations(files.get("annotations", annotations), samples, analysis.sample_annotations)
    if isinstance(gene_ids, str | PathLike):
        gene_ids = read_gene_ids(files["gene_ids"], genes)
        notes += gene_ids.attrs["notes"]
    if gene_sets is not None:
        gene_sets = as_gene_sets(files.get("gene_sets", gene_sets), files.get("ontology", ontology), aspect)
    return InterpretationInputs(
        annotations=annotations,
        survival=survival,
        gene_ids=None if gene_ids is None else aligned_ids(genes, gene_ids),
        gene_sets=gene_sets,
        aspect=aspect,
        enrich=EnrichmentOptions(**options),
        network=read_edges(files["network"]) if "network" in files else network,
        files=files,
        notes=notes,
    )


def _annotations(given: Any, samples: pd.Index, earlier: pd.DataFrame | None) -> tuple[pd.DataFrame, list[str]]:
    if is_path(given):
        joined = io.read_sample_sheet(given, samples)
        notes = list(joined.attrs.get("notes", ()))
    else:
        joined, notes = join_annotations(given, samples)
    if earlier is not None:
        kept = earlier.drop(columns=joined.columns, errors="ignore")
        joined = pd.concat([joined, kept.set_axis(joined.index)], axis="columns")
    return joined, notes


def _column_or_path(annotations: pd.DataFrame | None, name: str) -> pd.Series | Path:
    if annotations is not None and name in annotations.columns:
        return annotations[name]
    if Path(name).expanduser().is_file():
        return Path(name)
    choices = "it has none" if annotations is None else f"it has {list_some(annotations.columns, 20)}"
    raise ValueError(f"{spell('gene_ids', name)} is neither a file nor a gene annotation of the matrix: {choices}")
