#include "genetile/msb.hpp"

#include <cmath>
#include <stdexcept>
#include <string>

#include "msbe/peel.hpp"
#include "msbe/progress_monitor.hpp"
#include "require.hpp"

namespace genetile {
namespace {

/// Sums of up to 2^64 such cells are finite.
constexpr double largest_similarity = 1e280;

}  // namespace

std::optional<SimilarTile> msb(const MatrixView& similarities, const MsbOptions& options, const Execution& execution) {
    require_not_empty(similarities);
    const std::size_t n_lines = similarities.n_genes + similarities.n_samples;
    require(n_lines <= UINT32_MAX, "the matrix has over 2^32 - 1 genes and samples");
    require_option(options.gamma >= 0 && std::isfinite(options.gamma), "gamma", "must be finite and not negative");

    const auto cell = [&](Index gene, Index sample) {
        const double value = similarities(gene, sample);
        if (!(value >= 0 && value <= largest_similarity)) {
            throw std::invalid_argument("the similarity of gene " + std::to_string(gene) + " in sample " +
                                        std::to_string(sample) + " is not a number from 0 to 1e280");
        }
        return value;
    };
    Peeled best;
    ProgressMonitor monitor;
    monitor.run(execution, "peeling", similarities.n_genes + n_lines, [&] {
        best = peel(similarities.n_genes, similarities.n_samples, cell, options.gamma, [&] { monitor.advance(1); });
    });
    if (!best.tile) return std::nullopt;
    return measure(std::move(*best.tile), similarities);
}

}  // namespace genetile
