"""Whether a bicluster's genes lie close together in an interaction network."""

import numpy as np
import pandas as pd

from .._core import network as core
from .._options import resolve_threads
from .._progress import Progress, Report, reporting
from .._types import Edges, GeneIds, MatrixLike
from ..results import Biclusters
from .edges import as_network
from .ids import match_note, matched_ids, require_biclusters, require_match, spellings
from .pair_sums import PairWeights
from .statistics import benjamini_hochberg
from .strata import NO_LEVELS, findable_genes, levels_searched, stratify


def network_coherence(
    found: Biclusters,
    edges: Edges,
    *,
    values: MatrixLike | None = None,
    gene_ids: GeneIds | None = None,
    n_threads: int | None = None,
    progress: Progress = False,
) -> pd.DataFrame:
    """Compare how well each bicluster's genes are connected with random groups of as many genes.

    `edges` is a table with an undirected edge in each row (a path or a DataFrame), or a list of pairs. `gene_ids` maps
    the matrix's row labels to the network's ids. Only genes that are in the network count, but a path may pass through
    any node. The random groups are drawn from the genes searched whose values vary, at the expression levels of the
    bicluster's own genes. `values` is the genes x samples matrix that was searched, which shows those levels.

    Returns
    -------
    DataFrame
        One row for each bicluster: the share of its gene pairs that no path joins (`disconnected`), and the mean length
        of the other pairs' shortest paths (`distance`). Each has its expected value, a z-score that is negative where
        the bicluster is the more coherent, and a two-sided p-value, also adjusted by Benjamini-Hochberg.
        ``attrs["notes"]`` says how many ids matched.

    Examples
    --------
    >>> logs, truth = gt.simulate.implanted((200, 40), [(20, 12)], shuffle=False)
    >>> found = gt.bicluster(logs)
    >>> chain = [(gene, gene + 1) for gene in range(199)]
    >>> gt.network_coherence(found, chain).loc[0, ["distance", "distance_expected"]].round().tolist()
    [7.0, 67.0]
    """
    require_biclusters(found)
    return Coherence(found.genes, levels_searched(found, values), edges, gene_ids).test(found, n_threads, progress)


class Coherence:
    """A network matched to a matrix's genes. All that can fail does so here, which may be before the search."""

    def __init__(self, genes: pd.Index, levels: np.ndarray | None, edges: Edges, gene_ids: GeneIds | None) -> None:
        network = as_network(edges, spellings(genes, gene_ids))
        ids = matched_ids(genes, gene_ids, set(network.nodes))
        findable = findable_genes(ids, levels)
        present = findable.index.isin(network.nodes)
        require_match(findable.index, network.nodes, int(present.sum()), "the network")
        self._adjacency = network.adjacency
        self._nodes = network.nodes.get_indexer(findable.index[present])
        self._positions = findable.index[present].get_indexer(ids)
        self._strata = stratify(findable.to_numpy()[present])
        self._notes = [*network.notes, match_note(findable.index, findable.index[~present], "the network")]
        self._notes += [NO_LEVELS] if levels is None else []

    def test(self, found: Biclusters, n_threads: int | None, progress: Progress) -> pd.DataFrame:
        groups = [np.setdiff1d(self._positions[item.gene_positions], [-1]) for item in found]
        with reporting(progress) as report:
            by_gene, by_group = self._sum_paths(groups, resolve_threads(n_threads), report)
        table = pd.DataFrame({"bicluster": found.to_frame().index, **self._compare(groups, by_gene, by_group)})
        table.attrs = {"notes": self._notes, "options": {"strata": len(by_gene)}}
        return table

    def _sum_paths(
        self, groups: list[np.ndarray], n_threads: int, report: Report | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Sum the distance to the power 0, 1 and 2 over connected pairs: strata x genes x 3, and groups x 3."""
        by_gene, by_group = np.zeros((self._strata.max() + 1, len(self._nodes), 3)), np.zeros((len(groups), 3))
        graph, members = self._adjacency, [self._nodes[group] for group in groups]
        for stratum in range(len(by_gene) if groups else 0):
            sources = self._nodes[self._strata == stratum]
            step = report and _as_step(report, stratum, len(by_gene))
            to_node, within = core.path_lengths(graph.indptr, graph.indices, sources, members, n_threads, step)
            by_gene[stratum] = to_node[self._nodes]
            by_group += within / 2
        return by_gene, by_group

    def _compare(self, groups: list[np.ndarray], by_gene: np.ndarray, by_group: np.ndarray) -> dict[str, np.ndarray]:
        from scipy.special import ndtr

        links, lengths, squares = (PairWeights.of(by_gene[..., power], self._strata) for power in range(3))
        sizes = np.array([len(group) for group in groups], dtype=int)
        counts = np.array([np.bincount(self._strata[group], minlength=len(by_gene)) for group in groups])
        counts = counts.reshape(len(groups), len(by_gene))
        pairs, (connected, length, _) = sizes * (sizes - 1) / 2, by_group.T
        with np.errstate(divide="ignore", invalid="ignore"):
            n_links = links.mean(counts)
            mean = lengths.mean(counts) / n_links
            # The second statistic sums `distance - mean` over the connected pairs.
            link_variance = links.covariance(links, links, counts)
            length_variance = (
                lengths.covariance(lengths, squares, counts)
                - 2 * mean * lengths.covariance(links, lengths, counts)
                + mean**2 * link_variance
            )
            link_excess, length_excess = n_links - connected, length - mean * connected
            # That variance is for the expected number of connected pairs, and grows with their number.
            length_sd = np.sqrt(length_variance * np.maximum(connected / n_links, 1))
            length_tail = ndtr(-np.abs(length_excess) / length_sd)
            link_tail = _count_tail(connected, n_links, link_variance, pairs)
            measures = {
                "disconnected": (1 - connected / pairs, 1 - n_links / pairs, link_excess, link_variance, link_tail),
                "distance": (length / connected, mean, length_excess, length_variance, length_tail),
            }
            columns = {"n_genes": sizes}
            for name, (observed, expected, excess, variance, tail) in measures.items():
                # Rounding leaves a trace of variance where all groups are alike, and one pair is far from normal.
                comparable = (variance > 1e-9 * pairs) & (pairs > 1) & np.isfinite(observed)
                z = np.where(comparable, excess / np.sqrt(variance), np.nan)
                p_values = np.where(comparable, np.minimum(2 * tail, 1), np.nan)
                columns |= {
                    name: observed,
                    f"{name}_expected": expected,
                    f"{name}_z": z,
                    f"{name}_p_value": p_values,
                    f"{name}_p_adjusted": benjamini_hochberg(p_values),
                }
        return columns


def _count_tail(count: np.ndarray, mean: np.ndarray, variance: np.ndarray, most: np.ndarray) -> np.ndarray:
    """Return the smaller tail of a count, taken for a multiple of a Poisson variable with its mean and variance.

    In a sparse network a connected pair is rare, and in a dense one a gene outside the main component. A normal tail
    would make one such event look impossible.
    """
    from scipy.special import gammainc, gammaincc

    count, mean = np.where(2 * mean > most, [most - count, most - mean], [count, mean])
    events, rate = count * mean / variance, mean * mean / variance
    return np.asarray(np.minimum(gammainc(events, rate), gammaincc(events + 1, rate)))


def _as_step(report: Report, step: int, n_steps: int) -> Report:
    return lambda phase, done, total: report(phase, 100 * step + 100 * done // max(total, 1), 100 * n_steps)
