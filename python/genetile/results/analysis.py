"""What `analyze` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import Any

import pandas as pd

from .._labels import first_labels
from .._matrix import Matrix, as_frame
from .._progress import Progress
from .._types import AnnotatedMatrix, Edges, FilePath, GeneIds, GeneSetsLike, MatrixLike, SampleTable, SurvivalColumns
from . import _operations
from .biclusters import Biclusters
from .brief import brief
from .centralization import Centralization
from .prediction import Prediction

TABLE_STEPS = {
    "associations": "associate",
    "survival": "compare_survival",
    "enrichment": "enrich",
    "coherence": "network_coherence",
}
"""Each table of an interpretation, and the function that gives it."""

_ROWS_SHOWN = 10


@dataclass(frozen=True, eq=False, kw_only=True)
class Analysis:
    """The result of each step that was run, and None for the others. Matrices are genes x samples.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> result = gt.analyze(2 ** (logs + 10))
    >>> result.summary()["n_genes"].tolist()
    [20]
    >>> result.enrichment is None
    True
    """

    centralization: Centralization | None = None
    biclusters: Biclusters | None = None
    log_matrix: Matrix | None = None
    """What `log_values` shows. Its ``values`` are a NumPy array, or for sparse input a SciPy CSC array."""
    ties: pd.DataFrame | None = None
    """The floors, ceilings and imputed values that were kept tied: wherever the `gene`, by position, had the `value`
    before the normalization, it has the `log_value`."""
    sample_annotations: pd.DataFrame | None = None
    """One row for each sample, in the matrix's order."""
    gene_annotations: pd.DataFrame | None = None
    """One row for each gene, in the matrix's order."""
    gene_ids: pd.Series | None = None
    """What the option of that name gave for each gene, in the matrix's order, and None where it gave nothing."""
    enrichment: pd.DataFrame | None = None
    associations: pd.DataFrame | None = None
    survival: pd.DataFrame | None = None
    coherence: pd.DataFrame | None = None
    stability: pd.DataFrame | None = None
    """For each row of ``biclusters.members()``, the share of the subsamples in which that member came back."""
    notes: tuple[str, ...] = ()
    """What was read, assumed and left out, in every step."""
    options: dict[str, Any] = field(default_factory=dict)
    """The options of each step, as JSON values under the name of the step's function."""
    source: dict[str, Any] = field(default_factory=dict)
    """The matrix's ``name``, ``format``, ``shape`` and ``sha256``, and the ``paths`` of every file read."""

    def __post_init__(self) -> None:
        """Gather the notes and options of the parts, so that none can be left out."""
        notes, options = list(self.notes), dict(self.options)
        if self.centralization is not None:
            notes += self.centralization.notes
            options["centralize"] = self.centralization.options
        if self.biclusters is not None:
            notes += self.biclusters.notes
            options[self.biclusters.method] = self.biclusters.options
        for name, step in TABLE_STEPS.items():
            if (table := getattr(self, name)) is not None:
                notes += table.attrs.get("notes", [])
                if "options" in table.attrs:
                    options[step] = options.get(step, {}) | table.attrs["options"]
        object.__setattr__(self, "notes", tuple(dict.fromkeys(notes)))
        object.__setattr__(self, "options", options)

    @cached_property
    def log_values(self) -> pd.DataFrame | None:
        """The matrix that was searched, with the labels of `biclusters`. Its columns are sparse if the input was."""
        return None if self.log_matrix is None else as_frame(self.log_matrix)

    @property
    def gene_names(self) -> pd.Series | None:
        """The name to show for each gene, from `gene_ids` or the matrix's symbols, and None where it has none."""
        return _operations.familiar_names(self.gene_ids, self.gene_annotations)

    @property
    def survival_columns(self) -> tuple[str, str] | None:
        """The sample annotations that `survival` took for the time and the event."""
        options = None if self.survival is None else self.options.get("compare_survival")
        return options and (options["time"], options["event"])

    def interpret(
        self,
        *,
        annotations: FilePath | SampleTable | None = None,
        survival: SurvivalColumns | None = None,
        gene_sets: GeneSetsLike | None = None,
        network: Edges | None = None,
        gene_ids: FilePath | GeneIds | None = None,
        enrich: Mapping[str, Any] | None = None,
        n_threads: int | None = None,
        progress: Progress = False,
    ) -> "Analysis":
        """Return a copy with the biclusters compared to what is given, without searching again. See `analyze`.

        Returns
        -------
        Analysis
            It has the new tables, and keeps the earlier ones that they do not replace.

        Examples
        --------
        >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
        >>> result = gt.analyze(2 ** (logs + 10))
        >>> set(result.interpret(gene_sets={"planted": range(20)}).enrichment["term"])
        {'planted'}
        """
        return _operations.interpret(
            self,
            *self._labels(),
            annotations=annotations,
            survival=survival,
            gene_sets=gene_sets,
            network=network,
            gene_ids=gene_ids,
            enrich=enrich,
            n_threads=n_threads,
            progress=progress,
        )

    def predict(
        self,
        X: MatrixLike | AnnotatedMatrix,
        *,
        scale: str = "auto",
        normalize: bool = True,
        platform: str = "auto",
        annotations: FilePath | SampleTable | None = None,
        gene_ids: FilePath | GeneIds | None = None,
        n_threads: int | None = None,
        progress: Progress = False,
    ) -> Prediction:
        """Score new samples for each bicluster, assign them, and test whether the biclusters replicate in them.

        Parameters
        ----------
        X
            Genes x samples, as `analyze` takes them, or one sample as a Series. Genes are matched by id or name.
        scale
            What the values are. By default the fitted scale, unless they cannot be on it.
        normalize
            False for samples that have been put on the fitted scale already.
        platform
            With ``"same"``, each sample is scored by itself. With ``"other"``, they are scored as a cohort, in which
            each gene is given its fitted mean and spread. ``"auto"`` judges by how far the genes are from their means.
        annotations
            The new samples' sheet. It is needed if this analysis was adjusted.
        gene_ids
            Translates the new ids into the fitted ids or names. See `analyze`.

        Returns
        -------
        Prediction
            The scores, the assignments, and a test of replication for each bicluster.

        Examples
        --------
        >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
        >>> result = gt.analyze(2 ** (logs + 10))
        >>> result.predict(2 ** (logs[:, :5] + 10)).scores.shape
        (5, 1)
        """
        return _operations.predict(
            self,
            X,
            scale=scale,
            normalize=normalize,
            platform=platform,
            annotations=annotations,
            gene_ids=gene_ids,
            n_threads=n_threads,
            progress=progress,
        )

    def save(self, folder: FilePath, *, format: str = "tsv", report: bool = True, progress: Progress = False) -> None:
        """Write the tables, the report, and an exact copy for `load`, in place of any earlier result in `folder`.

        The earlier result stays whole until the new one is. Other files in the folder are never touched: if one has
        a name that is needed, this raises FileExistsError.

        `format` is "tsv", "csv", "tsv.gz", "xlsx" or "parquet" for every table, or "gct" or "h5ad" for the
        normalized matrix, with the other tables as TSV.
        """
        _operations.save(self, folder, format=format, report=report, progress=progress)

    def summary(self) -> pd.DataFrame:
        """One row for each bicluster: its statistics, direction and leading genes, and its best term and annotation."""
        if self.biclusters is None:
            raise ValueError("this analysis has no biclusters, since it only normalized")
        return _operations.summary_table(self, self.biclusters)

    def _labels(self) -> tuple[pd.Index, pd.Index]:
        if self.biclusters is not None:
            return self.biclusters.genes, self.biclusters.samples
        if self.centralization is not None:
            return self.centralization.genes.index, self.centralization.samples.index
        raise ValueError("an empty analysis has no genes or samples to annotate")

    def __repr__(self) -> str:
        lines = [*self._headlines()]
        if self.biclusters:
            lines += ["", self._first_rows().to_string(index=False)]
        return "\n".join([*lines, *([""] if self.notes else []), *(f"- {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        headlines = "<br>".join(map(escape, self._headlines()))
        table = self._first_rows().to_html(index=False) if self.biclusters else ""
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        return f"<p><b>{headlines}</b></p>{table}<ul>{notes}</ul>"

    def _headlines(self) -> list[str]:
        lines = []
        if self.centralization is not None:
            lines.append(repr(self.centralization).partition("\n")[0])
        if self.biclusters is not None:
            shown = f"; the first {_ROWS_SHOWN} are shown" if len(self.biclusters) > _ROWS_SHOWN else ""
            lines.append(repr(self.biclusters).partition("\n")[0] + shown)
        if self.biclusters is not None:
            lines.append(first_labels(self.biclusters.genes, self.biclusters.samples))
        elif self.centralization is not None:
            lines.append(first_labels(self.centralization.genes.index, self.centralization.samples.index))
        return lines or ["An empty analysis"]

    def _first_rows(self) -> pd.DataFrame:
        return brief(self.summary().head(_ROWS_SHOWN)).reset_index()
