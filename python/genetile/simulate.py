"""Seeded matrices with known biclusters. Each simulator returns ``(values, truth)``, with values genes x samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ._options import one_of, real_number, whole_number

__all__ = ["Implant", "Simulation", "blocks", "implanted"]

Shape = tuple[int, int]


class Implant(NamedTuple):
    """The positions of a true bicluster, ascending.

    Examples
    --------
    >>> gt.simulate.blocks((3, 4), [(2, 3)], shuffle=False).truth[0]
    Implant(genes=array([0, 1]), samples=array([0, 1, 2]))
    """

    genes: np.ndarray
    samples: np.ndarray


class Simulation(NamedTuple):
    """A genes x samples array, and its biclusters in the form that `match_score` takes.

    Examples
    --------
    >>> values, truth = gt.simulate.blocks()
    >>> values.shape, len(truth)
    ((100, 100), 10)
    """

    values: np.ndarray
    truth: list[Implant]


def blocks(
    shape: Shape = (100, 100),
    implants: Sequence[Shape] = ((10, 10),) * 10,
    *,
    replaced: float = 0.0,
    shuffle: bool = True,
    seed: int = 0,
) -> Simulation:
    """Blocks of ones among zeros, as in section 3.1 of Liu and Wang.

    A share `replaced` of all cells is drawn again, as 0 or 1. Without `shuffle` the blocks lie along the diagonal.

    Returns
    -------
    Simulation
        The genes x samples values, and the positions of the blocks.

    Examples
    --------
    >>> gt.simulate.blocks((3, 4), [(2, 2)], shuffle=False).values
    array([[1., 1., 0., 0.],
           [1., 1., 0., 0.],
           [0., 0., 0., 0.]])
    """
    rng = np.random.default_rng(whole_number("seed", seed, most=2**63 - 1))
    truth = _along_diagonal(shape, implants, overlap=0)
    values = np.zeros(shape)
    for implant in truth:
        values[np.ix_(*implant)] = 1
    cells = _some_of(values.size, _share("replaced", replaced), rng)
    values.flat[cells] = rng.integers(2, size=cells.size)
    return _shuffled(values, truth, rng) if shuffle else Simulation(values, truth)


def implanted(
    shape: Shape = (100, 100),
    implants: Sequence[Shape] = ((15, 15),),
    *,
    model: str = "additive",
    replaced: float = 0.0,
    noise: float = 0.0,
    overlap: int = 0,
    missing: float = 0.0,
    shuffle: bool = True,
    seed: int = 0,
) -> Simulation:
    """Biclusters in a standard normal background, as in section 3.2 of Liu and Wang.

    Parameters
    ----------
    shape, implants
        Genes x samples of the matrix and of each bicluster. Biclusters share no gene beyond `overlap`. They share no
        sample either, unless they have too many in all for that: then each draws its samples at random.
    model
        Each bicluster has a standard normal profile. Its genes repeat that (``"constant"``), add a standard normal
        offset (``"additive"``), or also multiply it by 0.5 to 2, of either sign (``"shift_scale"``).
    replaced
        The share of the biclusters' cells that are drawn again from the background.
    noise
        The SD of normal noise added to the biclusters' cells.
    overlap
        How many genes, and how many samples, each bicluster shares with the next. Both stay exact.
    missing
        The share of all cells that become NaN.
    shuffle
        Permute genes and samples. Otherwise the first bicluster takes the first ones, and so on.

    Returns
    -------
    Simulation
        The genes x samples values, and the positions of the biclusters.

    Examples
    --------
    >>> values, truth = gt.simulate.implanted((200, 40), [(20, 12)], noise=0.1)
    >>> values[np.ix_(*truth[0])].shape
    (20, 12)
    """
    rng = np.random.default_rng(whole_number("seed", seed, most=2**63 - 1))
    one_of("model", model, ("constant", "additive", "shift_scale"))
    if not 0 <= real_number("noise", noise) < np.inf:
        raise ValueError(f"noise must be finite and not negative, not {noise}")
    truth = _along_diagonal(shape, implants, whole_number("overlap", overlap), rng)
    values = rng.standard_normal(shape)

    # A gene keeps its offset and slope in every bicluster, and overlapping ones agree on their shared samples.
    offsets = rng.standard_normal(shape[0]) * (model != "constant")
    slopes = np.ones(shape[0])
    if model == "shift_scale":
        slopes = rng.choice([-1, 1], shape[0]) * rng.uniform(0.5, 2, shape[0])
    profile = rng.standard_normal(shape[1])
    inside = np.zeros(shape, dtype=bool)
    for genes, samples in truth:
        if not overlap:
            profile = rng.standard_normal(shape[1])
        values[np.ix_(genes, samples)] = np.outer(slopes[genes], profile[samples]) + offsets[genes, None]
        inside[np.ix_(genes, samples)] = True

    cells = np.flatnonzero(inside)
    values.flat[cells] += noise * rng.standard_normal(cells.size)
    cells = cells[_some_of(cells.size, _share("replaced", replaced), rng)]
    values.flat[cells] = rng.standard_normal(cells.size)
    values.flat[_some_of(values.size, _share("missing", missing), rng)] = np.nan
    return _shuffled(values, truth, rng) if shuffle else Simulation(values, truth)


def _along_diagonal(
    shape: Shape, implants: Sequence[Shape], overlap: int, rng: np.random.Generator | None = None
) -> list[Implant]:
    """Place each implant after the one before. With `rng`, samples that do not fit that way are drawn instead."""
    n_genes, n_samples = _shape("shape", shape)
    sizes = np.array([_shape("each implant", size) for size in implants], dtype=np.int64).reshape(-1, 2)
    if (sizes <= overlap).any():
        raise ValueError(f"overlap must be less than each side of each implant, not {overlap}")
    ends = np.cumsum(sizes - overlap, axis=0) + overlap
    runs = [Implant(*map(np.arange, end - size, end)) for size, end in zip(sizes, ends, strict=True)]
    if (ends <= shape).all():
        return runs
    if rng is None or overlap or ends[-1, 0] > n_genes or sizes[:, 1].max() > n_samples:
        raise ValueError(f"the implants need {ends[-1, 0]} x {ends[-1, 1]}, but shape is {n_genes} x {n_samples}")
    return [Implant(genes, np.sort(rng.choice(n_samples, len(samples), replace=False))) for genes, samples in runs]


def _shuffled(values: np.ndarray, truth: list[Implant], rng: np.random.Generator) -> Simulation:
    new_gene, new_sample = (rng.permutation(length) for length in values.shape)
    moved = np.empty_like(values)
    moved[np.ix_(new_gene, new_sample)] = values
    return Simulation(moved, [Implant(np.sort(new_gene[genes]), np.sort(new_sample[cols])) for genes, cols in truth])


def _some_of(count: int, share: float, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(count, round(share * count), replace=False)


def _share(name: str, value: float) -> float:
    if not 0 <= real_number(name, value) <= 1:
        raise ValueError(f"{name} must be between 0 and 1, not {value}")
    return value


def _shape(name: str, value: Shape) -> Shape:
    if np.shape(value) != (2,):
        raise TypeError(f"{name} must be a pair (genes, samples), not {value!r}")
    n_genes, n_samples = (whole_number(f"a side of {name}", side, least=1) for side in value)
    return n_genes, n_samples
