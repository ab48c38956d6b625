"""Comparing biclusters with what is known, and recording that in the analysis."""

from dataclasses import replace
from typing import Any

import pandas as pd

from .._gene_levels import gene_levels
from .._progress import Progress
from ..interpretation.association import association_table
from ..interpretation.enrichment import Enrichment
from ..interpretation.network import Coherence
from ..interpretation.outcomes import read_outcomes
from ..interpretation.survival import survival_table
from ..results import Analysis, Biclusters
from ..results.analysis import TABLE_STEPS
from .interpretation_inputs import InterpretationInputs, read_inputs


def interpret(
    analysis: Analysis, genes: pd.Index, samples: pd.Index, *, n_threads: int | None, progress: Progress, **given: Any
) -> Analysis:
    """See `Analysis.interpret`."""
    inputs = read_inputs(analysis, genes, samples, **given)
    interpreter = Interpreter(analysis, genes, inputs, searched=analysis.biclusters is not None)
    return interpreter.apply(analysis, n_threads, progress)


class Interpreter:
    """Matches the inputs to the matrix when it is made, so that a bad file does not cost the user a long search."""

    def __init__(self, analysis: Analysis, genes: pd.Index, inputs: InterpretationInputs, *, searched: bool) -> None:
        if not searched and any(given is not None for given in (inputs.gene_sets, inputs.network, inputs.survival)):
            raise ValueError(
                "gene sets, networks and survival are compared with biclusters, and this analysis only normalized"
            )
        self._inputs = inputs
        self._annotations = analysis.sample_annotations if inputs.annotations is None else inputs.annotations
        self._gene_ids = ids = analysis.gene_ids if inputs.gene_ids is None else inputs.gene_ids
        sets, edges, survival = inputs.gene_sets, inputs.network, inputs.survival
        levels = None
        if analysis.log_matrix is not None and (sets is not None or edges is not None):
            levels = gene_levels(analysis.log_matrix.values)
        self._enrichment = None if sets is None else Enrichment(genes, levels, sets, ids, inputs.enrich)
        self._coherence = None if edges is None else Coherence(genes, levels, edges, ids)
        if survival is None and inputs.annotations is not None:
            survival = analysis.survival_columns
        self._outcomes = None if survival is None else read_outcomes(self._annotations, survival)

    def apply(self, analysis: Analysis, n_threads: int | None, progress: Progress) -> Analysis:
        """Return the analysis with the tables that the inputs give, in place of any earlier ones."""
        found = analysis.biclusters
        tables = {} if found is None else self._tables(found, analysis.associations is None, n_threads, progress)
        earlier = [table for name in tables if (table := getattr(analysis, name)) is not None]
        outdated = {note for table in earlier for note in table.attrs.get("notes", ())}
        paths = [*analysis.source.get("paths", ()), *(str(path.resolve()) for path in self._inputs.files.values())]
        # `Analysis` itself gathers the notes and options of the new tables, so only the outdated ones are dropped here.
        redone = {TABLE_STEPS[name] for name in tables}
        options = {step: record for step, record in analysis.options.items() if step not in redone}
        return replace(
            analysis,
            **tables,
            sample_annotations=self._annotations,
            gene_ids=self._gene_ids,
            notes=(*(note for note in analysis.notes if note not in outdated), *self._inputs.notes),
            options=options | {step: record for step, record in self._sources().items() if step in redone},
            source=analysis.source | {"paths": list(dict.fromkeys(paths))},
        )

    def _tables(self, found: Biclusters, untested: bool, n_threads: int | None, progress: Progress) -> dict[str, Any]:
        tables = {}
        changed = self._inputs.annotations is not None or self._outcomes is not None
        if self._annotations is not None and (untested or changed):
            annotated = self._annotations.dropna(how="all")
            if len(annotated):
                times = () if self._outcomes is None else self._outcomes.names[:1]
                tables["associations"] = association_table(found, annotated, times)
        if self._outcomes is not None:
            tables["survival"] = survival_table(found, self._outcomes)
        if self._enrichment is not None:
            tables["enrichment"] = self._enrichment.test(found, progress)
        if self._coherence is not None:
            tables["coherence"] = self._coherence.test(found, n_threads, progress)
        return tables

    def _sources(self) -> dict[str, dict[str, Any]]:
        """Return where each step's input came from."""
        files = {option: path.name for option, path in self._inputs.files.items()}
        ids = {"gene_ids": None if self._gene_ids is None else str(self._gene_ids.name or "given")}
        return {
            TABLE_STEPS["enrichment"]: _only(files, "gene_sets", "ontology") | ids | {"aspect": self._inputs.aspect},
            TABLE_STEPS["coherence"]: _only(files, "network") | ids,
        }


def _only(files: dict[str, str], *options: str) -> dict[str, Any]:
    return {option: files[option] for option in options if option in files}
