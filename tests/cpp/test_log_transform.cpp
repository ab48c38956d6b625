#include <doctest/doctest.h>

#include <cstdint>
#include <vector>

#include "genetile/log_transform.hpp"

namespace genetile {
namespace {

std::vector<double> logs_of(const AnyMatrixView& matrix, std::size_t n_stored) {
    std::vector<double> logs(n_stored);
    log_transform(matrix, fit_log_transform(matrix, Scale::linear), logs.data());
    return logs;
}

TEST_CASE("intensities that are mostly zero get the same logs, dense or sparse") {
    const std::vector<double> cells{8, 0, 0, 0, 0, 30};
    const std::vector<double> stored{8, 30};
    const std::vector<std::int32_t> genes{0, 1};
    const std::vector<std::int64_t> starts{0, 1, 1, 2};
    const std::vector<double> of_sparse =
        logs_of(SparseMatrixView{stored.data(), genes.data(), starts.data(), 2, 3}, 2);
    CHECK(logs_of(MatrixView::row_major(cells.data(), 2, 3), 6) ==
          std::vector<double>{of_sparse[0], 0, 0, 0, 0, of_sparse[1]});
}

TEST_CASE("genes that are never detected do not make intensities mostly zero") {
    const std::vector<double> cells{8, 9, 1e6, 0, 0, 0, 0, 0, 0};
    CHECK(logs_of(MatrixView::row_major(cells.data(), 3, 3), 9)[2] == doctest::Approx(19.93157));
}

}  // namespace
}  // namespace genetile
