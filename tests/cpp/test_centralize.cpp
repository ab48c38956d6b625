#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "centralize/selection.hpp"
#include "genetile/centralize.hpp"
#include "genetile/value_range.hpp"
#include "random.hpp"

using namespace genetile;

namespace {

constexpr std::size_t n_genes = 900;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Column-major, with the factors 1/2, 1 and 2. A quarter of the genes are induced in the first sample.
std::vector<double> three_samples() {
    Random random(1);
    std::vector<double> values(3 * n_genes);
    for (std::size_t gene = 0; gene < n_genes; ++gene) {
        const double level = 5 + (5 * random.uniform());
        for (std::size_t sample = 0; sample < 3; ++sample) {
            const double induced = sample == 0 && gene % 4 == 0 ? 2 : 0;
            const double noise = 0.3 * (random.uniform() - random.uniform());
            values[(sample * n_genes) + gene] = std::exp2(level + static_cast<double>(sample) + induced + noise);
        }
    }
    return values;
}

}  // namespace

TEST_CASE("Selector gives the values that sorting would") {
    Random random(0);
    centralization::Selector selector;
    for (int trial = 0; trial < 600; ++trial) {
        std::vector<float> values(1 + random.below(trial % 2 == 0 ? 100 : 3000));
        const std::uint64_t n_distinct = std::uint64_t{1} << random.below(16);
        for (float& value : values) value = static_cast<float>(random.below(n_distinct)) - 5;
        std::vector<float> sorted = values;
        std::sort(sorted.begin(), sorted.end());
        const std::size_t first = random.below(values.size());
        const std::size_t last = std::min(values.size() - 1, first + random.below(2));
        const auto found = selector.select(values.data(), values.size(), first, last);
        CHECK(found.first == sorted[first]);
        CHECK(found.last == sorted[last]);
    }
}

TEST_CASE("centralize, normalize and place_samples undo the factors") {
    const std::vector<double> values = three_samples();
    const auto matrix = MatrixView::column_major(values.data(), n_genes, 3);
    const Centralization fit = centralize(matrix);
    CHECK(std::abs(fit.factors[0] - 0.5) < 0.01);
    CHECK(std::abs(fit.factors[2] - 2) < 0.04);

    std::vector<double> normalized(values.size());
    normalize(matrix, fit.factors, Scale::linear, normalized.data());
    CHECK(normalized.back() == values.back() / fit.factors[2]);
    const auto last = MatrixView::column_major(&normalized[2 * n_genes], n_genes, 1);
    CHECK(std::abs(place_samples(last, matrix, fit.factors).factors[0] - 1) < 0.001);
}

TEST_CASE("centralize names the samples that nothing links") {
    std::vector<double> values = three_samples();
    std::fill_n(&values[n_genes], n_genes, not_a_number);
    try {
        centralize(MatrixView::column_major(values.data(), n_genes, 3));
        FAIL("no exception");
    } catch (const UnlinkedSamples& error) {
        CHECK(error.groups() == UnlinkedSamples::Groups{{0, 2}, {1}});
    }
}

TEST_CASE("centralize refuses faulty matrices") {
    const std::vector<double> values{1, 2, std::numeric_limits<double>::infinity(), 4};
    CHECK_THROWS_WITH(centralize(MatrixView::row_major(values.data(), 2, 2)), doctest::Contains("gene 1 in sample 0"));
    CHECK_THROWS_AS(centralize(MatrixView{}), std::invalid_argument);

    const std::vector<std::int32_t> genes{0, 7};
    const std::vector<std::int64_t> starts{0, 1, 2};
    CHECK_THROWS_WITH(centralize(SparseMatrixView{values.data(), genes.data(), starts.data(), 2, 2}),
                      doctest::Contains("inside the matrix"));
}

TEST_CASE("solve_factors weighs pairs by one over their variance") {
    const std::vector<double> factors = solve_factors(2, {{0, 1, 1.0, 1.0}, {1, 0, -4.0, 0.5}});
    CHECK(std::log2(factors[0] / factors[1]) == doctest::Approx(3));
    CHECK_THROWS_AS(solve_factors(2, {{0, 2, 1.0, 1.0}}), std::invalid_argument);
}

TEST_CASE("value_range skips NaN, wherever it lies") {
    std::vector<double> values(70, not_a_number);
    values[3] = -2;
    values[68] = 5;
    const ValueRange range = value_range(values.data(), values.size());
    CHECK(range.low == -2);
    CHECK(range.high == 5);
    CHECK(range.whole);
    for (const std::size_t place : {0, 69}) {
        std::vector<double> changed = values;
        changed[place] = -0.25;
        CHECK(!value_range(changed.data(), changed.size()).whole);
    }
}
