"""Refinement and evidence of a coherent block, as docs/bicluster-method.md states them, in plain NumPy.

It leaves out what only ties and size call for: censored values, and the subsets that stand in for very many genes or
samples.
"""

from dataclasses import dataclass

import numpy as np

OUTLYING_DEVIATION = 4
LEAST_NOISE = 0.02
STRAY_SHARE = 0.25
MOST_OUTLIER_SHARE = 1 / 3
MOST_SAMPLE_SHARE = 0.6
MOST_CORRELATION_OUTSIDE = 0.3


def clipped_moments(values):
    values = values[~np.isnan(values)]
    while True:
        deviations = np.abs(values - values.mean())
        spread = np.sqrt(np.pi / 2) * deviations.mean()
        if (deviations <= OUTLYING_DEVIATION * spread).all():
            return values.mean(), spread
        values = values[deviations <= OUTLYING_DEVIATION * spread]


def upper_median(values):
    return np.sort(values)[len(values) // 2]


def binary_entropy(share):
    return -share * np.log(share) - (1 - share) * np.log1p(-share)


def naming_price(n_members, n_lines):
    return np.log(n_lines) / 2 + n_lines * binary_entropy(n_members / n_lines)


class Background:
    """The values in units of the median gene's spread, with the mean and SD of each cell."""

    def __init__(self, matrix, model):
        levels, spreads = np.transpose([clipped_moments(gene) for gene in matrix])
        self.unit = upper_median(spreads)
        origins = np.full_like(levels, upper_median(levels)) if model == "constant" else levels
        self.values = (matrix - origins[:, None]) / self.unit
        self.gene_levels = ((levels - origins) / self.unit)[:, None]
        self.mean = self.gene_levels + [clipped_moments(sample)[0] for sample in (self.values - self.gene_levels).T]
        self.sd = (spreads / self.unit)[:, None]
        self.sd = self.sd * [clipped_moments(sample)[1] for sample in ((self.values - self.mean) / self.sd).T]
        self.z = (self.values - self.mean) / self.sd


def robust_line(values, design, noise):
    """The coefficients of a regression, by iteratively reweighted least squares with Geman and McClure's weights."""
    known = ~np.isnan(values)
    values, design, weights = values[known], design[known], np.ones(known.sum())
    for _ in range(1 + max(0, int(np.log2(1 / noise)))):
        root = np.sqrt(weights)
        coefficients = np.linalg.lstsq(design * root[:, None], values * root, rcond=None)[0]
        squares = (values - design @ coefficients) ** 2
        scale = max(np.average(squares, weights=weights), (OUTLYING_DEVIATION * noise / 2) ** 2)
        weights = (scale / (scale + squares)) ** 2
    return coefficients


@dataclass
class Fit:
    """`slopes` and `offsets` run along all genes, and `profile` along all samples."""

    background: Background
    model: str
    genes: np.ndarray
    samples: np.ndarray
    slopes: np.ndarray
    offsets: np.ndarray
    profile: np.ndarray
    noise: float = 0.5
    outlier_share: float = STRAY_SHARE

    @property
    def cells(self):
        return np.ix_(self.genes, self.samples)

    @property
    def fitted(self):
        return np.outer(self.slopes, self.profile) + self.offsets[:, None]

    def gains(self):
        """Each cell's log likelihood ratio against the normal background. An outlier's is log(outlier share)."""
        ground = self.background
        inside = np.log((1 - self.outlier_share) / self.noise) - ((ground.values - self.fitted) / self.noise) ** 2 / 2
        outside = -np.log(ground.sd) - np.minimum(ground.z**2, OUTLYING_DEVIATION**2) / 2
        return np.maximum(inside - outside, np.log(self.outlier_share))

    def parameter_price(self, squares):
        return (1 + np.log1p(squares / self.noise**2)) / 2

    def gene_price(self):
        offset, slope = map(self.parameter_price, (len(self.samples), (self.profile[self.samples] ** 2).sum()))
        return {"constant": 0, "additive": offset, "shift_scale": offset + slope}[self.model]

    def sample_price(self):
        return self.parameter_price((self.slopes[self.genes] ** 2).sum())

    def price(self):
        sizes = np.array([len(self.genes), len(self.samples)])
        naming = naming_price(sizes, np.array(self.background.values.shape))
        return naming.sum() + sizes @ [self.gene_price(), self.sample_price()] + np.log(sizes.prod())

    def paying(self, gains, price, n_members):
        """The rows of `gains` that exceed their price, and have not many more outliers than the block."""
        entry = max(0, np.log((len(gains) - n_members + 1) / (n_members + 1)))
        n_outliers, n_known = (gains == np.log(self.outlier_share)).sum(axis=1), (~np.isnan(gains)).sum(axis=1)
        is_regular = n_outliers - 1 <= (self.outlier_share + STRAY_SHARE) * n_known
        return np.flatnonzero((np.nansum(gains, axis=1) > price + entry) & is_regular)

    def estimate_noise(self):
        gains = self.gains()[self.cells]
        is_inlier, n_known = gains > np.log(self.outlier_share), (~np.isnan(gains)).sum()
        per_gene = ["constant", "additive", "shift_scale"].index(self.model)
        freedom = is_inlier.sum() - len(self.samples) - per_gene * (len(self.genes) - 1)
        residuals = (self.background.values - self.fitted)[self.cells][is_inlier]
        self.noise = max(np.sqrt((residuals**2).sum() / freedom), LEAST_NOISE)
        self.outlier_share = (n_known - is_inlier.sum() + 1) / (n_known + 2)

    def choose_samples(self):
        rests = (self.background.values - self.offsets[:, None])[self.genes]
        self.profile = np.array([robust_line(rest, self.slopes[self.genes, None], self.noise)[0] for rest in rests.T])
        self.samples = self.paying(self.gains()[self.genes].T, self.sample_price(), len(self.samples))
        self.estimate_noise()

    def choose_genes(self):
        rows, ones = self.background.values[:, self.samples], np.ones((len(self.samples), 1))
        if self.model == "additive":
            rests = rows - self.profile[self.samples]
            self.offsets = np.array([robust_line(rest, ones, self.noise)[0] for rest in rests])
        elif self.model == "shift_scale":
            scale = np.sqrt(np.mean(self.slopes[self.genes] ** 2))
            self.profile = (self.profile - self.profile[self.samples].mean()) * scale
            design = np.c_[self.profile[self.samples], ones]
            self.slopes, self.offsets = np.transpose([robust_line(row, design, self.noise) for row in rows])
        self.genes = self.paying(self.gains()[:, self.samples], self.gene_price(), len(self.genes))
        self.estimate_noise()

    def correlation_outside(self):
        rows = np.delete(np.nan_to_num((self.background.values - self.background.mean)[self.genes]), self.samples, 1)
        correlations = np.corrcoef(rows * np.sign(self.slopes[self.genes, None]))
        return correlations[np.triu_indices(len(rows), 1)].mean()

    def noise_outside(self):
        """The noise that the median distance between nearest neighbours among the other samples implies."""
        ground = self.background
        rows = np.nan_to_num((ground.values - ground.gene_levels)[self.genes])
        columns = np.delete(rows - rows.mean(axis=0), self.samples, 1).T
        squares = ((columns[:, None] - columns) ** 2).sum(axis=2)
        np.fill_diagonal(squares, np.inf)
        return np.sqrt(upper_median(squares.min(axis=1)) / (2 * (len(self.genes) - 1)))

    def evidence_over_ties(self):
        values = self.background.values[self.genes]
        gaps = abs(np.diff((values - self.offsets[self.genes, None]) / self.slopes[self.genes, None], axis=0))
        outside, anywhere = (
            ((some < LEAST_NOISE).sum() + 1) / (np.isfinite(some).sum() + 1)
            for some in (np.delete(gaps, self.samples, 1), gaps)
        )
        n_known = np.isfinite(values[:, self.samples]).sum()
        n_matches = (1 - self.outlier_share) * n_known - len(self.samples)
        naming = naming_price(len(self.genes), len(self.slopes)) + naming_price(len(self.samples), len(self.profile))
        return -n_matches * np.log(min(2 * outside, anywhere)) - n_known * binary_entropy(self.outlier_share) - naming

    def objections(self):
        """The reasons for which the fit is no block, whatever its evidence."""
        holds = {
            "outliers": self.outlier_share > MOST_OUTLIER_SHARE,
            "most samples": len(self.samples) > MOST_SAMPLE_SHARE * len(self.profile),
            "correlated outside": self.correlation_outside() > MOST_CORRELATION_OUTSIDE,
            "as tight outside": self.noise >= self.noise_outside(),
            "tied by chance": self.evidence_over_ties() <= -np.log(0.05),
        }
        return [reason for reason, is_so in holds.items() if is_so]

    def gain_over_programme(self):
        rows = np.nan_to_num((self.background.values - self.background.mean)[self.genes])
        rows -= rows.mean(axis=1, keepdims=True)
        slopes = rows @ (self.slopes[self.genes] @ rows)
        n_outside = rows.size - len(self.genes) * len(self.samples)
        total = n_outside * np.log1p(-max(0, self.correlation_outside())) / 2
        for row, slope in zip(rows, slopes, strict=True):
            others = slopes @ rows - slope * row
            residuals = row - others * (row @ others) / (others @ others)
            variance = max(residuals @ residuals / (len(row) - 2), LEAST_NOISE**2)
            total += len(self.samples) * np.log(variance) / 2
        entropy = (1 - self.outlier_share) * np.log(self.noise) + binary_entropy(self.outlier_share)
        return total - len(self.genes) * len(self.samples) * entropy

    def gain_of_correlated_samples(self):
        z = np.nan_to_num(self.background.z[:, self.samples]).clip(-OUTLYING_DEVIATION, OUTLYING_DEVIATION)
        n_genes, size = z.shape
        prior_count = size**2 / n_genes
        covariance = (z.T @ z + prior_count * np.eye(size)) / (n_genes + prior_count)
        own = z[self.genes]
        distances = (own.T * np.linalg.solve(covariance, own.T)).sum()
        return ((own**2).sum() - distances - len(own) * np.linalg.slogdet(covariance)[1]) / 2

    def gain_over_permutation(self):
        ground, fitted, total = self.background, self.fitted, 0.0
        for i in self.genes:
            for j in self.samples[~np.isnan(ground.values[i, self.samples])]:
                moved = ground.mean[i, j] + ground.sd[i, j] * ground.z[i]
                densities = np.exp(-(((np.array([ground.values[i], moved]) - fitted[i, j]) / self.noise) ** 2) / 2)
                ratio = densities[0, j] / max(np.nanmean(densities, axis=1).max(), np.finfo(float).tiny)
                total += np.log(self.outlier_share + (1 - self.outlier_share) * ratio)
        return total

    def evidence(self):
        normal = np.nansum(self.gains()[self.cells])
        correlated = normal - self.gain_of_correlated_samples()
        programme = self.gain_over_programme() + naming_price(len(self.genes), len(self.slopes))
        return min(normal, correlated, programme, self.gain_over_permutation()) - self.price()


def refined(matrix, genes, samples, model="additive", n_rounds=5):
    """The fit that grows from some of a block's genes and samples."""
    background = Background(matrix, model)
    n_genes, n_samples = matrix.shape
    fit = Fit(background, model, genes, samples, np.ones(n_genes), np.zeros(n_genes), np.zeros(n_samples))
    core = background.values[fit.cells]
    if model != "constant":
        fit.offsets[genes] = np.nanmean(core, axis=1)
    if model == "shift_scale":
        fit.slopes[genes] = np.linalg.svd(np.nan_to_num(core - fit.offsets[genes, None]))[0][:, 0] * np.sqrt(len(genes))
    for _ in range(n_rounds):
        fit.choose_samples()
        fit.choose_genes()
    return fit
