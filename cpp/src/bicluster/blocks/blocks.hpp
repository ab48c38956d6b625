#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "genetile/bicluster.hpp"

namespace genetile::search {

/// Genes that follow one profile closely in some samples, and are unrelated in the others. The vectors run along
/// `tile.genes` or `tile.samples`.
struct Block {
    Tile tile;
    /// The log of an e-value, counting only what the block adds to the tighter ones that it overlaps.
    double evidence = 0;
    /// The SD of the cells about the fitted values, outliers aside, in the input's units.
    double noise = 0;
    double outlier_share = 0;
    /// The nats that each gene gains over its background, before the price of naming it.
    std::vector<double> gene_gains;
    /// Relative to the median gene. 1, except under `Model::shift_scale`.
    std::vector<double> gene_slopes;
    /// From 0 to 1: about the share of the member's background variance that the block explains.
    std::vector<double> gene_strength;
    std::vector<double> sample_strength;
};

/// The search for coherent blocks, as docs/bicluster-method.md describes it. It holds its own copy of the matrix, and
/// expects options that have been validated.
class BlockSearch {
public:
    BlockSearch(const MatrixView& matrix, const BiclusterOptions& options, const Execution& execution);

    std::size_t n_units() const;

    /// A record for each unit in [begin, end): how promising that seed is.
    std::vector<std::uint32_t> scan(std::size_t begin, std::size_t end, const Execution& execution) const;

    /// The significant blocks, best first, from the records of all units joined in unit order.
    std::vector<Block> finish(const std::uint32_t* records, std::size_t n_words, const Execution& execution) const;

private:
    struct Plan;
    std::shared_ptr<const Plan> plan_;
};

}  // namespace genetile::search
