#pragma once

#include "centralize/columns.hpp"

namespace genetile::centralization {

/// Whether zeros are measurements, and values have counting noise.
inline bool models_counts(const CentralizeOptions& options) {
    return options.estimator == Estimator::mode && options.scale == Scale::counts;
}

/// Checks one sample of the source, chooses its usable values (Eq. 1), and converts them into a column.
/// `room` is for its values, and as long as the sample.
Column prepare(const SampleValues& sample, SharedFloats room, const Source& source, const CentralizeOptions& options);

/// For one that is negative or infinite.
[[noreturn]] void reject_count(double count, std::size_t gene, std::size_t sample);

}  // namespace genetile::centralization
