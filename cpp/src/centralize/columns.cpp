#include "centralize/columns.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "centralize/estimate.hpp"
#include "centralize/prepare.hpp"
#include "kernels/column_values.hpp"
#include "parallel.hpp"

namespace genetile::centralization {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

Column without_values(const Column& whole, std::size_t length) {
    Column column;
    column.offset = whole.offset;
    column.n_usable = whole.n_usable;
    column.zero = whole.zero;
    column.detected = whole.detected;
    column.usable.resize(length / 32);
    return column;
}

/// `room` may be where the whole column lies.
Column keep_dense(const Column& whole, const std::vector<std::uint32_t>& genes, SharedFloats room,
                  std::vector<float>& scratch, float least_usable) {
    Column column = without_values(whole, room.size());
    column.values = std::move(room);
    const float* values = whole.values.data();
    // Jumping about is also far faster in a copy that is in the cache.
    if (column.values.data() == values || 2 * genes.size() > whole.values.size()) {
        scratch.assign(whole.values.begin(), whole.values.end());
        values = scratch.data();
    }
    float* const padding =
        std::transform(genes.begin(), genes.end(), column.values.begin(), [=](auto gene) { return values[gene]; });
    std::fill(padding, column.values.end(), not_a_number);
    kernels::select<kernels::ColumnKernels>().mark_above(column.values.data(), column.values.size(), least_usable,
                                                         column.usable.data());
    return column;
}

struct Scratch {
    std::vector<float> spread;
    std::vector<std::uint8_t> stored;  ///< All 0 between uses.
};

/// `places` has each gene's new position, or `length` if it is dropped. The values are sorted by spreading them out.
Column keep_sparse(const Column& whole, const std::vector<std::uint32_t>& places, std::size_t length, Scratch& scratch,
                   float least_usable) {
    auto& [spread, stored] = scratch;
    spread.resize(length + 1);
    stored.resize(length + 1);
    Column column = without_values(whole, length);
    for (std::size_t k = 0; k < whole.genes.size(); ++k) {
        const std::uint32_t place = places[whole.genes[k]];
        spread[place] = whole.values[k];
        stored[place] = 1;
    }
    kernels::select<kernels::ColumnKernels>().take_marks(stored.data(), length, column.usable.data());
    const std::size_t n_stored = column.n_shared_with(column);
    column.sparse = true;
    column.genes.resize(n_stored);
    column.values = SharedFloats(n_stored);
    for (std::uint32_t word = 0, k = 0; word < column.usable.size(); ++word) {
        for (std::uint32_t bits = column.usable[word]; bits != 0; bits &= bits - 1, ++k) {
            const std::uint32_t place = (word * 32) + __builtin_ctz(bits);
            column.genes[k] = place;
            column.values[k] = spread[place];
            if (!(spread[place] > least_usable)) column.usable[word] ^= 1U << (place % 32);
        }
    }
    return column;
}

double library_size(const Column& column, std::size_t n_genes) {
    kernels::FoldSums sums{};
    if (column.sparse) {
        for (std::size_t k = 0; k < column.genes.size(); ++k) sums[column.genes[k] % n_folds] += column.values[k];
        return column.genes.size() < n_genes ? total(sums) + column.zero : total(sums);
    }
    kernels::select<kernels::ColumnKernels>().sum_folds(column.values.data(), n_genes, sums);
    return total(sums);
}

/// Short columns end before the processor would have learnt to fetch ahead. GCC would drop a call that only prefetches.
[[gnu::always_inline]] inline void prefetch(const Column& column) {
    constexpr std::size_t per_line = 16;
    constexpr std::size_t most = 512;
    for (std::size_t k = 0; k < std::min(column.values.size(), most); k += per_line) {
        __builtin_prefetch(&column.values[k]);
        if (column.sparse) __builtin_prefetch(&column.genes[k]);
    }
}

}  // namespace

const float* Column::spread(std::size_t length, std::vector<float>& scratch) const {
    if (!sparse) return values.data();
    scratch.resize(length);
    if (zero == 0) {
        std::memset(scratch.data(), 0, length * sizeof(float));  // several times faster than `fill`
    } else {
        std::fill(scratch.begin(), scratch.end(), zero);
    }
    for (std::size_t k = 0; k < genes.size(); ++k) scratch[genes[k]] = values[k];
    return scratch.data();
}

float Column::at(std::uint32_t gene) const {
    if (!sparse) return values[gene];
    const auto found = std::lower_bound(genes.begin(), genes.end(), gene);
    return found != genes.end() && *found == gene ? values[static_cast<std::size_t>(found - genes.begin())] : zero;
}

