"""A small experiment with one bicluster, for the tests of the whole analysis."""

import dataclasses

import numpy as np
import pandas as pd
from scipy import sparse

import genetile as gt

_SIMULATION = gt.simulate.implanted((120, 24), [(20, 10)], noise=0.05, seed=1)
_GENES = pd.Index([f"g{k}" for k in range(120)], name="gene")
_SAMPLES = pd.Index([f"s{k}" for k in range(24)])

GENE_SETS = {"planted": list(_GENES[_SIMULATION.truth[0].genes]), "other": list(_GENES[::3])}


def truth():
    return _SIMULATION.truth


def intensities():
    logs = _SIMULATION.values + np.linspace(8, 12, 120)[:, None] + np.linspace(-1, 1, 24)
    return pd.DataFrame(np.exp2(logs), index=_GENES, columns=_SAMPLES)


def sample_sheet():
    treated = np.isin(np.arange(24), _SIMULATION.truth[0].samples)
    return pd.DataFrame({"group": np.where(treated, "treated", "control")}, index=_SAMPLES)


def assert_same(left, right):
    """Exactly the same values, labels and types, all the way down."""
    if dataclasses.is_dataclass(left):
        assert type(left) is type(right)
        for field in dataclasses.fields(left):
            assert_same(getattr(left, field.name), getattr(right, field.name))
    elif isinstance(left, pd.DataFrame):
        pd.testing.assert_frame_equal(left, right, check_exact=True)
        assert_same(left.attrs, right.attrs)
    elif isinstance(left, pd.Index):
        pd.testing.assert_index_equal(left, right, exact="equiv")
    elif isinstance(left, dict):
        assert left.keys() == right.keys()
        for key in left:
            assert_same(left[key], right[key])
    elif isinstance(left, tuple | list):
        assert type(left) is type(right)
        for pair in zip(left, right, strict=True):
            assert_same(*pair)
    elif sparse.issparse(left):
        assert_same(left.toarray(), right.toarray())
    else:
        np.testing.assert_array_equal(left, right, strict=True)
