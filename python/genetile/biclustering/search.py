"""The recommended search."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from .._core import Model
from .._core import search as core
from .._labels import positions_of
from .._matrix import Matrix
from .._options import one_of, real_number, whole_number
from .._progress import Progress, Report
from .._spelling import spell
from .._types import Executor, FilePath, MatrixLike
from ..execution.driver import run_job, seed_for
from ..results import Biclusters
from .assemble import Unlabelled, assemble
from .limits import NO_LIMIT, as_searchable


def bicluster(
    X: MatrixLike,
    *,
    model: str = "additive",
    min_genes: int | None = None,
    min_samples: int | None = None,
    around: Iterable[Hashable] | Hashable | None = None,
    significance: float = 0.05,
    max_overlap: float = 0.5,
    max_biclusters: int | None = 100,
    seed: int | None = None,
    n_threads: int | None = None,
    progress: Progress = False,
    executor: Executor | None = None,
    checkpoint: FilePath | None = None,
) -> Biclusters:
    """Find the significant biclusters of `X` (genes x samples, on a log scale), best first.

    NaN is a missing value. There are four kinds. A *group* is a set of samples, with the genes that are higher, or
    lower, in them. A *cluster* is one of samples that are alike over all genes. A *module* is a set of genes that
    correlate over all samples, with its most distinct samples. A *block* is a set of genes that follow one profile
    closely in some samples only.

    Parameters
    ----------
    model
        For blocks. ``"additive"``: genes follow one profile, each at its own level. ``"constant"``: all at the same
        level. ``"shift_scale"``: each at its own level and with its own slope, which may be negative.
    min_genes, min_samples
        The smallest bicluster wanted. Smaller ones are left out, and the search for blocks plans for this size. By
        default whatever is met is kept, from 3 x 3 up.
    around
        Genes, by label or position, to search closely. Each bicluster reported holds at least one of them.
    significance
        The largest p-value reported. P-values allow for every bicluster that could have been tried.
    max_overlap
        A bicluster is dropped if over this share of its cells lies in one that ranks higher.
    max_biclusters
        None keeps all.
    seed
        Decides the reference samples of blocks. By default 0, so that a run repeats itself. Groups and modules do not
        depend on it.
    n_threads
        By default, the CPUs that this process may use. With an `executor`, the threads of each task: by default 1.
    progress
        True for a bar, or a function of ``(phase, done, total)``.
    executor
        A ``dask.distributed.Client`` to spread the references over.
    checkpoint
        A folder that keeps the work done, so that the same call can resume after a kill.

    Returns
    -------
    Biclusters
        The significant biclusters, best first. If there are none, the notes say why.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> found = gt.bicluster(logs)
    >>> found[0].shape, gt.match_score(truth, found)
    ((20, 12), 1.0)
    """
    matrix = as_searchable(X, keep_sparse=True)
    options = {
        "model": one_of("model", model, Model.__members__),
        "min_genes": None if min_genes is None else whole_number("min_genes", min_genes),
        "min_samples": None if min_samples is None else whole_number("min_samples", min_samples),
        "around": None if around is None else _genes_to_search(around, matrix),
        "significance": real_number("significance", significance),
        "max_overlap": real_number("max_overlap", max_overlap),
        "max_biclusters": None if max_biclusters is None else whole_number("max_biclusters", max_biclusters, least=1),
        "seed": seed_for(seed, checkpoint, default=0),
    }
    running: dict[str, Any] = {
        "n_threads": n_threads,
        "progress": progress,
        "executor": executor,
        "checkpoint": checkpoint,
    }
    result = run_job("bicluster", _make_job, matrix.values, options, **running)
    found, notes = [_unlabelled(item) for item in result.biclusters], _notes(result, options, matrix)
    return assemble(found, matrix, method="bicluster", options=options, notes=notes, n_threads=n_threads)


def _genes_to_search(around: Iterable[Hashable] | Hashable, matrix: Matrix) -> list[int]:
    positions = sorted(set(positions_of(around, matrix.genes, "gene").tolist()))
    if not positions:
        raise ValueError("around must name at least one gene")
    return positions


def _make_job(values: np.ndarray, options: Mapping[str, Any], n_threads: int, report: Report | None) -> core.Job:
    converted = {
        "model": Model[options["model"]],
        "around": options["around"] or [],
        "max_biclusters": options["max_biclusters"] or NO_LIMIT,
    }
    return core.Job(values, core.Options(**{**options, **converted}), n_threads, report)


def _unlabelled(item: core.Bicluster) -> Unlabelled:
    statistics = {"kind": item.kind.name} | {
        name: getattr(item, name) for name in ("p_value", "evidence", "noise", "outlier_share")
    }
    return Unlabelled(
        item.genes, item.samples, item.score, item.gene_strength, item.sample_strength, statistics, item.gene_slopes
    )


def _notes(result: core.Result, options: Mapping[str, Any], matrix: Matrix) -> Iterator[str]:
    if result.truncated:
        kept = options["max_biclusters"]
        yield f"More biclusters are significant than the {kept} kept; {spell('max_biclusters')} sets that."
    if result.biclusters:
        return
    if min(matrix.values.shape) < core.smallest_side:
        yield f"No bicluster was sought: a bicluster has at least {core.smallest_side} genes and as many samples."
        return
    filters = [spell(name) for name in ("min_genes", "min_samples", "around") if options[name] is not None]
    wanted = f" that meets {' and '.join(filters)}" if filters else ""
    yield (
        f"No candidate{wanted} was significant at {options['significance']:g}, against the chance agreement of genes "
        "whose values come in a random order. "
        "Check that the values are on a log scale, or try another model, or a search around genes of interest."
    )
    if len(matrix.samples) < 2 * core.smallest_side:
        yield (
            f"A group of samples needs at least {core.smallest_side} on each side. "
            "A test for differential expression suits so small a design better."
        )
