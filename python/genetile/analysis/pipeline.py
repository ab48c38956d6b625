"""`analyze`: the steps from a matrix to interpreted biclusters, in order."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._core.search import smallest_side
from .._matrix import Matrix, holds_sparse, is_anndata, require_room, with_own_indices
from .._options import one_of, whole_number
from .._progress import Progress
from .._spelling import spell
from .._types import AnnotatedMatrix, Edges, FilePath, GeneIds, GeneSetsLike, MatrixLike, SampleTable, SurvivalColumns
from ..biclustering.limits import require_searchable
from ..biclustering.msbe import msbe
from ..biclustering.search import bicluster
from ..io.dataset import Dataset, counted
from ..io.formats.h5ad import without_scaling
from ..normalization import centralize
from ..normalization.notes import identical_sample_notes
from ..normalization.scale import resolve_scale
from ..results import Analysis, Biclusters
from .covariates import Covariates, read_covariates
from .intake import take_in
from .interpretation_inputs import read_inputs
from .interpreter import Interpreter
from .stability import n_drawn, with_stability
from .transform import restore_ties, to_log2

_SEARCHES: dict[str, Callable[..., Biclusters]] = {"bicluster": bicluster, "msbe": msbe}
_TIES_NOTE = " In {}, a floor, a ceiling or an imputed value was kept tied through the normalization."
_FEW_GENES = 50
_FEW_GENES_NOTE = (
    "With so few genes, one bicluster can sway the factors, and the other genes then appear as its mirror image. "
    "If the samples are on one scale already, pass {}."
)


def analyze(
    X: MatrixLike | AnnotatedMatrix,
    *,
    scale: str = "auto",
    normalize: bool | Mapping[str, Any] = True,
    method: str | None = "bicluster",
    annotations: FilePath | SampleTable | None = None,
    adjust: str | Sequence[str] | None = None,
    stability: int = 0,
    survival: SurvivalColumns | None = None,
    gene_sets: GeneSetsLike | None = None,
    network: Edges | None = None,
    gene_ids: FilePath | GeneIds | None = None,
    enrich: Mapping[str, Any] | None = None,
    seed: int | None = None,
    n_threads: int | None = None,
    progress: Progress = False,
    **search: Any,
) -> Analysis:
    """Centralize a genes x samples matrix, take its log2, and find and interpret its biclusters.

    Parameters
    ----------
    X
        Whatever `centralize` takes, or the result of `read_dataset`. An AnnData is samples x genes. The annotations
        of a dataset or an AnnData are kept, and tested.
    scale
        ``"counts"``, ``"linear"``, ``"log2"``, ``"ln"``, ``"log10"``, or ``"auto"``, which raises ValueError where it
        cannot tell. Logs are searched in base 2. The result's notes say how other values were transformed.
    normalize
        False for samples that are on one scale already, or a dict of options for `centralize`.
    method
        ``"bicluster"``, ``"msbe"``, or None to stop after the normalization.
    annotations
        A sample sheet's path, or a DataFrame or Series indexed by sample, for `associate`.
    adjust
        The names of annotations, such as a batch or an age, to take out of the log values before the search.
    stability
        Search this many subsamples too, and report how often each bicluster and each member comes back.
    survival
        The names of the annotations that hold a time and its event, for `compare_survival`.
    gene_sets, enrich
        What `enrich` takes as gene sets, and a dict of its options.
    network
        What `network_coherence` takes as edges.
    gene_ids
        The genes' names, to show and to match gene sets and network by: the name of a gene annotation, the path of a
        table with ids and names, or a mapping.
    seed
        By default 0, or for ``"msbe"`` one that is drawn. The result records it.
    **search
        Options of the search, such as ``model``, ``min_genes``, ``executor`` or ``checkpoint``.

    Returns
    -------
    Analysis
        The result of each step, with notes on what was assumed.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> result = gt.analyze(2 ** (logs + 10))
    >>> result.centralization.scale, result.biclusters[0].shape
    ('linear', (20, 12))
    """
    _check_steps(normalize, method, search)
    stability = whole_number("stability", stability)
    if method is None and (adjust is not None or stability):
        raise ValueError(f"{spell('stability' if stability else 'adjust')} has no effect without a search")
    if method is not None:
        _require_size(X, keeps_sparse=method == "bicluster" and adjust is None)
    may_choose = is_anndata(X) and scale == "auto" and normalize is not False
    X, choice = without_scaling(X) if may_choose else (X, ())
    matrix, analysis = take_in(X)
    analysis = replace(analysis, notes=(*choice, *analysis.notes))
    running: dict[str, Any] = {"n_threads": n_threads, "progress": progress}
    inputs = read_inputs(
        analysis,
        matrix.genes,
        matrix.samples,
        annotations=annotations,
        survival=survival,
        gene_sets=gene_sets,
        network=network,
        gene_ids=gene_ids,
        enrich=enrich,
    )
    sheet = analysis.sample_annotations if inputs.annotations is None else inputs.annotations
    covariates = read_covariates(sheet, adjust)

    # Until the search has freed its memory, all sparse matrices share the input's indices.
    matrix, is_borrowed = replace(matrix, owns_indices=True), not matrix.owns_indices
    analysis, taken = _normalized(analysis, matrix, scale, normalize, searched=method is not None, **running)
    steps = {"scale": taken, "normalize": normalize is not False, "method": method}
    analysis = replace(analysis, options={"analyze": steps, **analysis.options})
    if method is not None:
        analysis = _with_logs(analysis, matrix, covariates, n_threads)
    interpreter = Interpreter(analysis, matrix.genes, inputs, searched=method is not None)
    del matrix  # a float64 copy of narrower values, which would stay through the search
    if method is not None and analysis.log_matrix is not None:
        found = _SEARCHES[method](analysis.log_matrix, **search, seed=seed, **running)
        analysis = replace(analysis, biclusters=found)
    analysis = _unshared(analysis, is_borrowed=is_borrowed)
    if stability:
        analysis = _with_stability(analysis, stability, search, n_threads, progress)
    return interpreter.apply(analysis, n_threads, progress)


def _normalized(
    analysis: Analysis,
    matrix: Matrix,
    scale: str,
    normalize: bool | Mapping[str, Any],
    *,
    searched: bool,
    **running: Any,
) -> tuple[Analysis, str]:
    """Return the analysis after its normalization, and the scale that was taken."""
    if normalize is False:
        taken, note = resolve_scale(matrix, scale)
        notes: tuple[str, ...] = (note, *identical_sample_notes(matrix), "The samples were not normalized.")
        return replace(analysis, notes=(*analysis.notes, *notes)), taken
    options = {"scale": scale, **({} if normalize is True else normalize)}
    centralization = centralize(matrix, **options, **running)
    swayed = searched and len(matrix.genes) < _FEW_GENES and options.get("control_genes") is None
    notes = (*analysis.notes, *([_FEW_GENES_NOTE.format(spell("normalize", False))] if swayed else []))
    return replace(analysis, centralization=centralization, notes=notes), centralization.scale


def _with_logs(analysis: Analysis, matrix: Matrix, covariates: Covariates | None, n_threads: int | None) -> Analysis:
    fit, steps, ties = analysis.centralization, analysis.options["analyze"], None
    logs, record = to_log2(matrix if fit is None else fit.normalized, steps["scale"], n_threads)
    if steps["method"] == "bicluster" and fit is not None and not fit.skipped:
        ties = restore_ties(matrix.values, steps["scale"], logs, n_threads)
        if len(ties):
            record["transform"] += _TIES_NOTE.format(counted(ties["gene"].nunique(), "gene"))
    analysis = _recorded(analysis, record["transform"], record)
    if covariates is not None:
        logs = covariates.removed_from(logs, n_threads)
        analysis = _recorded(analysis, covariates.note, {"adjust": covariates.names, "adjustment": covariates.note})
    return replace(analysis, log_matrix=Matrix(logs, matrix.genes, matrix.samples, labelled=True), ties=ties)


def _unshared(analysis: Analysis, *, is_borrowed: bool) -> Analysis:
    fit, logs = analysis.centralization, analysis.log_matrix
    if fit is not None and is_borrowed:
        fit = replace(fit, normalized=with_own_indices(fit.normalized))
    if logs is not None:
        logs = replace(logs, values=with_own_indices(logs.values))
    return replace(analysis, centralization=fit, log_matrix=logs)


def _recorded(analysis: Analysis, note: str, steps: Mapping[str, Any]) -> Analysis:
    """Return the analysis with one more note, and with more in the record of `analyze`."""
    options = analysis.options | {"analyze": {**analysis.options["analyze"], **steps}}
    return replace(analysis, notes=(*analysis.notes, note), options=options)


def _with_stability(
    analysis: Analysis, n_runs: int, search: Mapping[str, Any], n_threads: int | None, progress: Progress
) -> Analysis:
    found, logs = analysis.biclusters, analysis.log_matrix
    assert found is not None and logs is not None
    size = n_drawn(len(found.samples))
    # A checkpoint belongs to one matrix, and what counts or names samples has to shrink with them.
    options = {name: value for name, value in search.items() if name != "checkpoint"}
    if options.get("min_samples"):
        options["min_samples"] = max(smallest_side, options["min_samples"] * size // len(found.samples))
    if isinstance(options.get("reference_samples"), Iterable):
        options["reference_samples"] = len(found.options["reference_samples"])

    def search_among(samples: np.ndarray) -> Biclusters:
        part = replace(logs, values=logs.values[:, samples], samples=logs.samples[samples])
        return _SEARCHES[found.method](part, **options, seed=found.seed, n_threads=n_threads)

    stable, members = with_stability(found, search_among, n_runs, progress)
    note = f"Stability was measured by searching {n_runs} random subsamples of {size} samples."
    analysis = _recorded(analysis, note, {"stability": n_runs, "subsampling": note})
    return replace(analysis, biclusters=stable, stability=members)


def _require_size(X: MatrixLike | AnnotatedMatrix, *, keeps_sparse: bool) -> None:
    """Refuse by the shape alone, before anything is hashed or copied."""
    cells = X.values if isinstance(X, Dataset | Matrix) else X
    shape = getattr(cells, "shape", ())
    if len(shape) == 2 and not (keeps_sparse and holds_sparse(cells)):
        require_searchable(shape)
        require_room(*(shape[::-1] if is_anndata(X) else shape))


def _check_steps(normalize: object, method: str | None, search: Mapping[str, Any]) -> None:
    if not isinstance(normalize, bool | Mapping):
        raise TypeError(f"normalize must be True, False or a dict of options for centralize, not {normalize!r}")
    if method is None and normalize is False:
        raise ValueError("with normalize=False and method=None there is nothing to do")
    taken = () if method is None else _keywords(_SEARCHES[one_of("method", method, _SEARCHES)])
    for name in search:
        if name not in taken:
            homes = [spell("method", other) for other, function in _SEARCHES.items() if name in _keywords(function)]
            homes += [f"normalize={{{name!r}: ...}}"] if name in _keywords(centralize) else []
            hint = f"; it goes with {homes[0]}" if homes else ""
            raise TypeError(f"{spell(name)} is not an option of {spell('method', method)}{hint}")


def _keywords(function: Callable[..., Any]) -> list[str]:
    return inspect.getfullargspec(function).kwonlyargs
