#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "bicluster/centred.hpp"
#include "bicluster/programmes/profile.hpp"
#include "common/table.hpp"

namespace genetile::search {

/// The matrix `z` of standardized genes, with the most variable for their level first. The product of a row with a
/// centred profile of unit length is their moderated correlation. Missing values are 0.
class Standardized {
public:
    Standardized() = default;
    Standardized(const Standardized&) = delete;
    Standardized& operator=(const Standardized&) = delete;
    virtual ~Standardized() = default;

    /// Where each row is in the `Centred`.
    std::vector<Index> sources;
    /// The root of each row's moderated sum of squares, which the row has been divided by.
    std::vector<float> scales;
    /// What that leaves of its length, which is under 1.
    std::vector<float> lengths;
    std::size_t n_samples = 0;

    std::size_t n_genes() const { return sources.size(); }

    /// The sum of these rows, each times its weight. Without weights, the plain sum.
    virtual std::vector<float> sum(const Members& genes, const std::vector<float>& weights) const = 0;
    /// The product of each of these rows with the profile.
    virtual std::vector<float> products(const Members& genes, const std::vector<float>& profile) const = 0;
    /// The first `n_rows` of `z` times `right`.
    virtual Table times(std::size_t n_rows, const Table& right, const Execution& execution) const = 0;
    /// The transpose of as many first rows as `right` has, times `right`.
    virtual Table transpose_times(const Table& right, const Execution& execution) const = 0;

    /// The plain sum, at unit length.
    std::vector<float> profile_of(const Members& genes) const {
        std::vector<float> profile = sum(genes, {});
        normalize(profile.data(), n_samples);
        return profile;
    }
};

/// Each takes out the effects of the samples, and divides each gene by its moderated standard deviation. The `wanted`
/// rows, which ascend, come before all others. The sparse result refers to `centred`.
std::unique_ptr<Standardized> standardize_dense(const Centred& centred, const Members& wanted,
                                                const Execution& execution);
std::unique_ptr<Standardized> standardize_sparse(const Centred& centred, const Members& wanted,
                                                 const Execution& execution);

}  // namespace genetile::search
