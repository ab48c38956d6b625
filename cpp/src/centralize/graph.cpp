#include "centralize/graph.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "centralize/laplacian.hpp"
#include "centralize/prepare.hpp"
#include "common/order.hpp"
#include "parallel.hpp"
#include "random.hpp"
#include "require.hpp"

namespace genetile::centralization {
namespace {

PairRatio pair_of(std::size_t a, std::size_t b) {
    return {static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(b)};
}

std::vector<PairRatio> all_pairs(std::size_t n) {
    // In bands, so that a few samples stay in the cache while the others pass by.
    constexpr std::size_t band = 4;
    std::vector<PairRatio> pairs;
    pairs.reserve(n * (n - 1) / 2);
    for (std::size_t first = 0; first < n; first += band) {
        for (std::size_t a = first + 1; a < n; ++a) {
            for (std::size_t b = first; b < std::min(a, first + band); ++b) pairs.push_back(pair_of(a, b));
        }
    }
    return pairs;
}

/// Puts the samples on a circle, and pairs each with its neighbour and with those a few arbitrary distances further on.
/// Such a graph is connected, regular, and has short paths between all samples.
std::vector<PairRatio> circle_of_pairs(std::size_t n, std::size_t n_partners) {
    std::set<std::size_t> distances{1};
    for (Random random(n); distances.size() < n_partners / 2;) distances.insert(1 + random.below((n - 1) / 2));
    std::vector<PairRatio> pairs;
    pairs.reserve(n * distances.size());
    for (std::size_t a = 0; a < n; ++a) {
        for (const std::size_t distance : distances) pairs.push_back(pair_of(a, (a + distance) % n));
    }
    return pairs;
}

/// Pairs the samples outside the largest group with those that have the most genes, which are the likeliest bridges.
std::vector<PairRatio> bridges(const Columns& columns, const UnlinkedSamples::Groups& groups) {
    const std::size_t n = columns.n_samples();
    std::vector<std::size_t> group_of(n);
    for (std::size_t group = 0; group < groups.size(); ++group) {
        for (const std::size_t sample : groups[group]) group_of[sample] = group;
    }
    std::vector<std::size_t> hubs(n);
    std::iota(hubs.begin(), hubs.end(), 0);
    std::sort(hubs.begin(), hubs.end(),
              [&](auto a, auto b) { return std::pair(columns[b].n_usable, a) < std::pair(columns[a].n_usable, b); });
    hubs.resize(std::min(n, std::max<std::size_t>(4, 100'000 / (n - groups[0].size()))));

    std::vector<PairRatio> pairs;
    std::vector<bool> was_hub(n);
    for (const std::size_t hub : hubs) {
        for (std::size_t sample = 0; sample < n; ++sample) {
            const bool apart = group_of[sample] != group_of[hub] && columns[sample].n_usable > 0;
            if (apart && !was_hub[sample]) pairs.push_back(pair_of(hub, sample));
        }
        was_hub[hub] = true;
    }
    return pairs;
}

/// What a sparse graph adds to the error shrinks with genes x partners. Small matrices can afford more in any case.
std::size_t partners_for_mode(std::size_t n_genes, std::size_t n_samples) {
    const std::size_t least = n_genes * n_samples <= 1'000'000 ? 12 : 6;
    const std::size_t most = n_samples <= 2000 ? 24 : 8;
    return std::max(least, std::min(most, 60'000 / std::max<std::size_t>(n_genes, 1)));
}

/// Adds those of the candidates that share at least `least` genes.
void add_sharing(Graph& graph, const Columns& columns, const std::vector<PairRatio>& candidates, std::size_t least,
                 const Execution& execution) {
    constexpr std::size_t block = 1024;
    std::vector<std::uint32_t> counts(candidates.size());
    parallel_for((counts.size() + block - 1) / block, execution, "choosing pairs", [&](std::size_t task, unsigned) {
        for (std::size_t k = task * block; k < std::min(counts.size(), (task + 1) * block); ++k) {
            if (k + 3 < counts.size()) {  // the samples lie all over the memory, and each is three pointers away
                __builtin_prefetch(&columns[candidates[k + 3].b].detected);
                __builtin_prefetch(&columns[candidates[k + 2].b].present());
                const std::vector<std::uint32_t>& bits = columns[candidates[k + 1].b].present();
                for (std::size_t word = 0; word < bits.size(); word += 16) __builtin_prefetch(&bits[word]);
            }
            counts[k] = static_cast<std::uint32_t>(columns[candidates[k].a].n_shared_with(columns[candidates[k].b]));
        }
    });
    for (std::size_t k = 0; k < candidates.size(); ++k) {
        if (counts[k] < least) continue;
        graph.pairs.push_back(candidates[k]);
        graph.n_shared.push_back(counts[k]);
    }
}

}  // namespace

std::size_t partner_count(std::size_t n_genes, std::size_t n_samples, const CentralizeOptions& options) {
    const std::size_t all = n_samples - 1;
    const std::size_t literal = n_samples <= 1000 ? all : 64;
    const std::size_t count =
        std::min(all, options.partners.value_or(
                          options.estimator == Estimator::mode ? partners_for_mode(n_genes, n_samples) : literal));
    require(n_samples * count / 2 <= max_sample_pairs,
            "centralization takes at most 5,000,000 pairs of samples; ask for fewer partners");
    return count;
}

std::size_t least_shared_genes(const Columns& columns, const CentralizeOptions& options) {
    if (options.min_shared_genes) return *options.min_shared_genes;
    if (models_counts(options)) return 1;
    std::vector<std::size_t> counts(columns.n_samples());
    for (std::size_t sample = 0; sample < counts.size(); ++sample) counts[sample] = columns[sample].n_usable;
    return std::clamp<std::size_t>(quantile(std::move(counts), 0.5) / 2, 1, 10);
}

Graph choose_pairs(const Columns& columns, std::size_t n_genes, const CentralizeOptions& options,
                   const Execution& execution) {
    const std::size_t n = columns.n_samples();
    const std::size_t n_partners = partner_count(n_genes, n, options);
    const std::size_t least = least_shared_genes(columns, options);
    const bool complete = n_partners == n - 1;
    Graph graph;
    add_sharing(graph, columns, complete ? all_pairs(n) : circle_of_pairs(n, n_partners), least, execution);
    const UnlinkedSamples::Groups groups = linked_groups(n, graph.pairs);
    if (!complete && groups.size() > 1) add_sharing(graph, columns, bridges(columns, groups), least, execution);
    return graph;
}

}  // namespace genetile::centralization
