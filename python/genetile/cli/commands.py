"""The commands. Each takes its flags as one dict for each group in `options`."""

import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import genetile as gt

from .._extras import import_extra
from .._spelling import spell
from . import options
from .framework import Program

if TYPE_CHECKING:
    from ..io import Dataset
    from ..results import Analysis

Given = dict[str, Any]


@click.group(cls=Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(gt.__version__, prog_name="genetile")
def main() -> None:
    """Put the samples of a gene expression table on one scale, and find genes that move together in some of them.

    Tables have genes in their rows and samples in their columns. To see it work: genetile demo -o demo
    """


@main.command()
@options.files
@options.folder
@options.quiet
@options.data
@click.option("--no-normalize", is_flag=True, help="The samples are on one scale already.")
@options.interpretation
@options.search
@options.reading
@options.normalization
@options.msbe
@options.enrichment
@options.output
@options.running
def run(no_normalize: bool, normalization: Given, **others: Any) -> None:
    """Normalize a table, find its biclusters, and write a report.

    FILE is a table as text, a workbook, Parquet or h5ad, or what a program such as featureCounts, Salmon, Cell Ranger
    or MaxQuant wrote. Several files, or a folder of them, are joined by gene id.
    """
    if no_normalize and normalization:
        raise click.UsageError(f"{spell(next(iter(normalization)))} has no effect with --no-normalize.")
    _analyze(normalization=None if no_normalize else normalization, **others)


@main.command()
@options.files
@options.folder
@options.quiet
@options.data
@options.normalization
@options.reading
@options.output
@options.running
def normalize(**given: Any) -> None:
    """Only put the samples on one scale.

    The factors are divisors, with geometric mean 1. The normalized matrix stays on the input's scale.
    """
    _analyze(search={"method": None}, msbe={}, interpretation={}, enrichment={}, **given)


@main.command()
@options.files
@options.folder
@options.quiet
@options.data
@options.interpretation
@options.search
@options.reading
@options.msbe
@options.enrichment
@options.output
@options.running
def bicluster(**given: Any) -> None:
    """Only find biclusters, in a table that is normalized already."""
    _analyze(normalization=None, **given)


@main.command()
@options.saved
@click.option("-o", "--output", "folder", metavar="DIR", type=Path, help="Save here, and leave DIR as it is.")
@options.quiet
@options.interpretation
@options.enrichment
def enrich(saved: Path, folder: Path | None, quiet: bool, interpretation: Given, enrichment: Given) -> None:
    """Compare a saved result with gene sets, a sample sheet, survival or a network, or name its genes."""
    from ..storage.analysis import as_update

    if not interpretation:
        raise click.UsageError("Give --gene-sets, --samples, --survival, --network or --gene-ids.")
    progress = _wants_bars(quiet)
    earlier = gt.load(saved)
    analysis = earlier.interpret(**interpretation, enrich=enrichment, progress=progress)
    output = as_update(saved, earlier, analysis)
    if folder and folder.resolve() != saved.resolve():
        del output["unchanged"]
    _finish(analysis, folder or saved, quiet, output, progress)


@main.command()
@options.saved
@options.files
@options.folder
@options.quiet
@click.option("--no-normalize", is_flag=True, help="The samples are on the fitted scale already.")
@options.prediction
@options.reading
@options.tables
@options.running
def predict(saved: Path, files: Sequence[Path], folder: Path, quiet: bool, no_normalize: bool, **groups: Given) -> None:
    """Score new samples for the biclusters of a saved result, and test which replicate.

    Genes are matched by id, and some may be absent. One sample is enough, unless it is from another platform.
    """
    from ..analysis.predictor import require_predictable
    from ..storage.prediction import check_can_save_prediction

    check_can_save_prediction(folder, files, **groups["output"])
    analysis = gt.load(saved)
    require_predictable(analysis)
    running: Given = {"progress": _wants_bars(quiet)} | groups["running"]
    dataset = _read(files, groups["reading"] | running)
    prediction = analysis.predict(dataset, normalize=not no_normalize, **groups["prediction"] | running)
    prediction.save(folder, **groups["output"])
    if not quiet:
        click.echo(repr(prediction))
        click.echo(f"\nSaved in {folder}")


@main.command()
@options.saved
@click.option("-o", "--output", "page", metavar="FILE", type=Path, help="By default report.html in DIR.")
def report(saved: Path, page: Path | None) -> None:
    """Write the HTML report of a saved result."""
    from ..storage.analysis import REPORT, as_update, save, write_report

    analysis = gt.load(saved)
    if page is None or page.resolve() == (saved / REPORT).resolve():
        page = saved / REPORT
        output: Given = {**as_update(saved, analysis, analysis), "report": True}
        save(analysis, saved, **output)
    elif page.suffix.lower() in (".html", ".htm"):
        write_report(analysis, page)
    else:
        raise click.UsageError(f"--output must name an .html file, not {page}.")
    click.echo(f"Wrote {page}")


@main.command()
@options.folder
@options.quiet
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="For the simulation and search.")
def demo(folder: Path, quiet: bool, seed: int) -> None:
    """Simulate an experiment, and run on it.

    The simulated matrix, sample sheet, gene sets and network are kept in DIR/demo-input.
    """
    from .demo import simulate_experiment

    experiment = simulate_experiment(seed)
    matrix, interpretation = experiment.write(folder / "demo-input")
    empty: Given = {group: {} for group in ("reading", "data", "normalization", "msbe", "enrichment", "output")}
    analysis = _analyze(
        [matrix], folder, quiet, search={"seed": seed}, interpretation=interpretation, running={}, **empty
    )
    if not quiet:
        click.echo(experiment.compare(analysis))


