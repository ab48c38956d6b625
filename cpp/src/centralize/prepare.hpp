#pragma once

#include "centralize/columns.hpp"
#include "kernels/column_values.hpp"

namespace genetile::centralization {

/// Whether zeros are measurements, and values have counting noise.
inline bool models_counts(const CentralizeOptions& options) {
    return options.estimator == Estimator::mode && options.scale == Scale::counts;
}

/// Checks one sample of the source, chooses its usable values (Eq. 1), and converts them into a column.
/// `room` is for its values, and as long as the sample.
Column prepare(const SampleValues& sample, SharedFloats room, const Source& source, const CentralizeOptions& options);

/// Rejects an infinite value or a negative count, given the range of the sample's values.
void check_values(const SampleValues& sample, kernels::Interval range, const Source& source, Scale scale);

}  // namespace genetile::centralization
