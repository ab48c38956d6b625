#include "centralize/canonical_order.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include "kernels/column_values.hpp"
#include "parallel.hpp"
#include "random.hpp"

namespace genetile::centralization {
namespace {

using GeneSums = std::vector<std::uint64_t>;

/// The bits of a float's magnitude, read as an integer, rise with its logarithm. NaN comes last.
std::uint32_t magnitude_bits(float value) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return std::isnan(value) ? ~0U : bits & 0x7FFFFFFFU;
}

/// For each gene, the sum over samples of their `multipliers` times a code of its value, which is 0 where the value is
/// not usable. Integers add up alike in any order.
GeneSums sum_over_samples(const Columns& columns, const std::vector<std::uint32_t>& multipliers,
                          bool tell_zeros_from_missing, const Execution& execution) {
    const auto add = kernels::select<kernels::ColumnKernels>().add_codes;
    const std::size_t n = columns.n_samples();
    std::vector<GeneSums> parts(worker_count(n, execution), GeneSums(columns.length()));
    parallel_for(n, execution, "ordering genes", [&](std::size_t sample, unsigned worker) {
        const Column& column = columns[sample];
        add(column.values.data(), column.sparse ? column.genes.data() : nullptr, column.values.size(),
            columns.least_usable(), tell_zeros_from_missing && column.zero == 0, multipliers[sample],
            parts[worker].data());
    });
    for (std::size_t worker = 1; worker < parts.size(); ++worker) {
        std::transform(parts[0].begin(), parts[0].end(), parts[worker].begin(), parts[0].begin(), std::plus<>());
    }
    return std::move(parts[0]);
}

/// A radix sort by `level`. Among few samples, `std::sort` would take a third of the whole estimate's time.
template <typename Item>
void sort_by_level(std::vector<Item>& items) {
    if (items.size() < 1000) {
        std::sort(items.begin(), items.end(), [](const Item& a, const Item& b) { return a.level < b.level; });
        return;
    }
    constexpr unsigned digit_bits = 11;
    constexpr std::size_t radix = std::size_t{1} << digit_bits;
    std::uint64_t any = 0;
    for (const Item& item : items) any |= item.level;
    std::vector<Item> sorted(items.size());
    for (unsigned shift = 0; shift < 64 && (any >> shift) != 0; shift += digit_bits) {
        std::array<std::uint32_t, radix> starts{};
        for (const Item& item : items) ++starts[(item.level >> shift) % radix];
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
        for (const Item& item : items) sorted[starts[(item.level >> shift) % radix]++] = item;
        items.swap(sorted);
    }
}

}  // namespace

CanonicalOrder::CanonicalOrder(const Columns& columns, const Execution& execution)
    : columns_(columns), execution_(execution) {
    const GeneSums levels =
        sum_over_samples(columns, std::vector<std::uint32_t>(columns.n_samples(), 1), false, execution);
    ranked_.reserve(columns.n_genes());
    for (std::uint32_t gene = 0; gene < columns.n_genes(); ++gene) {
        if (levels[gene] > 0) ranked_.push_back({levels[gene], gene});
    }
    sort_by_level(ranked_);
}

/// A hash of each sample's values in the highest genes. It reads only their first digits, which rounding seldom moves.
std::vector<std::uint64_t> CanonicalOrder::fingerprints() const {
    constexpr std::uint32_t n_highest_levels = 64;
    constexpr unsigned ignored_bits = 19;
    std::vector<std::uint32_t> genes;
    std::vector<std::uint64_t> salts;  // by rank, which genes of one level share
    std::uint32_t rank = 0;
    for (auto gene = ranked_.rbegin(); gene != ranked_.rend(); ++gene) {
        if (gene != ranked_.rbegin() && gene->level != std::prev(gene)->level && ++rank == n_highest_levels) break;
        genes.push_back(gene->gene);
        salts.push_back(std::uint64_t{rank} << 32U);
    }
    std::vector<std::uint64_t> hashes(columns_.n_samples());
    parallel_for(hashes.size(), execution_, "ordering samples", [&](std::size_t sample, unsigned) {
        for (std::size_t k = 0; k < genes.size(); ++k) {
            hashes[sample] += Random::mix(salts[k] + (magnitude_bits(columns_[sample].at(genes[k])) >> ignored_bits));
        }
    });
    return hashes;
}

bool CanonicalOrder::precedes(const Column& a, const Column& b) const {
    if (a.n_usable != b.n_usable) return a.n_usable < b.n_usable;
    if (!a.has_values_of(b)) {
        for (auto gene = ranked_.rbegin(); gene != ranked_.rend(); ++gene) {
            const std::uint32_t first = magnitude_bits(a.at(gene->gene));
            const std::uint32_t second = magnitude_bits(b.at(gene->gene));
            if (first != second) return first < second;
        }
    }
    if (a.offset != b.offset || !a.detected) return a.offset < b.offset;
    return *a.detected < *b.detected;
}

std::vector<std::size_t> CanonicalOrder::samples() const {
    const std::vector<std::uint64_t> hashes = fingerprints();
    std::vector<std::size_t> order(hashes.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
        return hashes[a] != hashes[b] ? hashes[a] < hashes[b] : precedes(columns_[a], columns_[b]);
    });
    return order;
}

std::vector<std::uint32_t> CanonicalOrder::genes(const std::vector<std::size_t>& samples) const {
    std::vector<std::uint32_t> genes(ranked_.size());
    std::transform(ranked_.begin(), ranked_.end(), genes.begin(), [](const RankedGene& gene) { return gene.gene; });

    GeneSums hashes;
    for (std::size_t begin = 0, end = 1; begin < genes.size(); begin = end++) {
        while (end < genes.size() && ranked_[end].level == ranked_[begin].level) ++end;
        if (end - begin == 1) continue;
        if (hashes.empty()) {
            std::vector<std::uint32_t> multipliers(samples.size());
            Random random(0);
            for (const std::size_t sample : samples) multipliers[sample] = static_cast<std::uint32_t>(random.bits());
            hashes = sum_over_samples(columns_, multipliers, true, execution_);
        }
        std::sort(&genes[begin], genes.data() + end, [&](auto a, auto b) { return hashes[a] < hashes[b]; });
    }

    Random random(0);
    for (std::size_t k = 1; k < genes.size(); ++k) std::swap(genes[k], genes[random.below(k + 1)]);
    return genes;
}

}  // namespace genetile::centralization
