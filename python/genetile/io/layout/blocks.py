"""Finding the same samples in several units, as in ``a_count, b_count, a_FPKM, b_FPKM``."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from ..._labels import list_some
from ..._spelling import NAME, spell
from ..vocabulary import BARE, UNITS, is_all_terms, names_side_figure, statistic_in, terms_in, unit_of
from .description import Blocks, Samples
from .measurements import UNLIKE, Measurements

_SEPARATOR = re.compile(r"(?<=.)(?:[\s._:/|-]+|(?=\())(?=.)")
_REPLICATE = re.compile(r"(?:r|rep|replicate)?\W?\d+", re.IGNORECASE)
_CONTRAST, _LEVEL = re.compile("fc|fold"), re.compile("fc$|fold|^mean|^av")
_MOST_SEPARATORS = 12


def find_blocks(names: Samples, measured: Measurements) -> tuple[Blocks, list[str]]:
    """Return the blocks, if there are any, and those of them that could be the expression values.

    Names that repeat a prefix or suffix may as well be a design, such as ``wt_cold, wt_hot, ko_cold, ko_hot``. So
    they are blocks only where the words or the values show different kinds of number.
    """
    paired = _with_companions(names)
    cuts = {j: list(_SEPARATOR.finditer(name))[-_MOST_SEPARATORS:] for j, name in paired.items()}
    splits = {j: [(name[: cut.start()], name[cut.end() :]) for cut in cuts[j]] for j, name in paired.items()}
    turned = {j: [(right, left) for left, right in pairs] for j, pairs in splits.items()}
    grids = [_grid({j: [(paired[j], ""), *way[j]] for j in names}) for way in (splits, turned)]
    grids = [grid for grid in grids if grid and not _are_groups(grid, measured)]
    for blocks in *grids, _by_unit(names):
        if len(best := conventional(blocks, measured)) == 1 < len(blocks):
            return blocks, best
    for blocks in grids:
        best = conventional(blocks, measured)
        are_replicates = _are_replicates(best) or _are_replicates(blocks[best[0]].values())
        if all(map(is_all_terms, best)) or (not are_replicates and measured.differ(list(blocks[b]) for b in best)):
            return blocks, best
    return {}, []


def conventional(blocks: Blocks, measured: Measurements | None = None) -> list[str]:
    """Narrow the blocks down to those that are most likely to be the expression values."""
    statistics = {name: statistic_in(name + " 1" * _are_replicates(block.values())) for name, block in blocks.items()}
    has_units = any(map(unit_of, blocks))
    n_contrasts = max((len(blocks[name]) for name in blocks if _CONTRAST.search(statistics[name])), default=0)
    # Two letters beside a bare name prove nothing: SD is also short days, and LN low nitrogen.
    are_terms = all(is_all_terms(name) and (len(name) > 2 or BARE not in blocks) for name in blocks)

    def flaws(name: str) -> tuple[bool | int, ...]:
        """The worst comes first."""
        columns = list(blocks[name])
        is_unlike = measured is not None and (measured.oddness[columns] == UNLIKE).all()
        is_empty = measured is not None and is_all_terms(name) and (measured.absent[columns] == 1).all()
        # Beside a fold change, an unknown word such as `t` names a statistic too, unless the baseline has it as well.
        is_unknown = not unit_of(name) and name != BARE and not _are_replicates([name])
        is_statistic = bool(statistics[name]) or (is_unknown and len(columns) <= n_contrasts)
        is_statistic |= are_terms and names_side_figure(name)
        is_level = not is_statistic or bool(_LEVEL.search(statistics[name]))
        unit = BARE if name == BARE and has_units else unit_of(name)
        return is_statistic, not is_level, is_unlike, is_empty, UNITS.index(unit)

    least = min(map(flaws, blocks), default=())
    best = [name for name in blocks if flaws(name) == least]
    if best and all(is_all_terms(name) and len(name) > 2 for name in best):
        return [min(best, key=lambda name: ("raw" not in name.lower(), name != BARE, len(name)))]
    return best


def only_one(choices: list[str], blocks: Blocks, where: str) -> str:
    if len(choices) > 1:
        raise ValueError(
            f"{where} has several kinds of value; pass {spell('block', NAME)} with one of {list_some(blocks, 20)}, "
            f"or {spell('value_columns', '*')} if each column is a sample"
        )
    return choices[0]


def _are_replicates(names: Iterable[str]) -> bool:
    return all(map(_REPLICATE.fullmatch, names))


def _are_groups(blocks: Blocks, measured: Measurements) -> bool:
    """Whether these are groups of replicates, though one may have a unit in its name, as HighIntensity has."""
    are_replicates = all(_are_replicates(block.values()) for block in blocks.values())
    n_with_terms = sum(bool(terms_in(name)) for name in blocks)
    return are_replicates and n_with_terms <= 1 and not measured.differ(map(list, blocks.values()))


def _with_companions(names: Samples) -> Samples:
    """Give a name that comes back after each sample, as in ``a, flag, b, flag``, that sample's name in front."""
    listed, counts = list(names.values()), Counter(names.values())
    step = len(listed) // max(counts.values())
    if all((counts[name] == 1) == (k % step == 0) for k, name in enumerate(listed)):
        return {j: f"{listed[k - k % step]} {name}" if k % step else name for k, (j, name) in enumerate(names.items())}
    return names


def _grid(splits: dict[int, list[tuple[str, str]]]) -> Blocks:
    """Of each name's ways to be a sample and an affix, take those that fill the largest grid with the most samples."""
    affixes = defaultdict(set)
    for sample, affix in (pair for pairs in splits.values() for pair in pairs):
        affixes[sample.casefold()].add(affix)
    sets = Counter(frozenset(found) for found in affixes.values() if len(found) > 1)
    n_samples = {shared: sum(n for other, n in sets.items() if shared <= other) for shared, _ in sets.most_common(8)}

    def merit(shared: frozenset[str]) -> tuple[int, int, int]:
        return n_samples[shared] * len(shared), n_samples[shared], sum(map(len, filter(is_all_terms, shared)))

    shared = max((shared for shared, n in n_samples.items() if n > 1), key=merit, default=frozenset())
    blocks: Blocks = defaultdict(dict)
    others = {}
    for j, pairs in splits.items():
        if fitting := [pair for pair in pairs if pair[1] in shared]:
            sample, affix = max(fitting, key=lambda pair: len(pair[1]))
            blocks[affix or BARE][j] = sample
        else:
            others[j] = pairs[0][0]
    if len(others) > 1 and blocks and statistic_in(conventional(blocks)[0]):
        return blocks | {BARE: others}  # the grid is about groups or contrasts, and the samples stand beside it
    return blocks if 2 * len(others) <= len(splits) else {}


def _by_unit(names: Samples) -> Blocks:
    blocks: Blocks = defaultdict(dict)
    for j, name in names.items():
        if (unit := unit_of(name)) and not statistic_in(name):
            blocks[name if is_all_terms(name) and not name[-1].isdecimal() else unit][j] = name
    return blocks if 2 * sum(map(len, blocks.values())) >= len(names) else {}
