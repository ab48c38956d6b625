"""How well one set of biclusters matches another."""

from collections.abc import Hashable, Iterable
from numbers import Integral
from types import UnionType
from typing import Any, NamedTuple

import numpy as np

from .._core import msbe as core
from .._options import one_of
from ..results import Bicluster, Biclusters

BiclusterList = Bicluster | Iterable[Bicluster] | Iterable[tuple[Iterable[Hashable], Iterable[Hashable]]]


def match_score(first: BiclusterList, second: BiclusterList, *, kind: str = "genes_and_samples") -> float:
    """Return the mean, over the biclusters in `first`, of the best match in `second`: from 0 to 1.

    ``match_score(truth, found)`` is recovery, and ``match_score(found, truth)`` is relevance. If either is empty the
    score is 0.

    Parameters
    ----------
    first, second
        `Biclusters`, or lists of `Bicluster` or of ``(genes, samples)``, whose members are labels, positions or boolean
        masks. They are compared by label where both have labels of one kind, and otherwise by position. Integers in
        a plain list are positions, unless the other set is `Biclusters` and they are all labels of its matrix.
    kind
        ``"genes_and_samples"`` is Liu and Wang's score: shared genes and samples over those in either.
        ``"genes"`` is that of Prelic et al., which counts genes alone.

    Returns
    -------
    float
        1 if each bicluster of `first` has its equal in `second`.

    Examples
    --------
    >>> gt.match_score([(["a", "b"], ["s1", "s2"])], [(["a", "b", "c"], ["s1", "s2"])])
    0.8
    """
    which = core.MatchKind[one_of("kind", kind, core.MatchKind.__members__)]
    first_genes, first_samples = _read(first)
    second_genes, second_samples = _read(second)
    genes = _in_common_numbers(first_genes, second_genes, "genes")
    samples = _in_common_numbers(first_samples, second_samples, "samples")
    tiles = [list(zip(*members, strict=True)) for members in zip(genes, samples, strict=True)]
    return core.match_score(tiles[0], tiles[1], which)


class _Members(NamedTuple):
    """The genes, or the samples, of each bicluster of a set."""

    labels: list[list[Hashable]] | None
    positions: list[list[Any]] | None
    is_result: bool = False
    matrix_labels: Iterable[Hashable] = ()


def _read(biclusters: Any) -> tuple[_Members, _Members]:
    items = list(biclusters) if _is_collection(biclusters) else [biclusters]
    if all(isinstance(item, Bicluster) for item in items):
        genes, samples = (biclusters.genes, biclusters.samples) if isinstance(biclusters, Biclusters) else ((), ())
        return (
            _Members([b.genes.tolist() for b in items], [b.gene_positions.tolist() for b in items], True, genes),
            _Members([b.samples.tolist() for b in items], [b.sample_positions.tolist() for b in items], True, samples),
        )
    pairs = [list(item) if _is_collection(item) else [] for item in items]
    if not all(len(pair) == 2 and all(map(_is_collection, pair)) for pair in pairs):
        raise TypeError("match_score takes Biclusters, or a list of (genes, samples) pairs of collections")
    return _read_plain([list(genes) for genes, _ in pairs]), _read_plain([list(samples) for _, samples in pairs])


def _read_plain(lists: list[list[Any]]) -> _Members:
    if _are_all(lists, bool | np.bool_):
        return _Members(None, [np.flatnonzero(mask).tolist() for mask in lists])
    return _Members(lists, lists if _are_all(lists, Integral) else None)


def _in_common_numbers(a: _Members, b: _Members, kind: str) -> list[list[list[int]]]:
    """Number the members of both sets alike, ascending within each bicluster."""
    sets = (a.labels, b.labels) if _have_like_labels(a, b) else (a.positions, b.positions)
    if sets[0] is None or sets[1] is None:
        raise ValueError(f"some {kind} are given by label and others by position, so they cannot be compared")
    numbers: dict[Hashable, int] = {}
    return [
        [sorted({numbers.setdefault(name, len(numbers)) for name in members}) for members in lists]
        for lists in (sets[0], sets[1])
    ]


def _have_like_labels(a: _Members, b: _Members) -> bool:
    if a.labels is None or b.labels is None:
        return False
    if not any(a.labels) or not any(b.labels):
        return True
    plain, result = (b, a) if a.is_result else (a, b)
    if result.is_result and not plain.is_result and plain.positions is not None:
        return set().union(*plain.positions) <= set(result.matrix_labels)
    return _are_all(a.labels, Integral) == _are_all(b.labels, Integral)


def _are_all(lists: list[list[Any]], kind: type | UnionType) -> bool:
    return all(issubclass(found, kind) for members in lists for found in set(map(type, members)))


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)
