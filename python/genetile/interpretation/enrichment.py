"""Which gene sets are over-represented in each bicluster."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._options import one_of, real_number, resolve_seed, whole_number
from .._progress import Progress, reporting
from .._spelling import spell
from .._types import FilePath, GeneIds, GeneSetsLike, MatrixLike
from ..results import Bicluster, Biclusters
from .gene_sets import GeneSets, as_gene_sets
from .ids import ids_of, match_note, matched_ids, require_biclusters, require_match
from .overlap_test import OverlapTest
from .statistics import benjamini_hochberg
from .strata import NO_LEVELS, findable_genes, levels_searched, stratify

CORRECTIONS = {"bh": "Benjamini-Hochberg", "bonferroni": "Bonferroni", "westfall_young": "Westfall-Young"}

_COLUMNS = {
    "bicluster": int,
    "direction": object,
    "term": object,
    "name": object,
    "n_overlap": int,
    "n_genes": int,
    "n_term": int,
    "n_background": int,
    "fold": float,
    "p_value": float,
    "p_adjusted": float,
    "genes": object,
}


@dataclass(frozen=True, kw_only=True)
class EnrichmentOptions:
    """See `enrich`."""

    background: Iterable[Hashable] | None = None
    min_set_size: int = 5
    max_set_size: int | None = 500
    correction: str = "bh"
    significance: float = 0.05
    n_resamples: int = 1000
    seed: int | None = None

    def checked(self) -> dict[str, Any]:
        """Return the options that have an effect, as JSON values."""
        if not 0 < real_number("significance", self.significance) <= 1:
            raise ValueError(
                f"{spell('enrichment.significance')} must be above 0 and at most 1, not {self.significance}"
            )
        background, least, most = self.background, self.min_set_size, self.max_set_size
        if background is not None and (isinstance(background, str) or not isinstance(background, Iterable)):
            raise TypeError(f"background must be a list of gene ids, not {background!r}")
        options: dict[str, Any] = {
            "min_set_size": whole_number("min_set_size", least, least=1),
            "max_set_size": None if most is None else whole_number("max_set_size", most, least=least),
            "correction": one_of("correction", self.correction, CORRECTIONS),
            "significance": float(self.significance),
            "background": None if background is None else ids_of(background),
        }
        if self.correction == "westfall_young":
            options["n_resamples"] = whole_number("n_resamples", self.n_resamples, least=1, most=10**6)
            options["seed"] = None if self.seed is None else resolve_seed(self.seed)
            if self.significance < 1 / (self.n_resamples + 1):
                level = spell("enrichment.significance", self.significance)
                raise ValueError(f"{spell('n_resamples', self.n_resamples)} is too few to reach {level}")
        return options


def enrich(
    found: Biclusters,
    gene_sets: GeneSetsLike,
    *,
    ontology: FilePath | None = None,
    aspect: str = "all",
    background: Iterable[Hashable] | None = None,
    values: MatrixLike | None = None,
    gene_ids: GeneIds | None = None,
    min_set_size: int = EnrichmentOptions.min_set_size,
    max_set_size: int | None = EnrichmentOptions.max_set_size,
    correction: str = EnrichmentOptions.correction,
    significance: float = EnrichmentOptions.significance,
    n_resamples: int = EnrichmentOptions.n_resamples,
    seed: int | None = None,
    progress: Progress = False,
) -> pd.DataFrame:
    """Test the genes that go up in each bicluster, and those that go down, for over-represented gene sets.

    Parameters
    ----------
    gene_sets
        A file that `read_gene_sets` reads, or a mapping from each set's name to its genes.
    ontology, aspect
        For Gene Ontology annotations: the OBO file, and "process", "function", "component" or "all".
    background
        The ids to compare with, by Fisher's exact test. By default a bicluster is compared with the genes searched
        whose values vary, annotated or not, at the expression levels of its own genes.
    values
        The genes x samples matrix that was searched, which shows those levels.
    gene_ids
        A mapping from the matrix's row labels to the ids that the sets use, such as from probes to symbols.
    min_set_size, max_set_size
        Only sets with so many background genes are tested.
    correction
        "bh", "bonferroni" or "westfall_young", over the sets tested, for each bicluster and direction separately.
    significance
        The largest adjusted p-value reported. At 1, every set that shares a gene with a bicluster is.
    n_resamples, seed
        The random gene groups of "westfall_young". The seed defaults to that of the search.

    Returns
    -------
    DataFrame
        One row for each bicluster, direction and enriched set, best first within a bicluster. ``attrs["notes"]`` says
        how many ids matched, and ``attrs["options"]`` what was done. Rows of the matrix that share an id count once.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> found = gt.bicluster(logs)
    >>> set(gt.enrich(found, {"planted": range(20), "other": range(100, 150)})["term"])
    {'planted'}
    """
    require_biclusters(found)
    options = EnrichmentOptions(
        background=background,
        min_set_size=min_set_size,
        max_set_size=max_set_size,
        correction=correction,
        significance=significance,
        n_resamples=n_resamples,
        seed=seed,
    )
    sets = as_gene_sets(gene_sets, ontology, aspect)
    return Enrichment(found.genes, levels_searched(found, values), sets, gene_ids, options).test(found, progress)


class Enrichment:
    """Gene sets matched to a matrix's genes. All that can fail does so here, which may be before the search."""

    def __init__(
        self,
        genes: pd.Index,
        levels: np.ndarray | None,
        sets: GeneSets,
        gene_ids: GeneIds | None,
        options: EnrichmentOptions,
    ) -> None:
        self._options = options.checked()
        given = self._options["background"]
        sets = sets.oriented(genes, gene_ids)
        known = sets.known_ids()
        if given is None:
            ids = matched_ids(genes, gene_ids, known)
            background, note = _findable(ids, levels)
        else:
            # A background may be written in the ids of the sets, or in those of the matrix.
            readings = (matched_ids(given, mapping, known) for mapping in (None, gene_ids))
            listed = max(readings, key=lambda reading: sum(id_ in known for id_ in reading))
            ids = matched_ids(genes, gene_ids, known.union(listed))
            background, note = _given(ids, listed)
        self._background = background.index
        self._positions = self._background.get_indexer(ids)
        incidence, self._terms, notes = _testable(sets, self._background, options.min_set_size, options.max_set_size)
        strata = stratify(background.to_numpy())
        self._options["strata"] = int(strata.max()) + 1
        if strata.any():
            note += " Each bicluster was compared with genes of its own expression levels."
        elif levels is None and given is None:
            note += f" {NO_LEVELS}"
        self._incidence, self._test = incidence, OverlapTest(incidence, strata)
        self._names, self._notes = sets.names, [*sets.notes, note, *notes]

    def test(self, found: Biclusters, progress: Progress) -> pd.DataFrame:
        options = dict(self._options)
        if "seed" in options and options["seed"] is None:
            options["seed"] = resolve_seed(found.options.get("seed"))
        parts = [(item.rank, *part) for item in found for part in _by_direction(item)]
        groups = [np.setdiff1d(self._positions[rows], [-1]) for *_, rows in parts]
        p_values = [self._test.null(group).tail(self._test.overlaps(group)) for group in groups]
        adjusted = self._adjusted(groups, p_values, options, progress)
        rows = [
            (rank, direction, *row)
            for (rank, direction, _), *tested in zip(parts, groups, p_values, adjusted, strict=True)
            for row in self._hits(*tested)
        ]
        table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
        order = np.lexsort((table["n_term"], -table["n_overlap"], table["p_value"], table["bicluster"]))
        table = table.iloc[order].reset_index(drop=True)
        outcome = (
            f"{table['bicluster'].nunique()} of {len(found)} biclusters are enriched for a gene set "
            f"({CORRECTIONS[options['correction']]}, adjusted p at most {options['significance']:g})."
        )
        table.attrs = {"notes": [*self._notes, outcome], "options": options}
        return table

    def _adjusted(
        self, groups: list[np.ndarray], p_values: list[np.ndarray], options: dict[str, Any], progress: Progress
    ) -> list[np.ndarray]:
        if options["correction"] == "bh":
            return [benjamini_hochberg(row) for row in p_values]
        if options["correction"] == "bonferroni":
            return [np.minimum(row * len(row), 1) for row in p_values]
        with reporting(progress) as report:
            random = np.random.default_rng(options["seed"])
            return self._test.westfall_young(groups, p_values, options["n_resamples"], random, report)

    def _hits(self, group: np.ndarray, p_values: np.ndarray, adjusted: np.ndarray) -> Iterator[tuple[object, ...]]:
        hits = np.flatnonzero(adjusted <= self._options["significance"])
        if not len(hits):
            return
        shared, ids = self._incidence[group][:, hits].tocsc(), self._background.to_numpy()[group]
        expected = self._test.expected(group)
        for hit, (begin, end) in zip(hits, pairwise(shared.indptr), strict=True):
            if end > begin:
                term, genes = self._terms[hit], ", ".join(ids[shared.indices[begin:end]])
                counts = (end - begin, len(group), self._test.set_sizes[hit], len(self._background))
                fold = (end - begin) / expected[hit]
                yield term, self._names.get(term) or term, *counts, fold, p_values[hit], adjusted[hit], genes


