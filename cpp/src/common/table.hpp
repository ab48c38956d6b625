#pragma once

// Single-precision matrices, and products that are the same on any threads and instruction set.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "common/aligned.hpp"
#include "genetile/execution.hpp"
#include "genetile/tile.hpp"

namespace genetile {

/// Stored row by row.
class Table {
public:
    Table() = default;
    Table(std::size_t rows, std::size_t columns) : n_rows_(rows), n_columns_(columns), cells_(rows * columns) {}

    std::size_t n_rows() const { return n_rows_; }
    std::size_t n_columns() const { return n_columns_; }
    float* operator[](std::size_t row) { return cells_.data() + row * n_columns_; }
    const float* operator[](std::size_t row) const { return cells_.data() + row * n_columns_; }

private:
    std::size_t n_rows_ = 0;
    std::size_t n_columns_ = 0;
    AlignedVector<float> cells_;
};

/// A table, or its first rows, without a copy.
class TableView {
public:
    TableView(const Table& table) : TableView(table, table.n_rows()) {}  // NOLINT(*-explicit-*)
    TableView(const Table& table, std::size_t rows) : table_(&table), n_rows_(rows) {}

    std::size_t n_rows() const { return n_rows_; }
    std::size_t n_columns() const { return table_->n_columns(); }
    const float* operator[](std::size_t row) const { return (*table_)[row]; }

private:
    const Table* table_;
    std::size_t n_rows_;
};

Table transposed(TableView table);

/// Takes the dot products of a table's rows with those of others. The rows are rounded to 16-bit integers, which is
/// twice as fast as single precision, and leaves an error of about 1e-5 times the two rows' lengths.
class RowProducts {
public:
    using Visitor = std::function<void(std::size_t row, float* products)>;

    explicit RowProducts(TableView rows);

    /// Calls `visit` with the products of each row of `other`, from any thread, without holding them all.
    void for_each_row(TableView other, const Execution& execution, const Visitor& visit) const;
    /// A row for each row of `other`.
    Table with(TableView other, const Execution& execution) const;

private:
    std::size_t n_rows_;
    std::size_t n_words_;
    std::vector<float> scales_;
    AlignedVector<std::int32_t> panels_;
};

/// The matrix product, by `RowProducts`.
Table product(TableView left, TableView right, const Execution& execution);

/// The products of the columns with each other, likewise.
Table cross_product(TableView table, const Execution& execution);

float dot(const float* a, const float* b, std::size_t length);

/// `sum += weight * values`. The two do not overlap.
void add_scaled(float* sum, const float* values, float weight, std::size_t length);

/// Scales to unit length, unless the values are all 0, and returns the length that they had.
float normalize(float* values, std::size_t length);

/// Adds these rows of the table to the sum, each times its weight.
void add_rows(float* sum, TableView table, const Index* rows, const float* weights, std::size_t count);

/// Adds the values to these rows of the table, times the scale and the row's weight.
void add_to_rows(Table& table, const float* values, float scale, const Index* rows, const float* weights,
                 std::size_t count);

/// Without weights, the plain sum.
std::vector<float> sum_of_rows(TableView table, const std::vector<Index>& rows, const std::vector<float>& weights = {});

}  // namespace genetile
