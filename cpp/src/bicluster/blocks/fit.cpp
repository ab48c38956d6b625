#include "bicluster/blocks/fit.hpp"

#include <algorithm>
#include <cmath>

#include "common/order.hpp"
#include "common/overlap.hpp"
#include "kernels/equal_ratios.hpp"

namespace genetile::search::blocks {
namespace {

using kernels::Freedom;

/// What one more member adds to `naming_price`.
double entry_price(std::size_t n_members, std::size_t n_lines) {
    return std::max(0.0, std::log(static_cast<double>(n_lines - n_members + 1) / static_cast<double>(n_members + 1)));
}

/// Occam's factor for a coefficient with a standard normal prior, whose regressor has this sum of squares.
double parameter_price(double squares, double noise) { return (1 + std::log1p(squares / (noise * noise))) / 2; }

double sum_of_squares(const std::vector<Term>& terms, float Term::* part) {
    double squares = 0;
    for (const Term& term : terms) squares += term.*part * term.*part;
    return squares;
}

double sample_price(const Fit& fit) { return parameter_price(sum_of_squares(fit.genes, &Term::slope), fit.noise); }

kernels::Member member_of(const Axis& axis, Index line, float shift, float weight) {
    const auto& [level, inverse_spread, log_spread] = axis.effects;
    return {axis.line(line), {level[line], inverse_spread[line], log_spread[line]}, shift, weight};
}

}  // namespace

double binary_entropy(double share) {
    return share > 0 && share < 1 ? -share * std::log(share) - (1 - share) * std::log1p(-share) : 0;
}

double naming_price(std::size_t n_members, std::size_t n_lines) {
    const auto count = static_cast<double>(n_lines);
    return std::log(count) / 2 + count * binary_entropy(static_cast<double>(n_members) / count);
}

double Fit::entropy() const { return (1 - outlier_share) * std::log(noise) + binary_entropy(outlier_share); }

Outline Fit::outline() const {
    const auto positions = [](const std::vector<Term>& terms) {
        std::vector<Index> members(terms.size());
        std::transform(terms.begin(), terms.end(), members.begin(), [](const Term& term) { return term.position; });
        return members;
    };
    return {{positions(genes), positions(samples)}, entropy(), outlier_share};
}

bool Outline::is_as_tight_as(const Outline& other) const { return entropy < other.entropy - std::log(1 - stray_share); }

bool Outline::covers(const Outline& other) const {
    const auto share = [](const std::vector<Index>& own, const std::vector<Index>& theirs) {
        return static_cast<float>(count_shared(own, theirs)) / static_cast<float>(theirs.size());
    };
    const float of_genes = share(tile.genes, other.tile.genes);
    return of_genes > 1 - stray_share && is_as_tight_as(other) &&
           of_genes * share(tile.samples, other.tile.samples) > 1 - stray_share;
}

Refiner::Refiner(const Background& background, Model model) : background_(background), model_(model) {
    const AlignedVector<float> room(std::max(background.genes.stride, background.samples.stride));
    results_ = {room, room, room, room, room, room};
}

double Refiner::gene_price(const Fit& fit) const {
    const double offset = parameter_price(static_cast<double>(fit.samples.size()), fit.noise);
    if (model_ != Model::shift_scale) return model_ == Model::additive ? offset : 0;
    return offset + parameter_price(sum_of_squares(fit.samples, &Term::offset), fit.noise);
}

double Refiner::price(const Fit& fit) const {
    return naming_price(fit.genes.size(), background_.genes.size) +
           static_cast<double>(fit.genes.size()) * gene_price(fit) +
           naming_price(fit.samples.size(), background_.samples.size) +
           static_cast<double>(fit.samples.size()) * sample_price(fit) +
           std::log(fit.n_cells());  // for the noise and the outlier share
}

/// The job of fitting every line to `members_`.
kernels::LineFit Refiner::job_for(const Fit& fit, const Axis& lines, Freedom freedom) {
    auto& [slope, intercept, gain, n_inliers, n_outliers, squares] = results_;
    // Each reweighting about halves the scale, which has to come down from that of the background to the noise.
    const auto n_reweightings = static_cast<unsigned>(std::max(0.0F, std::log2(1 / fit.noise)));
    float mean_offset = 0;
    for (const Term& gene : fit.genes) mean_offset += gene.offset / static_cast<float>(fit.genes.size());
    return {members_.data(),
            members_.size(),
            {lines.effects.level.data(), lines.effects.inverse_spread.data(), lines.effects.log_spread.data()},
            lines.size,
            freedom,
            n_reweightings,
            fit.noise * fit.noise,
            outlying_deviation * outlying_deviation,
            std::log((1 - fit.outlier_share) / fit.noise),
            std::log(fit.outlier_share),
            mean_offset,
            {slope.data(), intercept.data(), gain.data(), n_inliers.data(), n_outliers.data(), squares.data()}};
}

Term Refiner::term_at(Index line, Freedom freedom) const {
    const float slope = results_.slope[line];
    return {line, freedom == Freedom::slope ? slope : results_.intercept[line], freedom == Freedom::both ? slope : 1,
            results_.gain[line]};
}

/// Keeps the lines that gain over `bar`, or else the best `least`, and estimates the noise from them.
std::vector<Term> Refiner::choose(Fit& fit, const kernels::LineFit& job, double bar, std::size_t least) {
    kernels_.fit(job);
    const auto& [slope, intercept, gain, n_inliers, n_outliers, squares] = results_;
    std::vector<Index> chosen = reaching(gain.data(), job.n_lines, static_cast<float>(bar));
    const auto is_irregular = [&](Index line) {
        const float n_strays = results_.n_outliers[line];
        return n_strays - 1 > (fit.outlier_share + stray_share) * (results_.n_inliers[line] + n_strays);
    };
    chosen.erase(std::remove_if(chosen.begin(), chosen.end(), is_irregular), chosen.end());
    if (chosen.size() < least) {
        chosen = highest(gain.data(), job.n_lines, least);
        std::sort(chosen.begin(), chosen.end());
    }

    std::vector<Term> terms;
    terms.reserve(chosen.size());
    double inliers = 0;
    double outliers = 0;
    double residual_squares = 0;
    for (const Index line : chosen) {
        terms.push_back(term_at(line, job.freedom));
        inliers += n_inliers[line];
        outliers += n_outliers[line];
        residual_squares += squares[line];
    }
    const bool are_genes = job.lines.level == background_.genes.effects.level.data();
    const auto n_genes = static_cast<double>(are_genes ? terms.size() : members_.size());
    const auto n_samples = static_cast<double>(are_genes ? members_.size() : terms.size());
    const int per_gene = model_ == Model::shift_scale ? 2 : static_cast<int>(model_ == Model::additive);
    const double degrees_of_freedom = inliers - n_samples - per_gene * (n_genes - 1);
    if (degrees_of_freedom > 0) {
        fit.residual_sd = static_cast<float>(std::sqrt(residual_squares / degrees_of_freedom));
        fit.noise = std::max(fit.residual_sd, least_noise);
        fit.outlier_share = static_cast<float>((outliers + 1) / (inliers + outliers + 2));
    }
    return terms;
}

kernels::LineFit Refiner::job_for_genes(Fit& fit) {
    const bool scaled = model_ == Model::shift_scale;
    if (scaled) {  // The profile is centred, and scaled so that the slopes are about 1.
        float mean = 0;
        for (const Term& sample : fit.samples) mean += sample.offset / static_cast<float>(fit.samples.size());
        const auto scale = static_cast<float>(
            std::sqrt(sum_of_squares(fit.genes, &Term::slope) / static_cast<double>(fit.genes.size())));
        for (Term& gene : fit.genes) gene.offset += gene.slope * mean;
        for (Term& sample : fit.samples) sample.offset = (sample.offset - mean) * scale;
    }
    members_.clear();
    for (const Term& sample : fit.samples) {
        members_.push_back(member_of(background_.samples, sample.position, scaled ? 0 : sample.offset, sample.offset));
    }
    const Freedom unscaled = model_ == Model::additive ? Freedom::intercept : Freedom::none;
    return job_for(fit, background_.genes, scaled ? Freedom::both : unscaled);
}

void Refiner::screen_genes(Fit& fit, std::size_t count) {
    const kernels::LineFit job = job_for_genes(fit);
    kernels_.screen(job);
    std::vector<Index> best = highest(job.results.gain, job.n_lines, count);
    std::sort(best.begin(), best.end());
    fit.genes.clear();
    fit.genes.reserve(count);
    for (const Index gene : best) fit.genes.push_back(term_at(gene, job.freedom));
}

std::vector<Index> Refiner::genes_alike_in(const std::vector<Term>& samples) {
    static const auto kernel = kernels::select<kernels::EqualRatioKernels>();
    const std::size_t n_genes = background_.genes.size;
    const std::size_t n_bins =
        std::min(kernels::most_bins, (n_genes * bins_per_gene / kernels::bin_block + 1) * kernels::bin_block);
    bins_.resize(background_.samples.stride);
    bin_counts_.resize(n_bins + 1);
    const auto line = [&](std::size_t k) {
        return k < samples.size() ? background_.samples.line(samples[k].position) : nullptr;
    };
    std::vector<Index> genes(core_side);
    genes.resize(kernel.fullest_bin(
        {line(0), line(1), line(2), n_genes, bins_.data(), bin_counts_.data(), n_bins, genes.data(), genes.size()}));
    return genes;
}

void Refiner::choose_genes(Fit& fit) {
    const kernels::LineFit job = job_for_genes(fit);
    fit.genes = choose(fit, job, gene_price(fit) + entry_price(fit.genes.size(), background_.genes.size), 0);
    fit.evidence = fit.is_viable() ? -price(fit) : Fit{}.evidence;
    for (const Term& gene : fit.genes) fit.evidence += gene.gain;
}

kernels::LineFit Refiner::job_for_samples(const Fit& fit) {
    members_.clear();
    for (const Term& gene : fit.genes)
        members_.push_back(member_of(background_.genes, gene.position, gene.offset, gene.slope));
    return job_for(fit, background_.samples, model_ == Model::shift_scale ? Freedom::slope : Freedom::intercept);
}

float Refiner::gain_of_best_samples(const Fit& fit, std::size_t count) {
    const kernels::LineFit job = job_for_samples(fit);
    kernels_.fit(job);
    float gain = 0;
    for (const Index sample : highest(job.results.gain, job.n_lines, count)) gain += job.results.gain[sample];
    return gain;
}

void Refiner::choose_samples(Fit& fit, std::size_t least) {
    const double bar = sample_price(fit) + entry_price(fit.samples.size(), background_.samples.size);
    fit.samples = choose(fit, job_for_samples(fit), bar, least);
    fit.evidence = fit.is_viable() ? -price(fit) : Fit{}.evidence;
    for (const Term& sample : fit.samples) fit.evidence += sample.gain;
}

}  // namespace genetile::search::blocks
