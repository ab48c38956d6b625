#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "centralize/columns.hpp"

namespace genetile::centralization {

/// The pairs to compare.
struct Graph {
    std::vector<PairRatio> pairs;
    std::vector<std::uint32_t> n_shared;
};

/// How many others each sample is compared with. Refuses a graph of more than `max_sample_pairs`.
std::size_t partner_count(std::size_t n_genes, std::size_t n_samples, const CentralizeOptions& options);

/// The option, or its default for these samples.
std::size_t least_shared_genes(const Columns& columns, const CentralizeOptions& options);

/// Links the samples, which are in their canonical order, as far as their shared genes allow.
/// `n_genes` is their number before any were pooled.
Graph choose_pairs(const Columns& columns, std::size_t n_genes, const CentralizeOptions& options,
                   const Execution& execution);

}  // namespace genetile::centralization