def _by_direction(item: Bicluster) -> list[tuple[str, np.ndarray]]:
    """Return the rows that go up and those that go down, or all of them where the effects are not known."""
    if item.gene_effects is None:
        return [("", item.gene_positions)]
    up, down = item.gene_effects > 0, item.gene_effects < 0
    parts = (("up", up), ("down", down), ("", ~(up | down)))
    return [(direction, item.gene_positions[chosen]) for direction, chosen in parts if chosen.any()]


def _findable(ids: pd.Index, levels: np.ndarray | None) -> tuple["pd.Series[float]", str]:
    background = findable_genes(ids, levels)
    n_silent = ids.nunique() - len(background)
    others = f" whose values vary; {n_silent} others could not have been found" if n_silent else ""
    return background, f"The background for enrichment is the {len(background)} genes searched{others}."


def _given(ids: pd.Index, given: pd.Index) -> tuple["pd.Series[float]", str]:
    searched, background = ids.unique(), given.unique().sort_values()
    n_inside = int(searched.isin(background).sum())
    require_match(searched, background, n_inside, "the background")
    return pd.Series(0.0, index=background), (
        f"The background for enrichment is the {len(background)} genes given. "
        f"It holds {n_inside} of the {len(searched)} genes searched, and only those were counted."
    )


def _testable(
    sets: GeneSets, universe: pd.Index, least: int, most: int | None
) -> tuple[sparse.csr_array, list[str], list[str]]:
    """Return the background x sets matrix of the sets within the size limits, their terms, and notes."""
    incidence, known = sets.incidence(universe)
    unmatched = universe[np.diff(incidence.indptr) == 0]
    require_match(universe, known, len(universe) - len(unmatched), "the gene sets")
    sizes = incidence.sum(axis=0)
    tested = np.flatnonzero((sizes >= least) & (sizes <= (most or len(universe))))
    limits = f"{least} to {most}" if most else f"{least} or more"
    if not len(tested):
        raise ValueError(
            f"no gene set has {limits} background genes: they have {sizes.min()} to {sizes.max()}. "
            f"Change {spell('min_set_size', least)} or {spell('max_set_size', most)}"
        )
    terms = list(sets.members)
    notes = [
        match_note(universe, unmatched, "the gene sets"),
        f"{len(tested)} of {len(terms)} gene sets have {limits} background genes, and were tested.",
    ]
    return incidence[:, tested], [terms[k] for k in tested], notes
