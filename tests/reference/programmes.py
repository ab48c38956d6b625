"""The search for groups, clusters and modules in plain NumPy, as docs/bicluster-method.md describes it.

It takes the default options, and a table that needs none of the shortcuts for size: at most 4096 genes, all of which
vary, and 256 samples, or 64 if it is mostly zero. It knows nothing of blocks or of duplicates.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.special import gammaln
from scipy.stats import hypergeom, rankdata

PRIOR_DEGREES, SEED_SIZE, MEMBER_SHARE, N_MARKERS, MARGIN, N_LEADING, SHARED_PART = 4, 4, 0.6, 30, 1.5, 10, 0.25


@dataclass
class Programme:
    kind: str
    genes: np.ndarray
    high: np.ndarray
    evidence: float


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-30)


def gain(r, degrees):
    return -degrees / 2 * np.log1p(-(np.clip(r, 0, 0.9995) ** 2))


def log_choose(n, k):
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def median(values, axis=None):
    return np.nanquantile(values, 0.5, axis=axis, method="higher")


def highest(values):
    return np.argsort(-values, kind="stable")


def step(high):
    return unit(high - high.mean())


def split(profile):
    n = len(profile)
    bins = np.floor((profile.max() - profile) * 255.5 / np.ptp(profile))
    sides = [high for last in np.unique(bins) if 3 <= (high := bins <= last).sum() <= n - 3]
    between = [profile[high].sum() ** 2 / (high.sum() * (~high).sum()) for high in sides]
    is_one_sample = (profile**2).max() / (n - 1) >= max(between, default=0)
    return np.zeros(n, dtype=bool) if is_one_sample else sides[np.argmax(between)]


def reported(high):
    return high if high.mean() <= 0.55 else ~high


def bar(correlations):
    return MEMBER_SHARE * np.sort(correlations)[-SEED_SIZE:][0]


def standardize(x):
    """Return the standardized genes and what each was divided by."""

    def centred(values):
        values = np.where(np.isnan(x), np.nan, values)
        return np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))

    def repeated(cells):
        return cells & (cells.sum(axis=1, keepdims=True) > 1)

    n_genes, n = x.shape
    strata = np.argsort(np.argsort(np.nanmean(x, axis=1))) * max(1, n_genes // 500) // n_genes

    def stratum_medians(values):
        return np.array([median(values[strata == k]) for k in range(strata.max() + 1)])[strata]

    floor, ceiling = (repeated(x == end(x, axis=1, keepdims=True)) for end in (np.nanmin, np.nanmax))
    y, is_mostly_zero = centred(x), np.mean(x == 0) > 0.5
    if n_genes >= 50:
        if not is_mostly_zero:
            levels = median(np.where(np.isnan(x), np.nan, y), axis=0)
            y = centred(y - np.where(floor | ceiling, levels.mean(), levels))
        depth = unit(floor.sum(axis=0).mean() - floor.sum(axis=0))
        trends = stratum_medians(unit(y) @ depth) * np.linalg.norm(y, axis=1) * floor.any(axis=1)
        y = centred(y - np.outer(trends, depth))
        if not is_mostly_zero:
            spreads = median(np.where(np.isnan(x), np.nan, abs(unit(y))), axis=0)
            y = centred(y / np.maximum(spreads / median(spreads), 1))
    lengths = np.linalg.norm(y, axis=1)
    scales = np.sqrt(lengths**2 + PRIOR_DEGREES * stratum_medians(lengths) ** 2 / (n - 1))
    return y / scales[:, None], scales


def whiten(z):
    _, roots, axes = np.linalg.svd(z, full_matrices=False)
    variances = roots[: z.shape[1] - 1] ** 2
    return unit(z @ axes[: len(variances)].T / np.sqrt(variances + variances[len(variances) // 2]))


def find_seeds(w):
    correlations = w @ w.T
    neighbours = np.argsort(-correlations, axis=1)[:, :SEED_SIZE]
    seeds, used = [], set()
    for gene in highest(correlations[np.arange(len(w)), neighbours[:, -1]]):
        if gene not in used:
            seeds.append(neighbours[gene])
            used.update(neighbours[gene])
    return seeds[:1000]


def grow_module(w, genes):
    """Return the score and the genes."""
    for _ in range(2):
        correlations = w @ unit(w[genes].sum(axis=0))
        genes = np.flatnonzero(correlations >= bar(correlations))
    with_others = (w[genes] * unit(w[genes].sum(axis=0) - w[genes])).sum(axis=1)
    return (gain(with_others, w.shape[1] + PRIOR_DEGREES) - np.log(len(w))).sum() / (len(genes) + 3), genes


def ward_branches(y):
    n = y.shape[1]
    nodes, births, branches = list(np.eye(n, dtype=bool)), [0] * n, []
    for a, b, height, _ in linkage(y.T, "ward"):
        branches += [(height - births[int(k)], nodes[int(k)]) for k in (a, b)]
        nodes.append(nodes[int(a)] | nodes[int(b)])
        births.append(height)
    return [reported(node) for _, node in sorted(branches, key=lambda one: -one[0]) if node.sum() >= 3][:50]


def overlap_gain(values, high):
    n, m = len(high), high.sum()
    cut = np.sort(values)[n - m]
    top = min(values >= cut, values > cut, key=lambda cells: abs(cells.sum() - m))
    hits = (top & high).sum()
    return -hypergeom.logsf(hits - 1, n, top.sum(), m) if hits * n > top.sum() * m else 0


class Search:
    def __init__(self, x):
        z, scales = standardize(x)
        self.order = highest(np.linalg.norm(z, axis=1))
        self.z, self.scales = z[self.order], scales[self.order]
        self.x = np.nan_to_num(x - np.nanmean(x, axis=1, keepdims=True))[self.order]
        self.n_genes, self.n = x.shape
        self.degrees, self.price = self.n - 1 + PRIOR_DEGREES, np.log(self.n_genes)
        self.best = np.zeros(self.n_genes)
        self.accepted = []

    def gains(self, high):
        return gain(self.z @ step(high), self.degrees) - self.price

    def marker_profile(self, high):
        gains = self.gains(high)
        markers = highest(self.z @ step(high))[:N_MARKERS]
        return unit(np.maximum(gains[markers], 0) @ self.z[markers])

    def weight(self, high):
        return (self.marker_profile(high) @ step(high)) ** 8 * (1 if high.mean() <= 0.55 else 0.3)

    def step_members(self, genes, high):
        if not len(genes):
            return genes
        r = self.z[genes] @ step(high)
        genes = genes[highest(r)][: (r >= bar(r)).sum()]
        counts = np.arange(1, len(genes) + 1)
        paying = counts * gain(self.z[genes] @ step(high), self.degrees) >= log_choose(self.n_genes, counts)
        return np.sort(genes[: counts[paying].max(initial=0)])

    def evidence(self, genes, high):
        n, profile = self.n, unit(self.z[genes].sum(axis=0))
        earlier = [np.zeros(n), *(unit(self.z[one.genes].sum(axis=0)) for one in self.accepted)]
        nearest = max(earlier, key=lambda other: other @ profile)

        def explain_away(row):
            return (row - (row @ nearest) * nearest) / np.sqrt(max(1 - (row @ nearest) ** 2, 1e-3))

        genes = genes[highest(self.z[genes] @ profile)][: max(N_MARKERS, 32768 // n)]
        residuals = np.array([explain_away(row) for row in self.z[genes]])

        def berk_jones(gains, n_rivals):
            ordered = enumerate([0, *np.sort(gains[genes < n_rivals])[::-1]])
            return max(k * least - log_choose(n_rivals, k) for k, least in ordered)

        gains = gain(residuals @ explain_away(step(high)), self.degrees)
        rank_gains = np.minimum(gains, [overlap_gain(row, high) for row in self.x[genes]])
        by_ranks = max(berk_jones(rank_gains, cut) for cut in self.n_genes >> np.arange(32) if cut >= 3)
        by_step = (
            min(berk_jones(gains, self.n_genes), by_ranks) - log_choose(n, high.sum()) - np.log(2 * n * self.n_genes)
        )

        ranks = unit(rankdata(self.x[genes], axis=1) - (n + 1) / 2)
        by_correlation = -self.price
        for k in range(1, min(len(genes), N_MARKERS)):
            n_untied = n - np.unique(self.x[genes[k]], return_counts=True)[1].max()
            least = min(
                gain(residuals[k] @ unit(residuals[:k].sum(axis=0)), n - 3),
                gain(ranks[k] @ unit(ranks[:k].sum(axis=0)), n_untied - 1),
                n_untied * (np.log(n) - 1),
            )
            by_correlation += max(0, least - self.price - np.log(n) / 2)
        return max(by_step, by_correlation) - np.log(2)

    def accept(self, kind, genes, high):
        if len(genes) < 3 or not high.any() or (evidence := self.evidence(genes, high)) < -np.log(0.05):
            return False
        self.accepted.append(Programme(kind, genes, high, evidence))
        return True

    def accept_group(self, kind, high, margin):
        r, gains = self.z @ step(high), self.gains(high)
        bars = margin * self.best
        near = ((gains > 0) | (r >= bar(r))) & ((bars == 0) | (gains > bars)) & (gains.max() > 0)
        if self.accept(kind, self.step_members(np.flatnonzero(near), high), high):
            self.best = np.maximum(self.best, gains)

    def take_groups(self, groups, length):
        """Takes from a list of (samples, weight, gains)."""
        while groups:
            scores = [weight * np.maximum(gains - MARGIN * self.best, 0).sum() for _, weight, gains in groups]
            high, weight, gains = groups[k := np.argmax(scores)]
            is_independent = scores[k] >= 0.9 * weight * np.maximum(gains, 0).sum()
            if scores[k] == 0 or (len(self.accepted) >= length and not is_independent):
                return
            del groups[k]
            self.accept_group("group", high, MARGIN)

    def take_clusters(self, branches, length):
        for high in branches:
            earlier = [reported(one.high) for one in self.accepted]
            is_new = all((high & other).sum() <= 0.75 * (high | other).sum() for other in earlier)
            if len(self.accepted) < length and is_new and high.sum() >= 3:
                self.accept_group("cluster", high, 0)

    def take_modules(self, modules, length):
        for _, genes in sorted(modules, key=lambda module: -module[0]):
            taken = np.isinf(self.best)
            drains = any(
                np.isin(one.genes, genes).any()
                and 2 * (taken[one.genes].sum() + np.isin(one.genes, genes).sum()) >= len(one.genes)
                for one in self.accepted
                if one.kind != "module"
            )
            if len(self.accepted) >= length or drains or taken[genes].mean() > SHARED_PART:
                continue
            if self.accept("module", genes, split(self.z[genes].sum(axis=0))):
                self.best[genes] = np.inf

    def share_out(self):
        groups = [one for one in self.accepted if one.kind != "module"]
        if not groups:
            return
        r = self.z @ np.array([step(one.high) for one in groups]).T
        free = np.ones(self.n_genes, dtype=bool)
        for one in self.accepted:
            if one.kind == "module":
                free[one.genes[highest(r[one.genes].max(axis=1))][int(SHARED_PART * len(one.genes)) :]] = False
        for k, one in enumerate(groups):
            one.genes = self.step_members(np.flatnonzero(free & (r.argmax(axis=1) == k)), one.high)


def search(x):
    """Return (kind, genes, samples, evidence) for each programme, in the order of the list."""
    state = Search(x)
    w = whiten(state.z)
    seeds = find_seeds(w)
    sets = [split(state.z[seed].sum(axis=0)) for seed in seeds]
    for _ in range(2):
        sets += [split(state.marker_profile(high)) for high in sets if state.gains(high).max() > 0]
        sets = list({high.tobytes(): high for high in sets}.values())
    groups = [(high, state.weight(high), state.gains(high)) for high in sets if high.any()]

    state.take_groups(groups, N_LEADING)
    state.take_clusters(ward_branches(state.z * state.scales[:, None]), len(state.accepted) + N_LEADING)
    state.take_modules([grow_module(w, seed) for seed in seeds], 100 + N_LEADING)
    state.take_groups(groups, 100 + N_LEADING)
    state.share_out()
    return [
        (one.kind, np.sort(state.order[one.genes]), np.flatnonzero(reported(one.high)), one.evidence)
        for one in state.accepted
        if len(one.genes) >= 3
    ]
