"""Samples from one patient or animal, which are no independent evidence of what holds for that subject."""

import numpy as np
import pandas as pd

from .headings import is_subject


def subject_column(annotations: pd.DataFrame) -> pd.Series | None:
    """Return the column that says whom each sample is from, if some gave more than one."""
    for name, column in annotations.items():
        if is_subject(str(name)) and 1 < column.nunique() < column.count():
            return column.rename(str(name))
    return None


def is_of_subjects(column: pd.Series, subjects: pd.Series) -> bool:
    """Whether the annotation never differs within a subject, as sex does not."""
    return bool(column.groupby(subjects.to_numpy()).nunique().max() == 1)


def subject_codes(subjects: pd.Series) -> np.ndarray:
    """A sample of an unknown subject stands alone."""
    codes = pd.factorize(subjects)[0]
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)


def first_samples(codes: np.ndarray) -> np.ndarray:
    return np.unique(codes, return_index=True)[1]


def subject_means(rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return pd.DataFrame(rows.T).groupby(codes).mean().to_numpy(dtype=float).T


def member_subjects(masks: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return subject_means(masks, codes) >= 0.5
