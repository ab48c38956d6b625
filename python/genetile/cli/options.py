"""The flags, grouped by the function of the library that takes them."""

from pathlib import Path
from typing import Any

import click

from .framework import option, option_group

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_COUNT = click.IntRange(min=1)
_LEVEL = click.FloatRange(0, 1, min_open=True)
_SCALES = ("auto", "counts", "linear", "log2", "ln", "log10")
_TABLE_FORMATS = ("tsv", "csv", "tsv.gz", "xlsx", "parquet")


def _choice(*words: str) -> dict[str, Any]:
    """The first is the default."""
    return {"type": click.Choice(words), "default": words[0]}


class _Ids(click.ParamType):  # type: ignore[type-arg]
    """Ids with commas between them, or ``@FILE`` with one on each line."""

    name = "ids"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> object:
        if value.startswith("@"):
            from ..io import read_text

            try:
                ids = read_text(value[1:]).splitlines()
            except (OSError, ValueError) as error:
                self.fail(f"{error}.", param, ctx)
        else:
            ids = value.split(",")
        return [each.strip() for each in ids if each.strip()] or self.fail("it names no id.", param, ctx)


class _References(_Ids):
    name = "count|all|ids"

    def convert(self, value: int | str, param: click.Parameter | None, ctx: click.Context | None) -> object:
        if isinstance(value, int) or value.isdecimal():
            return int(value)
        return None if value == "all" else super().convert(value, param, ctx)


def _count_or_all(ctx: click.Context, param: click.Parameter, value: Any) -> int | str | None:
    return value if value in (None, "all") else _COUNT.convert(value, param, ctx)


