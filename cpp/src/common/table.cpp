#include "common/table.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/product.hpp"
#include "parallel.hpp"

namespace genetile {
namespace {

using kernels::panel_width;

const kernels::ProductKernels& kernel() {
    static const auto table = kernels::select<kernels::ProductKernels>();
    return table;
}

}  // namespace

Table transposed(TableView table) {
    constexpr std::size_t band = 16;
    Table turned(table.n_columns(), table.n_rows());
    for (std::size_t first = 0; first < table.n_rows(); first += band) {
        const std::size_t end = std::min(first + band, table.n_rows());
        for (std::size_t column = 0; column < table.n_columns(); ++column) {
            for (std::size_t row = first; row < end; ++row) turned[column][row] = table[row][column];
        }
    }
    return turned;
}

RowProducts::RowProducts(TableView rows)
    : n_rows_(rows.n_rows()),
      n_words_((rows.n_columns() + 1) / 2),
      scales_((n_rows_ + panel_width - 1) / panel_width * panel_width),
      panels_(scales_.size() * n_words_) {
    std::vector<std::int32_t> words(n_words_);
    for (std::size_t row = 0; row < n_rows_; ++row) {
        scales_[row] = kernel().quantize(rows[row], rows.n_columns(), words.data());
        const std::size_t start = row / panel_width * n_words_ * panel_width + row % panel_width;
        for (std::size_t k = 0; k < n_words_; ++k) panels_[start + k * panel_width] = words[k];
    }
}

void RowProducts::for_each_row(TableView other, const Execution& execution, const Visitor& visit) const {
    constexpr std::size_t band = 24;
    struct Scratch {
        std::vector<std::int32_t> words;
        std::vector<float> scales;
        Table result;
    };
    const std::size_t n_tasks = (other.n_rows() + band - 1) / band;
    std::vector<Scratch> scratch(worker_count(n_tasks, execution));
    for (Scratch& one : scratch)
        one = {std::vector<std::int32_t>(band * n_words_), std::vector<float>(band), Table(band, scales_.size())};
    parallel_for(n_tasks, execution, "finding programmes", [&](std::size_t task, unsigned worker) {
        const std::size_t first = task * band;
        const std::size_t count = std::min(band, other.n_rows() - first);
        auto& [words, scales, result] = scratch[worker];
        for (std::size_t row = 0; row < count; ++row)
            scales[row] = kernel().quantize(other[first + row], other.n_columns(), &words[row * n_words_]);
        kernel().multiply({words.data(), scales.data(), panels_.data(), scales_.data(), result[0], count, n_words_,
                           scales_.size() / panel_width});
        for (std::size_t row = 0; row < count; ++row) visit(first + row, result[row]);
    });
}

Table RowProducts::with(TableView other, const Execution& execution) const {
    Table result(other.n_rows(), n_rows_);
    for_each_row(other, execution, [&](std::size_t row, float* cells) { std::copy_n(cells, n_rows_, result[row]); });
    return result;
}

Table product(TableView left, TableView right, const Execution& execution) {
    return RowProducts(transposed(right)).with(left, execution);
}

Table cross_product(TableView table, const Execution& execution) {
    const Table columns = transposed(table);
    return RowProducts(columns).with(columns, execution);
}

float dot(const float* a, const float* b, std::size_t length) { return kernel().dot(a, b, length); }

void add_scaled(float* sum, const float* values, float weight, std::size_t length) {
    kernel().add_scaled(sum, values, weight, length);
}

float normalize(float* values, std::size_t length) {
    const float norm = std::sqrt(dot(values, values, length));
    const float scale = norm > 0 ? 1 / norm : 0;
    for (std::size_t k = 0; k < length; ++k) values[k] *= scale;
    return norm;
}

void add_rows(float* sum, TableView table, const Index* rows, const float* weights, std::size_t count) {
    kernel().add_rows({sum, table[0], table.n_columns(), rows, weights, count});
}

void add_to_rows(Table& table, const float* values, float scale, const Index* rows, const float* weights,
                 std::size_t count) {
    kernel().add_to_rows(table[0], table.n_columns(), values, scale, rows, weights, count);
}

std::vector<float> sum_of_rows(TableView table, const std::vector<Index>& rows, const std::vector<float>& weights) {
    std::vector<float> sum(table.n_columns());
    add_rows(sum.data(), table, rows.data(), weights.empty() ? nullptr : weights.data(), rows.size());
    return sum;
}

}  // namespace genetile
