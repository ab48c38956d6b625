#include "centralize/pools.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <memory>
#include <utility>

#include "centralize/mode_constants.hpp"
#include "centralize/prepare.hpp"
#include "parallel.hpp"

namespace genetile::centralization {
namespace {

using namespace tuning;

/// To a multiple of `step`, a power of two, so that sums of estimated counts are exact, and thus the same in any order.
double rounded(double count, double step) {
    const double rounder = step * 0x1p52;
    return (count + rounder) - rounder;
}

/// A step that is fine beside a sample's counts, whatever their unit.
double step_below(double greatest_count) { return std::exp2(std::min(std::logb(greatest_count), 900.0) - 27); }

/// Calls `visit(gene, count)` for the counts other than 0.
template <typename Visit>
void for_each_count(const SampleValues& sample, std::size_t n_genes, const Visit& visit) {
    const double* const values = sample.values;
    if (sample.genes != nullptr) {
        const std::uint32_t* const genes = sample.genes->data();
        for (std::size_t k = 0, n = sample.genes->size(); k < n; ++k) visit(genes[k], values[k]);
        return;
    }
    for (std::size_t gene = 0; gene < n_genes; ++gene) {
        if (values[gene] != 0) visit(gene, values[gene]);
    }
}

/// Not finite for a gene with a count that is missing, negative or infinite.
std::vector<double> gene_totals(const Source& source, const Execution& execution) {
    std::vector<std::vector<double>> parts(worker_count(source.n_samples(), execution),
                                           std::vector<double>(source.n_genes()));
    source.for_each_sample(false, execution, [&](const SampleValues& sample) {
        double* const totals = parts[sample.worker].data();
        for_each_count(sample, source.n_genes(), [=](std::size_t gene, double count) {
            totals[gene] += count < 0 ? std::numeric_limits<double>::infinity() : rounded(count, 0x1p-20);
        });
    });
    for (std::size_t worker = 1; worker < parts.size(); ++worker) {
        std::transform(parts[0].begin(), parts[0].end(), parts[worker].begin(), parts[0].begin(), std::plus<>());
    }
    return std::move(parts[0]);
}

}  // namespace

std::optional<GenePools> GenePools::find(const Source& source, const CentralizeOptions& options,
                                         const Execution& execution) {
    const bool all_values =
        options.control_genes.empty() && options.lower_bound <= 0 && std::isinf(options.upper_bound);
    if (!models_counts(options) || !all_values || source.n_samples() < least_pooled_samples ||
        source.is_denser_than(greatest_pooled_density)) {
        return std::nullopt;
    }
    const std::vector<double> totals = gene_totals(source, execution);
    if (!std::all_of(totals.begin(), totals.end(), [](double total) { return std::isfinite(total); })) {
        return std::nullopt;
    }
    GenePools pools(totals, source.n_samples());
    if (2 * pools.is_pool_.size() >= pools.n_detected_) return std::nullopt;
    return pools;
}

GenePools::GenePools(const std::vector<double>& totals, std::size_t n_samples) : places_(totals.size()) {
    std::vector<std::uint32_t> ranked;
    for (std::uint32_t gene = 0; gene < totals.size(); ++gene) {
        if (totals[gene] > 0) ranked.push_back(gene);
    }
    std::sort(ranked.begin(), ranked.end(),
              [&](auto a, auto b) { return std::pair(totals[b], a) < std::pair(totals[a], b); });
    n_detected_ = ranked.size();
    if (ranked.empty()) return;

    // Genes of equal total are treated alike, so that their order cannot matter.
    const auto n = static_cast<double>(n_samples);
    const double least_common = std::min(common_count * n, totals[ranked[std::min(ranked.size(), n_common_genes) - 1]]);
    double room = 0;
    for (std::uint32_t k = 0; k < ranked.size(); ++k) {
        const double total = totals[ranked[k]];
        const bool rare = total < least_common;
        if (!rare || (room <= 0 && total != totals[ranked[k - 1]])) {
            is_pool_.push_back(rare);
            room = rare ? pooled_count * n : 0;
        }
        room -= total;
        places_[ranked[k]] = {static_cast<std::uint32_t>(is_pool_.size() - 1), k + 1};
    }
}

Columns GenePools::columns(const Source& source, const CentralizeOptions& options, const Execution& execution) const {
    const auto kernel = kernels::select<kernels::ColumnKernels>();
    const std::size_t n_rows = is_pool_.size();
    const std::size_t length = padded_length(n_rows);
    const SharedFloats block(source.n_samples() * length);
    std::vector<std::shared_ptr<const Column>> columns(source.n_samples());
    source.for_each_sample(false, execution, [&](const SampleValues& sample) {
        std::vector<double> sums(length);
        std::fill(sums.data() + n_rows, sums.data() + sums.size(), std::numeric_limits<double>::quiet_NaN());
        std::vector<std::uint32_t> detected(padded_length(n_detected_ + 1) / 32);
        const kernels::Extremes found = kernel.extremes(sample.values, sample.length, {0, HUGE_VAL});
        check_values(sample, found.all, source, options.scale);
        const double step = step_below(found.all.high);
        std::size_t n_usable = 0;
        if (found.n_inside + sample.n_absent == source.n_genes()) {
            for_each_count(sample, source.n_genes(), [&](std::size_t gene, double count) {
                const Place place = places_[gene];
                if (place.rank == 0) return;
                sums[place.row] += rounded(count, step);
                detected[place.rank / 32] |= 1U << (place.rank % 32);
                ++n_usable;
            });
        }
        Column column = prepare({sample.index, sample.worker, sums.data(), sums.size()},
                                block.part(sample.index * length, length), source, options);
        column.n_usable = n_usable;
        column.detected = std::make_shared<const std::vector<std::uint32_t>>(std::move(detected));
        columns[sample.index] = std::make_shared<const Column>(std::move(column));
    });
    return {std::move(columns), is_pool_};
}

std::vector<double> GenePools::by_gene(const std::vector<double>& by_row) const {
    std::vector<double> values(places_.size());
    std::transform(places_.begin(), places_.end(), values.begin(),
                   [&](Place place) { return place.rank > 0 ? by_row[place.row] : 0; });
    return values;
}

}  // namespace genetile::centralization
