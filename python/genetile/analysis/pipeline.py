"""`analyze`: the steps from a matrix to interpreted biclusters, in order."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._core.search import smallest_side
from .._matrix import is_anndata, require_room
from .._options import one_of, whole_number
from .._progress import Progress
from .._spelling import spell
from .._types import AnnotatedMatrix, Edges, FilePath, GeneIds, GeneSetsLike, MatrixLike, SampleTable, SurvivalColumns
from ..biclustering.limits import require_searchable
from ..biclustering.msbe import msbe
from ..biclustering.search import bicluster
from ..io.formats.h5ad import without_scaling
from ..normalization import centralize
from ..normalization.notes import identical_sample_notes
from ..normalization.scale import resolve_scale
from ..results import Analysis, Biclusters
from .covariates import read_covariates
from .intake import take_in
from .interpretation_inputs import read_inputs
from .interpreter import Interpreter
from .stability import n_drawn, with_stability
from .transform import tie_as_in, to_log2

_SEARCHES: dict[str, Callable[..., Biclusters]] = {"bicluster": bicluster, "msbe": msbe}
_TIES_NOTE = " Each gene's least, greatest and commonest value was kept tied where it was repeated."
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
    """
    _check_steps(normalize, method, search)
    stability = whole_number("stability", stability)
    if method is None and (adjust is not None or stability):
        raise ValueError(f"{spell('stability' if stability else 'adjust')} has no effect without a search")
    may_choose = is_anndata(X) and scale == "auto" and normalize is not False
    X, choice = without_scaling(X) if may_choose else (X, ())
    matrix, analysis = take_in(X)
    analysis = replace(analysis, notes=(*choice, *analysis.notes))
    running: dict[str, Any] = {"n_threads": n_threads, "progress": progress}
    if method is not None:
        require_searchable(matrix.values.shape)
        require_room(*matrix.values.shape)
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

    if normalize is False:
        taken, note = resolve_scale(matrix, scale)
        values = matrix.values
        analysis = replace(
            analysis, notes=(*analysis.notes, note, *identical_sample_notes(matrix), "The samples were not normalized.")
        )
    else:
        options = {"scale": scale, **({} if normalize is True else normalize)}
        centralization = centralize(matrix, **options, **running)
        taken, values = centralization.scale, centralization.normalized
        swayed = method is not None and len(matrix.genes) < _FEW_GENES and options.get("control_genes") is None
        notes = (*analysis.notes, *([_FEW_GENES_NOTE.format(spell("normalize", False))] if swayed else []))
        analysis = replace(analysis, centralization=centralization, notes=notes)
    steps: dict[str, Any] = {"scale": taken, "normalize": normalize is not False, "method": method}

    if method is not None:
        logs, transform = to_log2(values, taken, n_threads)
        if method == "bicluster" and normalize is not False:
            tie_as_in(matrix, logs, n_threads)
            transform["transform"] += _TIES_NOTE
        steps |= transform
        analysis = replace(analysis, notes=(*analysis.notes, steps["transform"]))
        if covariates is not None:
            logs = covariates.removed_from(logs, n_threads)
            steps |= {"adjust": covariates.names, "adjustment": covariates.note}
            analysis = replace(analysis, notes=(*analysis.notes, covariates.note))
        log_values = pd.DataFrame(logs, index=matrix.genes, columns=matrix.samples, copy=False)
        analysis = replace(analysis, log_values=log_values)
    analysis = replace(analysis, options={"analyze": steps, **analysis.options})
    interpreter = Interpreter(analysis, matrix.genes, inputs, searched=method is not None)
    if method is not None:
        analysis = replace(analysis, biclusters=_SEARCHES[method](log_values, **search, seed=seed, **running))
    if stability:
        analysis = _with_stability(analysis, stability, search, n_threads, progress)
    return interpreter.apply(analysis, n_threads, progress)


def _with_stability(
    analysis: Analysis, n_runs: int, search: Mapping[str, Any], n_threads: int | None, progress: Progress
) -> Analysis:
    found, logs = analysis.biclusters, analysis.log_values
    assert found is not None and logs is not None
    size = n_drawn(len(found.samples))
    # A checkpoint belongs to one matrix, and what counts or names samples has to shrink with them.
    options = {name: value for name, value in search.items() if name != "checkpoint"}
    if options.get("min_samples"):
        options["min_samples"] = max(smallest_side, options["min_samples"] * size // len(found.samples))
    if isinstance(options.get("reference_samples"), Iterable):
        options["reference_samples"] = len(found.options["reference_samples"])

    def search_among(samples: np.ndarray) -> Biclusters:
        return _SEARCHES[found.method](logs.iloc[:, samples], **options, seed=found.seed, n_threads=n_threads)

    stable, members = with_stability(found, search_among, n_runs, progress)
    note = f"Stability was measured by searching {n_runs} random subsamples of {size} samples."
    return replace(
        analysis,
        biclusters=stable,
        stability=members,
        notes=(*analysis.notes, note),
        options=analysis.options
        | {"analyze": analysis.options["analyze"] | {"stability": n_runs, "subsampling": note}},
    )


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
