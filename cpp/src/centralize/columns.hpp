#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "centralize/shared_floats.hpp"
#include "centralize/source.hpp"
#include "genetile/centralize.hpp"

namespace genetile::centralization {

/// One sample as the kernels take it: linear values for the mode, log2 values for the other estimators, and NaN where
/// a value is unusable. A sparse sample stays sparse, and is spread out only while it is in use.
struct Column {
    /// The log2 of what the sample was divided by, so that floats lose nothing.
    double offset = 0;
    std::size_t n_usable = 0;
    std::vector<std::uint32_t> usable;  ///< A bit per gene. Clear for a count of 0. Set by `keep_genes`.
    double total = 0;                   ///< Of the values, and NaN if one is missing. Set by `keep_genes`.
    SharedFloats values;
    bool sparse = false;
    std::vector<std::uint32_t> genes;  ///< Of a sparse sample's values.
    float zero = 0;                    ///< What stands for its other genes.
    /// If genes were pooled, a bit for each one that the sample had before.
    std::shared_ptr<const std::vector<std::uint32_t>> detected;

    /// A value for each gene, valid until `scratch` is next used.
    const float* spread(std::size_t length, std::vector<float>& scratch) const;
    [[nodiscard]] float at(std::uint32_t gene) const;
    /// Whatever their offsets.
    [[nodiscard]] bool has_values_of(const Column& other) const;
    /// The bits of the genes that count as shared.
    [[nodiscard]] const std::vector<std::uint32_t>& present() const { return detected ? *detected : usable; }
    [[nodiscard]] std::size_t n_shared_with(const Column& other) const;
};

/// Some samples. Copies and selections share their values.
class Columns {
public:
    Columns(const Source& source, const CentralizeOptions& options, const Execution& execution);
    /// Of counts, some of whose genes are pools of rare ones.
    Columns(std::vector<std::shared_ptr<const Column>> columns, std::vector<bool> is_pool);

    [[nodiscard]] std::size_t n_samples() const { return columns_.size(); }
    [[nodiscard]] std::size_t n_genes() const { return n_genes_; }
    /// The number of genes, with the padding.
    [[nodiscard]] std::size_t length() const { return padded_length(n_genes_); }
    /// Usable values lie above this.
    [[nodiscard]] float least_usable() const { return least_usable_; }
    [[nodiscard]] bool has_pools() const { return !is_pool_.empty(); }
    [[nodiscard]] bool is_pool(std::size_t gene) const { return has_pools() && is_pool_[gene]; }
    const Column& operator[](std::size_t sample) const { return *columns_[sample]; }

    [[nodiscard]] Columns select(const std::vector<std::size_t>& samples) const;
    void append(const Columns& others, std::size_t sample) { columns_.push_back(others.columns_[sample]); }
    /// Keeps the given genes, in the given order. `n_usable` still counts the others.
    void keep_genes(const std::vector<std::uint32_t>& genes, const Execution& execution);

private:
    Columns(std::size_t n_genes, float least_usable) : n_genes_(n_genes), least_usable_(least_usable) {}

    std::size_t n_genes_;
    float least_usable_;
    std::vector<std::shared_ptr<const Column>> columns_;
    std::vector<bool> is_pool_;
};

using PairVisitor = std::function<void(std::size_t pair, const float* a, const float* b, unsigned worker)>;

/// Visits each pair in parallel, with the values of its two samples.
void for_each_pair(const Columns& columns, const std::vector<PairRatio>& pairs, const Execution& execution,
                   const PairVisitor& visit);

}  // namespace genetile::centralization
