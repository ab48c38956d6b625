"""Which of a table's numeric columns are samples."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from ..._labels import list_some
from ..._spelling import NAME, spell
from ..dataset import choice_notes
from ..vocabulary import figure_in, name_key, names_file, series_of, terms_in, unit_of
from .blocks import conventional, find_blocks, only_one
from .description import Samples
from .measurements import ALIKE, DOUBTFUL, UNLIKE, Measurements
from .values import Values

_CELLS_TO_SAMPLE = 2**15
_FEWEST_ROWS_TO_SAMPLE = 100


def choose_block(blocks: Collection[str], wanted: str | None, notes: list[str]) -> str:
    """Return the block that is wanted, or else the first."""
    chosen = next((name for name in blocks if wanted is None or name_key(name) == name_key(wanted)), None)
    if chosen is None:
        raise ValueError(f"there is no block {wanted!r}; the choices are {list_some(blocks, 20)}")
    notes += choice_notes("block", chosen, blocks)
    return chosen


def choose_column(names: list[str], where: str, notes: list[str]) -> str:
    """Take the conventional one of several columns that each hold some kind of value for the same sample."""
    blocks = {name: {k: name} for k, name in enumerate(names)}
    return choose_block(blocks, only_one(conventional(blocks), blocks, where), notes)


def find_samples(values: Values, wanted: str | None, notes: list[str]) -> tuple[Values, str]:
    """Return the columns that are samples, and the name of their block if the table has several."""
    positions, names = list(values.samples), dict(enumerate(values.samples.values()))
    if wanted is None and len(set(map(series_of, names.values()))) == 1:
        return values, ""
    some = values.cells[:, :: 1 + values.cells.shape[1] // max(_FEWEST_ROWS_TO_SAMPLE, _CELLS_TO_SAMPLE // len(names))]
    measured = Measurements(some)
    blocks, best = find_blocks(names, measured)
    if wanted is not None and wanted not in blocks and (wanted in names.values() or not blocks):
        blocks = {name: {k: name} for k, name in names.items()}
    block = choose_block(blocks, wanted or only_one(best, blocks, "the table"), notes) if blocks else ""
    kept = _only_samples(blocks.pop(block, names), some, measured, positions)
    unused = [positions[k] for columns in blocks.values() for k in columns]
    cells = values.cells if len(kept) == len(names) else values.cells[list(kept)]
    return Values(cells, {positions[k]: name for k, name in kept.items()}, values.unused + unused), block


def _only_samples(columns: Samples, values: np.ndarray, measured: Measurements, positions: list[int]) -> Samples:
    """Weigh what the values say of each column against its name and its place, and ask if that leaves a doubt."""
    figures = {k: figure_in(name) for k, name in columns.items()}
    counts = Counter(figures.values())
    usual = "" if counts[""] >= min(2, max(counts.values())) else counts.most_common(1)[0][0]
    kept = [k for k in columns if figures[k] == usual]
    measured = measured if len(kept) == len(values) else Measurements(values[kept])
    oddness = dict(zip(kept, measured.oddness, strict=True))
    alike = [k for k in kept if oddness[k] == ALIKE]
    if not 2 <= len(alike) < len(kept):
        return {k: columns[k] for k in kept}
    series, terms = {series_of(columns[k]) for k in alike}, set().union(*(terms_in(columns[k]) for k in alike))
    are_files = all(names_file(columns[k]) for k in alike)
    runs = {k: positions[k] - rank for rank, k in enumerate(kept)}  # the same for columns with no others between them
    verdicts = dict.fromkeys(kept, ALIKE)
    for k in (k for k in kept if oddness[k] and series_of(columns[k]) not in series):
        is_named_otherwise = (terms_in(columns[k]) - terms and not unit_of(columns[k])) or (
            are_files and not names_file(columns[k])
        )
        if is_named_otherwise or runs[alike[0]] == runs[alike[-1]] != runs[k]:
            verdicts[k] = UNLIKE
        else:
            verdicts[k] = min(
                oddness[k] - (alike[0] < k < alike[-1]), DOUBTFUL if 2 * len(alike) < len(kept) else UNLIKE
            )
    if doubtful := [columns[k] for k in kept if verdicts[k] == DOUBTFUL]:
        raise ValueError(
            f"the values of {list_some(doubtful, 20)} are unlike those of {list_some([columns[k] for k in alike], 3)}; "
            f"pass {spell('annotation_columns', NAME)} for each column that is no sample, "
            f"or {spell('value_columns', '*')} if all are samples"
        )
    return {k: columns[k] for k in kept if verdicts[k] == ALIKE}
