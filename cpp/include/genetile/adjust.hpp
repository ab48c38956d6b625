#pragma once

#include <vector>

#include "genetile/execution.hpp"
#include "genetile/matrix.hpp"
#include "genetile/tile.hpp"

namespace genetile {

/// What is known about the samples, and should not make a bicluster. Each inner vector runs along the samples.
struct Covariates {
    /// Such as a batch: each sample's level, numbered from 0.
    std::vector<std::vector<Index>> factors;
    /// Such as an age. They must be finite.
    std::vector<std::vector<double>> numbers;
};

/// Takes the covariates out of log values, as docs/bicluster.md describes it, and writes each gene's values
/// contiguously. Missing values stay missing, and zeros that a level has in excess become so. The same input always
/// gives the same output.
void adjust(const MatrixView& logs, const Covariates& covariates, double* out, const Execution& execution = {});

}  // namespace genetile
