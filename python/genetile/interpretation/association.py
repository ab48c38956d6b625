"""Whether a bicluster's samples, or its scores, go with something that is known about the samples."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np
import pandas as pd

from .._labels import list_some
from .._types import SampleTable
from ..results import Biclusters
from .annotations import join_annotations
from .ids import require_biclusters
from .sample_tests import Scores, membership_tests, prepared_scores, score_tests
from .scores import score_matrix
from .statistics import SIGNIFICANCE, benjamini_hochberg
from .subjects import first_samples, is_of_subjects, member_subjects, subject_codes, subject_column, subject_means
from .traits import traits

_COLUMNS = {
    "bicluster": int,
    "annotation": object,
    "against": object,
    "level": object,
    "test": object,
    "n_inside": int,
    "n_outside": int,
    "inside": float,
    "outside": float,
    "correlation": float,
    "p_value": float,
}


def associate(found: Biclusters, annotations: SampleTable) -> pd.DataFrame:
    """Test every annotation against each bicluster's membership, and against its scores.

    `annotations` has one row for each sample, and is joined by its index. Each level of a categorical annotation is
    tested for being commoner among the members, and for having higher scores. A numeric annotation is tested either
    way. A sample with no value is left out of that annotation's tests. Dates, ids and censored times are not tested.

    Returns
    -------
    DataFrame
        One row for each test, best first within a bicluster. `against` is "membership" or "score", and `correlation`
        gives the strength and sign. `p_adjusted` is Benjamini-Hochberg's over the whole table. ``attrs["notes"]`` lists
        the samples that did not match and the annotations that were not tested.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> found = gt.bicluster(logs)
    >>> sheet = pd.DataFrame({"group": ["treated"] * 12 + ["control"] * 28})
    >>> gt.associate(found, sheet).loc[0, ["against", "level"]].tolist()
    ['membership', 'treated']
    """
    require_biclusters(found)
    return association_table(found, annotations)


def association_table(found: Biclusters, annotations: SampleTable, times: Collection[str] = ()) -> pd.DataFrame:
    """Do what `associate` does, but for the `times` of a survival analysis."""
    joined, notes = join_annotations(annotations, found.samples)
    columns, skipped = traits(joined, times)
    masks, scores = found.sample_mask, score_matrix(found)
    subjects, rows, by_subject = subject_column(joined), [], []

    @lru_cache(maxsize=2)
    def scores_of(known: bytes) -> list[Scores]:
        """Ranking takes most of the time, and most annotations are known for the same samples."""
        return [] if scores is None else prepared_scores(scores[:, np.frombuffer(known, dtype=bool)])

    for name, column in columns.items():
        known = column.notna().to_numpy()
        values, inside = column[known], masks[:, known]
        if subjects is not None and name != subjects.name and is_of_subjects(values, subjects[known]):
            codes = subject_codes(subjects[known])
            values, inside = values.iloc[first_samples(codes)], member_subjects(inside, codes)
            own = [] if scores is None else prepared_scores(subject_means(scores[:, known], codes))
            by_subject.append(name)
        else:
            own = scores_of(known.tobytes())
        tests = {"membership": membership_tests(values, inside), "score": score_tests(values, own)}
        rows += [(found[k].rank, name, against, *outcome) for against in tests for k, outcome in tests[against]]
    if subjects is not None and by_subject:
        notes.append(f"Samples of one {subjects.name!r} count as one in the tests of {list_some(by_subject, 10)}.")
    table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    table["p_adjusted"] = benjamini_hochberg(table["p_value"].to_numpy())
    # Among thousands of samples, many p-values round to zero.
    order = np.lexsort((-table["correlation"].abs(), table["p_value"], table["bicluster"]))
    table = table.iloc[order].reset_index(drop=True)
    table.attrs = {"notes": notes + skipped}
    return table


def significant_associations(table: pd.DataFrame) -> pd.DataFrame:
    """Return each significant association once, with a `label` such as ``age: higher``.

    Those of the membership come first. Scores also vary among the samples outside a bicluster, so an association of
    the scores is only named if the members lean the same way.
    """
    keys = ["bicluster", "annotation", "level"]
    if "against" not in table:  # of format version 1
        table = table.assign(against="membership", correlation=table["inside"] - table["outside"])
    of_members = table["correlation"].where(table["against"] == "membership")
    contradicted = of_members.groupby([table[key] for key in keys]).transform("first") * table["correlation"] < 0
    kept = table[(table["p_adjusted"] <= SIGNIFICANCE) & ~contradicted]
    kept = kept.sort_values(["bicluster", "against"], kind="stable").drop_duplicates(keys)
    ways = np.select([kept["correlation"] > 0, kept["correlation"] < 0], ["higher", "lower"], "shifted")
    named = zip(kept["annotation"], kept["level"], ways, strict=True)
    return kept.assign(label=[f"{name}: {level or way}" for name, level, way in named])