files = click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
saved = click.argument("saved", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
folder = click.option(
    "-o", "--output", "folder", metavar="DIR", required=True, type=click.Path(path_type=Path),
    help="The folder for the results. An earlier result in it is replaced; other files are never touched.",
)  # fmt: skip
quiet = click.option("-q", "--quiet", is_flag=True, help="Print nothing but errors.")

reading = option_group(
    "reading",
    option("--transpose", is_flag=True, help="The file has samples in its rows, and genes in its columns."),
    option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    option("--layer", metavar="NAME", help="The matrix of an h5ad file: X, raw, or a layer."),
    option("--block", metavar="NAME", help="The set of columns, where each sample has several: iBAQ, TPM..."),
    option("--header/--no-header", default=None, help="Whether there is a header. By default the first row tells."),
    option("--id-column", metavar="NAME", help="The column of gene ids. By default the first."),
    option("--value-columns", metavar="NAME", multiple=True, help="Read only these. Repeat it, or use * and ?."),
    option("--annotation-columns", metavar="NAME", multiple=True, help="A column that is no sample. Repeatable."),
    option("--missing", metavar="TEXT", multiple=True, help="A word or number that stands for missing. Repeatable."),
    option("--decimal", type=click.Choice(".,"), help="The decimal mark, where the numbers could be read either way."),
    option("--encoding", metavar="NAME", help="For text that is neither Unicode nor Windows-1252."),
    option("--duplicates", **_choice("keep", "sum", "mean", "median", "max", "first", "error"),
           help="What to do with rows that share an id. Kept, they are named A, A#2..."),
)  # fmt: skip

data = option_group(
    "data",
    option("--scale", **_choice(*_SCALES),
           help="What the values are. Whatever they are, they are searched as log2 values."),
)  # fmt: skip

normalization = option_group(
    "normalization",
    option("--estimator", **_choice("mode", "median", "mean", "trimmed_mean", "weighted_mean"),
           help="The centre of two samples' log ratios."),
    option("--bounds", nargs=2, type=float, metavar="LOW HIGH", help="Estimate only from values in this range."),
    option("--control-genes", type=_Ids(), help="Estimate only from these genes: A,B,C or @FILE."),
    option("--trim", default=0.25, help="The share that trimmed_mean drops from each end."),
    option("--full-likelihood", is_flag=True, help="Give less weight to pairs of samples that fit badly."),
    option("--min-shared-genes", type=_COUNT, metavar="N", help="Leave out pairs of samples that share fewer genes."),
    option("--partners", metavar="N|all", callback=_count_or_all, help="How many others each sample is compared with."),
)  # fmt: skip

search = option_group(
    "search",
    option("--method", **_choice("bicluster", "msbe"), help="The recommended search, or the published one."),
    option("--model", **_choice("additive", "constant", "shift_scale"), help="How the genes of a block relate."),
    option("--min-genes", type=_COUNT, metavar="N", help="The fewest genes of a bicluster."),
    option("--min-samples", type=_COUNT, metavar="N", help="The fewest samples of a bicluster."),
    option("--around", type=_Ids(), help="Seek only biclusters around these genes: A,B,C or @FILE."),
    option("--significance", type=_LEVEL, default=0.05, metavar="P", help="The largest p-value reported."),
    option("--max-overlap", type=float, help="The largest share inside a better bicluster: 0.5; msbe 0.25."),
    option("--max-biclusters", type=_COUNT, metavar="N", help="The most to report, by default 100."),
    option("--adjust", metavar="A,B", help="Sample annotations to keep out of the search, such as batch,age."),
    option("--stability", type=_COUNT, metavar="N", help="Search N subsamples too, and report what comes back."),
    option("--seed", type=click.IntRange(min=0), metavar="N", help="By default 0, or with --method msbe one is drawn."),
    option("--checkpoint", type=click.Path(path_type=Path), help="Keep progress here, and resume from it."),
    option("--scheduler", keyword="executor", metavar="ADDRESS", help="Search on the Dask cluster at this address."),
)  # fmt: skip

msbe = option_group(
    "msbe",
    option("--reference-genes", type=_References(), default=300, help="How many genes to draw, or which."),
    option("--reference-samples", type=_References(), default=40, help="The same for samples."),
    option("--alpha", default=0.4, help="Cells further than alpha times the mean distance score 0."),
    option("--beta", default=0.5, help="The bonus for each cell that is nearer."),
    option("--gamma", default=1.2, help="The least mean similarity of a bicluster."),
    option("--gamma-e", type=float, help="The least mean similarity of a gene added afterwards. By default --gamma."),
    option("--direction", **_choice("both", "up", "down"), help="Score only up- or down-regulated values."),
)

interpretation = option_group(
    "interpretation",
    option("--samples", keyword="annotations", type=_FILE, help="A sample sheet, joined by name."),
    option("--survival", metavar="TIME,EVENT", help="The sample annotations that hold a time and its event."),
    option("--gene-sets", type=_FILE, help="GMT, two columns of sets and genes, gene2go, or GAF with --ontology."),
    option("--network", type=_FILE, help="A table of interactions, with two gene ids in each row."),
    option("--gene-ids", metavar="COLUMN|FILE", help="The genes' names: a column of the matrix, or a mapping file."),
)

enrichment = option_group(
    "enrichment",
    option("--ontology", type=_FILE, help="The OBO file that goes with a GAF or gene2go file."),
    option("--aspect", **_choice("all", "process", "function", "component"), help="The branch of the Gene Ontology."),
    option("--background", type=_Ids(), help="The genes to compare with: @FILE. By default those of like level."),
    option("--min-set-size", type=_COUNT, default=5, metavar="N", help="Test no smaller set."),
    option("--max-set-size", type=_COUNT, default=500, metavar="N", help="Test no larger set."),
    option("--correction", **_choice("bh", "bonferroni", "westfall_young"), help="How to allow for many tests."),
    option("--set-significance", keyword="significance", type=_LEVEL, default=0.05, metavar="P",
           help="The largest adjusted p-value reported."),
    option("--resamples", keyword="n_resamples", type=_COUNT, default=1000, metavar="N", help="Westfall-Young draws."),
)  # fmt: skip

prediction = option_group(
    "prediction",
    option("--scale", **_choice(*_SCALES), help="What the values are, if that differs from the fitted ones."),
    option("--platform", **_choice("auto", "same", "other"),
           help="Whether they were measured like the fitted ones. If not, they are scored as a cohort."),
    option("--samples", keyword="annotations", type=_FILE, help="A sample sheet, for a result that was adjusted."),
    option("--gene-ids", metavar="COLUMN|FILE", help="Translates the genes' ids into the fitted ids or names."),
)  # fmt: skip

tables = option_group("output", option("--format", **_choice(*_TABLE_FORMATS), help="The tables' format."))

output = option_group(
    "output",
    option("--format", **_choice(*_TABLE_FORMATS, "gct", "h5ad"),
           help="The tables' format. gct and h5ad are for the normalized matrix, and leave the others as tsv."),
    option("--report/--no-report", default=True, help="Whether to write report.html."),
)  # fmt: skip

running = option_group(
    "running",
    option("--threads", keyword="n_threads", type=_COUNT, metavar="N", help="By default every CPU that may be used."),
    option("--progress/--no-progress", default=None, help="Whether to show bars. By default only in a terminal."),
)
