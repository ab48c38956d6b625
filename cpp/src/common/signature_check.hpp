#pragma once

#include "genetile/signature.hpp"

namespace genetile {

/// Rejects a signature whose vectors differ in length, or whose genes lie outside a matrix of so many rows.
void require_fits(const Signature& signature, std::size_t n_rows);

}  // namespace genetile
