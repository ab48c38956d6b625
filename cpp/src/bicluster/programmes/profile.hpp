#pragma once

// A profile is a programme's level in each sample. A step is the profile of a set of samples: high in it, low
// elsewhere.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "genetile/tile.hpp"

namespace genetile::search {

/// Ascending positions.
using Members = std::vector<Index>;

/// The log likelihood ratio of a regression with this correlation. A gene that moves the other way gains nothing.
inline float gain_of(float correlation, double degrees) {
    constexpr float highest_resolved = 0.9995F;
    const float r = std::clamp(correlation, 0.0F, highest_resolved);
    return static_cast<float>(-degrees / 2) * std::log(1 - r * r);
}

/// The correlation that gains this much.
inline float correlation_for(double gain, double degrees) {
    return static_cast<float>(std::sqrt(-std::expm1(-2 * gain / degrees)));
}

double log_choose(std::size_t n, std::size_t k);

/// The high side of the cut through a centred profile's histogram that leaves the least sum of squares. Empty if
/// setting one sample apart would do better: that is a fault of the sample, and no programme.
Members high_samples(const std::vector<float>& profile);

Members complement(const Members& members, std::size_t count);

/// The length of the centred step from 0 to 1.
float step_length(std::size_t n_high, std::size_t n_samples);

/// The step, centred and of unit length.
std::vector<float> step_of(const Members& high, std::size_t n_samples);

/// Whether a programme that is high in so many samples is reported as on in them, and not as off in the others.
bool is_on(std::size_t n_high, std::size_t n_samples);

/// The high samples if the programme is on in them, and otherwise the others.
Members reported_samples(const Members& high, std::size_t n_samples);

/// The least correlation that a member has, given those of all genes.
float member_bar(const float* correlations, std::size_t count);

/// Drops the lists that repeat an earlier one.
void keep_distinct(std::vector<Members>& lists);

}  // namespace genetile::search
