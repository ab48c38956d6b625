"""The whole analysis and its extras, through Python and the command line, on simulated cohorts.

The command's time includes starting Python, reading a TSV file, and writing the results with their report.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import genetile as gt

from .programs import command
from .speed_growth import cohort
from .timing import best_time, duration

SHAPES = [(2000, 60), (20000, 500)]


def measure(shape, folder):
    table = pd.DataFrame(cohort(*shape).round(3)).rename(index="g{}".format, columns="s{}".format)
    rng, n = np.random.default_rng(0), shape[1]
    notes = {"batch": rng.choice([*"abc"], n), "months": rng.exponential(20, n), "died": rng.integers(2, size=n)}
    sheet = pd.DataFrame(notes, index=table.columns.rename("sample"))
    gt.write(table, folder / "table.tsv")
    sheet.to_csv(folder / "sheet.csv")

    analyze = partial(gt.analyze, table, scale="log2")
    run = ["run", folder / "table.tsv", "--scale", "log2", "-o", folder / "out"]
    annotated = [*run, "--samples", folder / "sheet.csv"]
    works = {
        "adjust": (partial(analyze, annotations=sheet, adjust="batch"), command(*annotated, "--adjust", "batch")),
        "survival": (
            partial(analyze, annotations=sheet, survival=("months", "died")),
            command(*annotated, "--survival", "months,died"),
        ),
        "stability, 10 runs": (partial(analyze, stability=10), command(*run, "--stability", "10")),
        "no extras": (analyze, command(*run)),
        "predict": (
            partial(analyze().predict, table),
            command("predict", folder / "out", folder / "table.tsv", "-o", folder / "scored"),
        ),
    }
    for work, calls in works.items():
        times = "".join(f"{duration(best_time(call, rounds=2, budget=3)):>12}" for call in calls)
        print(f"  {work:<24}{times}", flush=True)


def main() -> None:
    for shape in SHAPES:
        print(f"{'{} x {}'.format(*shape):<26}{'Python':>12}{'command':>12}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            measure(shape, Path(folder))


if __name__ == "__main__":
    main()