def _analyze(
    files: Sequence[Path],
    folder: Path,
    quiet: bool,
    *,
    reading: Given,
    data: Given,
    normalization: Given | None,
    search: Given,
    msbe: Given,
    interpretation: Given,
    enrichment: Given,
    output: Given,
    running: Given,
) -> "Analysis":
    from ..storage.analysis import check_can_save

    wanted = {
        "centralization": normalization is not None,
        "biclusters": search.get("method", True),
        "enrichment": "gene_sets" in interpretation,
        "associations": "annotations" in interpretation,
        "survival": "survival" in interpretation,
        "coherence": "network" in interpretation,
    }
    check_can_save(folder, [part for part in wanted if wanted[part]], files, **output)
    running = {"progress": _wants_bars(quiet)} | running
    with _connected(search) as search:
        dataset = _read(files, reading | running)
        if dataset.values.shape[1] == 1:
            raise ValueError("there is only one sample; give the files of all the samples together, or their folder")
        if output.get("format") == "gct" and normalization is not None:
            _require_room_for_gct(dataset)
        analysis = gt.analyze(
            dataset,
            normalize=False if normalization is None else normalization,
            enrich=enrichment,
            **data | search | msbe | interpretation | running,
        )
    del dataset  # saving takes more memory than any other step
    analysis = replace(analysis, options={"read_dataset": reading, **analysis.options})
    _finish(analysis, folder, quiet, output, running["progress"])
    return analysis


def _require_room_for_gct(dataset: "Dataset") -> None:
    from .._matrix import require_room

    try:
        require_room(*dataset.values.shape)
    except ValueError:
        raise ValueError("GCT holds every zero, and this matrix is too large for that; take another --format") from None


def _read(files: Sequence[Path], options: Given) -> "Dataset":
    """HDF5 can loop on a damaged file while it holds Python's lock, and then only the system can answer Ctrl-C."""
    handler = signal.getsignal(signal.SIGINT)
    may_be_hdf5 = any(path.is_dir() or path.suffix.lower() in (".h5", ".h5ad") for path in files)
    if not may_be_hdf5 or handler is not signal.default_int_handler:
        return gt.read_dataset(files, **options)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        return gt.read_dataset(files, **options)
    finally:
        signal.signal(signal.SIGINT, handler)


@contextmanager
def _connected(search: Given) -> Iterator[Given]:
    """Yield the search's options, with a client in place of a scheduler's address."""
    if "executor" not in search:
        yield search
        return
    distributed = import_extra("distributed", extra="dask", purpose="--scheduler")
    with distributed.Client(search["executor"], timeout=10) as client:
        yield search | {"executor": client}


def _wants_bars(quiet: bool) -> bool:
    return not quiet and sys.stderr.isatty()


def _finish(analysis: "Analysis", folder: Path, quiet: bool, output: Given, progress: bool) -> None:
    from ..storage.analysis import save

    save(analysis, folder, **output, progress=progress)
    if not quiet:
        start = f"; start with {folder / 'report.html'}" if output.get("report", True) else ""
        click.echo(repr(analysis))
        click.echo(f"\nSaved in {folder}{start}")
