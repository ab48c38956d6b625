"""What a biclustering returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, overload

import numpy as np
import pandas as pd

from .._types import FilePath
from . import _operations

_CLEAR_MAJORITY = 0.9


@dataclass(frozen=True, eq=False)
class Bicluster:
    """Some genes, and the samples in which they move together. Each array runs along `genes` or `samples`.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> best = gt.bicluster(logs)[0]
    >>> best.rank, best.shape
    (1, (20, 12))
    """

    rank: int
    """1 for the first. It is the bicluster's name in every table and file."""
    genes: pd.Index
    samples: pd.Index
    gene_positions: np.ndarray
    sample_positions: np.ndarray
    score: float
    gene_strength: np.ndarray
    """How well each gene follows the bicluster, from 0 to 1."""
    sample_strength: np.ndarray
    gene_slopes: np.ndarray
    """1 except under the shift-and-scale model, where a negative slope is a gene that moves against the rest."""
    statistics: dict[str, Any] = field(default_factory=dict)
    """Plain numbers and text that depend on the method, such as ``p_value``."""
    gene_effects: np.ndarray | None = None
    """Each gene's mean log2 value inside the bicluster's samples, less its mean outside. This field and the next
    are None in a result of format version 1, and for `msb`, which sees no expression values."""
    scores: np.ndarray | None = None
    """Along every sample searched. A typical sample of the bicluster scores 1, and a typical other sample 0."""

    @property
    def direction(self) -> str | None:
        """``"up"`` or ``"down"`` if at least nine in ten of the genes go that way, and otherwise ``"mixed"``."""
        if self.gene_effects is None:
            return None
        if np.mean(self.gene_effects > 0) >= _CLEAR_MAJORITY:
            return "up"
        return "down" if np.mean(self.gene_effects < 0) >= _CLEAR_MAJORITY else "mixed"

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.genes), len(self.samples)

    def __repr__(self) -> str:
        return f"<Bicluster {self.rank}: {self.shape[0]} genes x {self.shape[1]} samples, score {self.score:.4g}>"


@dataclass(frozen=True, eq=False)
class Biclusters(Sequence[Bicluster]):
    """A ranked list of biclusters, best first.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> found = gt.bicluster(logs)
    >>> len(found), found.gene_mask.shape, found.scores.shape
    (1, (1, 200), (40, 1))
    >>> found.to_frame().loc[1, "n_genes"].item()
    20
    >>> found.members()["axis"].value_counts().to_dict()
    {'gene': 20, 'sample': 12}
    """

    items: tuple[Bicluster, ...]
    genes: pd.Index
    """Every gene searched, with repeated ids marked (``A``, ``A#2``)."""
    samples: pd.Index
    method: str
    """``"bicluster"`` or ``"msbe"``."""
    options: dict[str, Any]
    """Every option that decides the result, the seed included, as JSON values."""
    notes: tuple[str, ...] = ()
    """What was assumed or left out, and for an empty result, why it is empty."""
    gene_levels: np.ndarray | None = None
    """Each gene's expression level, by which enrichment matches genes. None in a result of format version 1."""

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Bicluster]:
        return iter(self.items)

    @overload
    def __getitem__(self, key: int) -> Bicluster: ...
    @overload
    def __getitem__(self, key: slice) -> "Biclusters": ...
    def __getitem__(self, key: int | slice) -> "Bicluster | Biclusters":
        return replace(self, items=self.items[key]) if isinstance(key, slice) else self.items[key]

    @property
    def seed(self) -> int:
        return int(self.options["seed"])

    @property
    def gene_mask(self) -> np.ndarray:
        """Boolean, biclusters x genes."""
        return _mask([item.gene_positions for item in self], len(self.genes))

    @property
    def sample_mask(self) -> np.ndarray:
        """Boolean, biclusters x samples."""
        return _mask([item.sample_positions for item in self], len(self.samples))

    @property
    def scores(self) -> pd.DataFrame | None:
        """Samples x biclusters; higher is more like the bicluster. None for a result of format version 1."""
        if any(item.scores is None for item in self):
            return None
        values = np.array([item.scores for item in self], dtype=float).reshape(len(self), len(self.samples))
        return pd.DataFrame(values.T, index=self.samples, columns=self._ranks())

    def to_frame(self) -> pd.DataFrame:
        """One row for each bicluster, indexed by rank."""
        rows = [
            {"n_genes": item.shape[0], "n_samples": item.shape[1], "score": item.score}
            | item.statistics
            | ({"direction": item.direction} if item.direction else {})
            for item in self
        ]
        columns = None if rows else ["n_genes", "n_samples", "score", "direction"]
        return pd.DataFrame(rows, index=self._ranks(), columns=columns)

    def members(self) -> pd.DataFrame:
        """One row for each gene and each sample of each bicluster. Only genes have a slope and an effect."""
        rows: list[tuple[object, ...]] = []
        for item in self:
            effects = np.full(len(item.genes), np.nan) if item.gene_effects is None else item.gene_effects
            genes = zip(item.genes, item.gene_strength, item.gene_slopes, effects, strict=True)
            samples = zip(item.samples, item.sample_strength, strict=True)
            rows += [(item.rank, "gene", *gene) for gene in genes]
            rows += [(item.rank, "sample", *sample, np.nan, np.nan) for sample in samples]
        return pd.DataFrame(rows, columns=["bicluster", "axis", "id", "strength", "slope", "effect"])

    def save(self, folder: FilePath) -> None:
        """Write the tables into a folder, from which `genetile.load` reads them back."""
        _operations.save_part(self, folder)

    def _ranks(self) -> pd.Index:
        return pd.Index([item.rank for item in self], name="bicluster", dtype="int64")

    def _headline(self) -> str:
        count = f"{len(self)} bicluster{'' if len(self) == 1 else 's'}"
        return f"{count} in {len(self.genes)} genes x {len(self.samples)} samples ({self.method}, seed {self.seed})"

    def __repr__(self) -> str:
        table = [self.to_frame().to_string(max_rows=10, float_format="{:.3g}".format)] if self else []
        return "\n".join([self._headline(), *table, *self.notes])

    def _repr_html_(self) -> str:
        from html import escape

        table = self.to_frame().to_html(max_rows=20, float_format="{:.3g}".format) if self else ""
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f"<p><b>{escape(self._headline())}</b></p>{table}{notes}"


def _mask(members: list[np.ndarray], length: int) -> np.ndarray:
    mask = np.zeros((len(members), length), dtype=bool)
    for row, positions in zip(mask, members, strict=True):
        row[positions] = True
    return mask
