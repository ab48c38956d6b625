#pragma once

// Each sample's shift, which `Signatures` explains.

#include <vector>

#include "common/nonzeros.hpp"
#include "genetile/signature.hpp"

namespace genetile {

/// Evenly spread genes that are not members.
std::vector<Index> reference_candidates(const std::vector<char>& is_member);

/// Keeps as references those `candidates` that vary, unless they are too few.
void fit_references(Signatures& signatures, const std::vector<Index>& candidates, const GeneRows& rows);

/// 0 for a sample with too few of the reference genes.
std::vector<double> shifts_of(const AnyMatrixView& matrix, const Signatures& signatures, const Execution& execution);

}  // namespace genetile