bool Column::has_values_of(const Column& other) const {
    return genes == other.genes &&
           std::equal(values.begin(), values.end(), other.values.begin(), other.values.end(),
                      [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); });
}

std::size_t Column::n_shared_with(const Column& other) const {
    return kernels::select<kernels::ColumnKernels>().count_common_bits(present().data(), other.present().data(),
                                                                       present().size());
}

Columns::Columns(const Source& source, const CentralizeOptions& options, const Execution& execution)
    : n_genes_(source.n_genes()),
      least_usable_(options.estimator == Estimator::mode ? 0 : -std::numeric_limits<float>::infinity()),
      columns_(source.n_samples()) {
    // On a logarithmic scale, the zeros that a sparse matrix leaves out are values like any other.
    const bool with_zeros = is_logarithmic(options.scale);
    const bool dense = with_zeros || !source.is_sparse();
    const SharedFloats block(dense ? n_samples() * length() : 0);
    source.for_each_sample(with_zeros, execution, [&](const SampleValues& sample) {
        SharedFloats room = dense ? block.part(sample.index * length(), length()) : SharedFloats(sample.length);
        columns_[sample.index] = std::make_shared<const Column>(prepare(sample, std::move(room), source, options));
    });
}

Columns::Columns(std::vector<std::shared_ptr<const Column>> columns, std::vector<bool> is_pool)
    : n_genes_(is_pool.size()), least_usable_(0), columns_(std::move(columns)), is_pool_(std::move(is_pool)) {}

Columns Columns::select(const std::vector<std::size_t>& samples) const {
    Columns selection(n_genes_, least_usable_);
    selection.is_pool_ = is_pool_;
    for (const std::size_t sample : samples) selection.append(*this, sample);
    return selection;
}

void Columns::keep_genes(const std::vector<std::uint32_t>& genes, const Execution& execution) {
    std::vector<std::uint32_t> places(n_genes_, static_cast<std::uint32_t>(padded_length(genes.size())));
    for (std::uint32_t place = 0; place < genes.size(); ++place) places[genes[place]] = place;
    n_genes_ = genes.size();
    if (has_pools()) {
        const std::vector<bool> before = std::exchange(is_pool_, {});
        for (const std::uint32_t gene : genes) is_pool_.push_back(before[gene]);
    }
    // A dense column that no one else holds is rewritten in its place.
    const auto is_borrowed = [](const auto& column) { return !column->sparse && column.use_count() > 1; };
    const bool in_place = std::none_of(columns_.begin(), columns_.end(), is_borrowed);
    const SharedFloats block(in_place ? 0 : n_samples() * length());
    const auto room_for = [&](std::size_t sample) {
        return in_place ? columns_[sample]->values.part(0, length()) : block.part(sample * length(), length());
    };
    std::vector<Scratch> scratch(worker_count(n_samples(), execution));
    parallel_for(n_samples(), execution, "choosing genes", [&](std::size_t sample, unsigned worker) {
        const Column& whole = *columns_[sample];
        Column kept = whole.sparse ? keep_sparse(whole, places, length(), scratch[worker], least_usable_)
                                   : keep_dense(whole, genes, room_for(sample), scratch[worker].spread, least_usable_);
        kept.total = library_size(kept, n_genes_);
        columns_[sample] = std::make_shared<const Column>(std::move(kept));
    });
}

void for_each_pair(const Columns& columns, const std::vector<PairRatio>& pairs, const Execution& execution,
                   const PairVisitor& visit) {
    const std::size_t length = columns.length();
    const std::size_t block = (200'000 / length) + 1;
    parallel_for((pairs.size() + block - 1) / block, execution, "comparing samples",
                 [&](std::size_t task, unsigned worker) {
                     std::vector<float> first;
                     std::vector<float> second;
                     const float* a = nullptr;
                     const std::size_t end = std::min(pairs.size(), (task + 1) * block);
                     for (std::size_t k = task * block; k < end; ++k) {
                         if (a == nullptr || pairs[k].a != pairs[k - 1].a)
                             a = columns[pairs[k].a].spread(length, first);
                         const float* const b = columns[pairs[k].b].spread(length, second);
                         if (k + 2 < end) __builtin_prefetch(&columns[pairs[k + 2].b]);
                         if (k + 1 < end) prefetch(columns[pairs[k + 1].b]);
                         visit(k, a, b, worker);
                     }
                 });
}

}  // namespace genetile::centralization
