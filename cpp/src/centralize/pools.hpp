#pragma once

// In single cells most genes are rare. One by one they take nearly all of the time, yet a pair sees only ones and zeros
// of them, in which regulation does not show. Their sums are counts too, and tell the broad fit nearly as much.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "centralize/columns.hpp"
#include "centralize/source.hpp"

namespace genetile::centralization {

/// Gives each common gene a row of its own, and adds the rare ones up in further rows, by their level.
class GenePools {
public:
    /// Nothing unless the source holds many samples of shallow counts, none of them missing or invalid.
    static std::optional<GenePools> find(const Source& source, const CentralizeOptions& options,
                                         const Execution& execution);

    /// The number of the source's genes that have a count.
    [[nodiscard]] std::size_t n_detected() const { return n_detected_; }

    /// The source may hold other samples than the pools were found in. Genes that those never had are left out, and
    /// a sample with a missing count gets no usable gene.
    [[nodiscard]] Columns columns(const Source& source, const CentralizeOptions& options,
                                  const Execution& execution) const;

    /// From a value per row to one per gene of the source. A gene without a count gets 0.
    [[nodiscard]] std::vector<double> by_gene(const std::vector<double>& by_row) const;

private:
    struct Place {
        std::uint32_t row = 0;
        std::uint32_t rank = 0;  ///< From 1 for the highest total. 0 for a gene without a count.
    };

    GenePools(const std::vector<double>& totals, std::size_t n_samples);

    std::vector<Place> places_;
    std::vector<bool> is_pool_;  ///< Per row.
    std::size_t n_detected_ = 0;
};

}  // namespace genetile::centralization
