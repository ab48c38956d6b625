"""What the user should know about a centralization, and why one failed."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from .._checksum import sample_checksum
from .._labels import list_some, make_unique
from .._matrix import Matrix, is_sparse
from .._spelling import NAME, spell
from .scale import LOG2_OF_BASE

_FEW_GENES = 20
_GENES_COMPARED_FIRST = 64
LOG1P_NOTE = "With many zeros and nothing below, the values were taken to be log(1 + x). The factors divide x."


def identical_sample_notes(matrix: Matrix, factors: np.ndarray | None = None) -> list[str]:
    """Name the samples that are copies of one another. Factors, which copies share, spare most comparisons."""
    values, keys = matrix.values, factors
    if factors is None or (factors == 1).all():
        if is_sparse(values):
            keys = values.T @ np.sqrt(np.arange(values.shape[0]) + 2)
        else:
            keys = np.nansum(np.ascontiguousarray(values[:: 1 + len(values) // _GENES_COMPARED_FIRST]), axis=0)
    _, kinds, sizes = np.unique(np.asarray(keys), return_inverse=True, return_counts=True)
    copies = defaultdict(list)
    for sample in np.flatnonzero(sizes[kinds] > 1).tolist():
        copies[sample_checksum(values, sample)].append(sample)
    groups = [group for group in copies.values() if len(group) > 1]
    listed = list_groups(groups, make_unique(matrix.samples))
    return [f"These samples are identical, so check that none came twice: {listed}."] if groups else []


def poor_fit_notes(samples: pd.DataFrame) -> list[str]:
    poor = samples.index[samples["poor_fit"].to_numpy()]
    return [f"These samples agree poorly with the others, so check them: {list_some(poor)}."] if len(poor) else []


def fit_notes(samples: pd.DataFrame, options: dict[str, Any]) -> list[str]:
    if len(samples) == 1:
        return ["There is one sample, so its factor is 1."]
    notes = poor_fit_notes(samples)
    if len(scarce := samples.index[samples["n_genes"].to_numpy() < _FEW_GENES]):
        notes.append(f"The factors of {list_some(scarce)} rest on fewer than {_FEW_GENES} genes.")
    sparse_graph = len(samples) > 1000 and samples["n_pairs"].median() <= 64
    if sparse_graph and options["estimator"] != "mode" and options["partners"] is None:
        every = spell("partners", "all")
        notes.append(f"Each sample was compared with up to 64 others. The paper compares all, as {every} does.")
    return notes


def list_groups(groups: list[list[int]], samples: pd.Index, limit: int = 6) -> str:
    listed = ", ".join(f"[{list_some(samples[group])}]" for group in groups[:limit])
    return listed + (f" and {len(groups) - limit} more" if len(groups) > limit else "")


def why_unlinked(groups: list[list[int]], matrix: Matrix, scale: str, options: dict[str, Any]) -> str:
    alone = [group[0] for group in groups if len(group) == 1]
    if blank := [sample for sample in alone if _is_blank(matrix, sample, scale)]:
        kind = "missing" if scale in LOG2_OF_BASE else "zero, negative or missing"
        return (
            f"every value is {kind} in sample {list_some(matrix.samples[blank])}; leave such samples out "
            f"({spell('annotation_columns', NAME)} sets a file's column aside), "
            f"or analyze with {spell('normalize', False)}"
        )
    genes = "genes" if options["control_genes"] is None else "control genes"
    values = "usable values" if options["bounds"] == [None, None] else "values within the bounds"
    return (
        f"the samples have no common scale: too few {genes} have {values} in more than one of the groups "
        f"{list_groups(groups, matrix.samples)}. Centralize each group by itself, "
        f"or lower {spell('min_shared_genes')}"
    )


def _is_blank(matrix: Matrix, sample: int, scale: str) -> bool:
    values = matrix.values[:, [sample]]
    values = values.toarray() if is_sparse(values) else values
    return bool(np.isnan(values).all() if scale in LOG2_OF_BASE else not (values > 0).any())
