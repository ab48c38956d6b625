"""How the time and memory of `gt.bicluster` grow with the genes and the samples, on one thread."""

import time

import numpy as np

import genetile as gt

from .timing import duration, in_fresh_process, peak_megabytes

TENFOLD = [((20000, 50), (200000, 50)), ((2000, 500), (20000, 500)), ((20000, 50), (20000, 500))]
TENFOLD += [((2000, 500), (2000, 5000)), ((2000, 5000), (2000, 50000))]


def cohort(n_genes, n_samples, seed=0):
    """Eight classes with markers, ten broad gradients, and a module of 20 for every 200 genes."""
    rng = np.random.default_rng(seed)
    gradients, classes = rng.standard_normal((10, n_samples)), rng.integers(8, size=n_samples)
    values = np.empty((n_genes, n_samples))
    for genes in np.split(values, n_genes // 200):
        genes[:] = rng.normal(rng.normal(8, 2, (200, 1)), 1, genes.shape) + rng.normal(0, 0.2, (200, 10)) @ gradients
        genes[:20] += rng.normal(0, 1.2, n_samples)
        genes[20:40] += 3 * (rng.random((20, 8)) < 0.2)[:, classes]
    return values


def search(shape):
    values = cohort(*shape)
    before, start = peak_megabytes(), time.perf_counter()
    gt.bicluster(values, n_threads=1)
    return time.perf_counter() - start, peak_megabytes() - before


def main() -> None:
    costs = {shape: in_fresh_process(search, shape)[0] for shape in {shape for pair in TENFOLD for shape in pair}}
    for pair in TENFOLD:
        small, large = (costs[shape] for shape in pair)
        sides = ["{} x {}: {}, {:.0f} MB".format(*shape, duration(costs[shape][0]), costs[shape][1]) for shape in pair]
        print(f"{sides[0]:<34}{sides[1]:<34}time {large[0] / small[0]:.1f}x, memory {large[1] / small[1]:.1f}x")


if __name__ == "__main__":
    main()
