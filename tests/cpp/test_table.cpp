#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/order.hpp"
#include "common/table.hpp"
#include "random.hpp"

using namespace genetile;

namespace {

Table random_table(std::size_t n_rows, std::size_t n_columns, Random& random) {
    Table table(n_rows, n_columns);
    for (std::size_t row = 0; row < n_rows; ++row) {
        const double size = std::pow(10, 6 * random.uniform() - 3);
        std::generate_n(table[row], n_columns, [&] { return static_cast<float>(size * (random.uniform() - 0.3)); });
    }
    return table;
}

double plain_dot(const float* a, const float* b, std::size_t length) {
    return std::inner_product(a, a + length, b, 0.0, std::plus<>(), std::multiplies<double>());
}

}  // namespace

TEST_CASE("products of rows are those of double precision, to a small share of the rows' lengths") {
    Random random(0);
    for (const std::size_t length : {1, 2, 15, 33, 257, 5000}) {
        const Table left = random_table(29, length, random);
        const Table right = random_table(70, length, random);
        const Table products = RowProducts(right).with(left, {});
        double worst = 0;
        for (std::size_t i = 0; i < left.n_rows(); ++i) {
            for (std::size_t j = 0; j < right.n_rows(); ++j) {
                const double exact = plain_dot(left[i], right[j], length);
                const double unit =
                    std::sqrt(plain_dot(left[i], left[i], length) * plain_dot(right[j], right[j], length));
                worst = std::max({worst, std::abs(products[i][j] - exact) / unit,
                                  std::abs(dot(left[i], right[j], length) - exact) / unit});
            }
        }
        CHECK(worst < 1e-4);
    }
}

TEST_CASE("sums of rows are those of a plain loop, at any width") {
    Random random(1);
    const std::vector<Index> rows{4, 0, 7, 4};
    const std::vector<float> weights{0.5F, -2, 3, 1};
    for (std::size_t length = 1; length < 300; ++length) {
        const Table table = random_table(8, length, random);
        std::vector<float> plain(length);
        std::vector<float> stepwise(length);
        for (std::size_t k = 0; k < rows.size(); ++k) {
            for (std::size_t j = 0; j < length; ++j) plain[j] += weights[k] * table[rows[k]][j];
            add_scaled(stepwise.data(), table[rows[k]], weights[k], length);
        }
        CHECK(sum_of_rows(table, rows, weights) == plain);
        CHECK(stepwise == plain);
    }
}

TEST_CASE("adding to rows is as in a plain loop, at any width") {
    Random random(3);
    const std::vector<Index> rows{4, 0, 7, 4};
    const std::vector<float> weights{0.5F, -2, 3, 1};
    for (std::size_t length = 1; length < 100; ++length) {
        const Table values = random_table(1, length, random);
        Table table = random_table(8, length, random);
        Table plain = table;
        for (std::size_t k = 0; k < rows.size(); ++k) {
            for (std::size_t j = 0; j < length; ++j) plain[rows[k]][j] += 3 * weights[k] * values[0][j];
        }
        add_to_rows(table, values[0], 3, rows.data(), weights.data(), rows.size());
        CHECK(std::equal(table[0], table[0] + 8 * length, plain[0]));
    }
}

TEST_CASE("order statistics agree with a stable sort, with and without ties") {
    Random random(2);
    for (int trial = 0; trial < 400; ++trial) {
        std::vector<float> values(1 + random.below(trial % 2 == 0 ? 200 : 3000));
        const std::uint64_t n_levels = trial % 3 == 0 ? 4 : 100000;
        for (float& value : values)
            value = static_cast<float>(random.below(n_levels)) * (random.below(2) == 0 ? 1.0F : -1.0F);
        const std::vector<Index> rising = order_by(values.size(), [&](Index k) { return values[k]; });
        CHECK(ascending(values) == rising);
        CHECK(range_of(values.data(), values.size()) == std::pair(values[rising.front()], values[rising.back()]));

        const std::size_t count = 1 + random.below(std::min<std::size_t>(values.size(), 50));
        std::vector<Index> best = order_by(values.size(), [&](Index k) { return -values[k]; });
        best.resize(count);
        CHECK(highest(values.data(), values.size(), count) == best);

        const std::size_t rank = random.below(values.size());
        std::vector<float> reordered = values;
        CHECK(nth(reordered, rank) == values[rising[rank]]);
    }
}
