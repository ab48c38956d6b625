// Times each MSBE kernel on a matrix of the yeast set's shape, beside the processor's limit.

#include <algorithm>
#include <vector>

#include "limits.hpp"
#include "msbe/row_peeler.hpp"
#include "msbe/row_screen.hpp"
#include "msbe/thresholds.hpp"

namespace {

using namespace genetile;
using namespace limits;

void time_screen(const ScaledMatrix& scaled, const Batch& batch) {
    const auto kernels = kernels::select<kernels::ScreenKernels>();
    const std::size_t stride = n_genes + kernels::screen_padding;
    std::vector<std::uint8_t> codes(stride * n_samples);
    report("encode the matrix", n_genes * n_samples, 8, 5.5, 1, [&] {
        for (std::size_t j = 0; j < n_samples; ++j) {
            kernels.encode({scaled.column(j), scaled.shifts(0), n_genes, 100, 0}, &codes[j * stride]);
        }
    });
    RowScreen screen(scaled, {});
    report("bound rows, a batch", n_genes * n_samples, 1, 5.75, static_cast<double>(batch.size()),
           [&] { screen.bound(batch); });
}

/// On as many of the best rows as a reference on yeast keeps.
void time_peel(const ScaledMatrix& scaled, const Batch& batch) {
    const FixedPointMatrix fixed_point(scaled, Model::additive, Direction::both, {});
    RowScreen screen(scaled, {});
    screen.bound(batch);
    std::vector<Index> best_rows;
    screen.select(0, screen.bound_at_rank(0, 500), best_rows);
    const auto cells = static_cast<double>(best_rows.size() * n_samples);

    FixedPointMatrix::Buffers buffers;
    const kernels::CellSource source = fixed_point.source_for(batch.front(), 0.5, buffers);
    Scratch<kernels::Cell> memory;
    std::vector<std::int32_t> sums(best_rows.size());
    kernels::CellMatrix matrix{
        memory.reserve(n_genes * n_samples), 0, best_rows.data(), sums.data(), sums.size(), n_samples};
    report("fill cells", cells, 4, 9, 1, [&] { kernels::select<kernels::FixedPeelKernels>().fill(source, 0, matrix); });

    // Each 16-bit cell is also transposed (4 instructions), summed (3), and widened and subtracted (8).
    const ProgressMonitor monitor;
    RowPeeler peeler(scaled, fixed_point, {}, 1.2, monitor);
    std::size_t next = 0;  // The references take turns, so that branch prediction cannot learn one by heart.
    report("fill cells and peel", cells, 4, 9 + 7.5, 1, [&] {
        const std::size_t k = next++ % batch.size();

        screen.select(k, screen.bound_at_rank(k, 500), best_rows);
        peeler.peel_rows(batch[k], best_rows, 0);
    });
}

}  // namespace

int main() {
    const std::vector<double> values = noise();
    const ScaledMatrix scaled(MatrixView::row_major(values.data(), n_genes, n_samples), {});

    std::vector<ReferenceGroup> groups(1);
    for (Index gene = 0; gene < 300; ++gene) groups[0].push_back({gene, 0});
    // Its counting sort adds nine scalar instructions a cell.
    report("d_avg of 300 references", n_genes * n_samples, 8, 10 + 9 * width / 8.0, 1,
           [&] { set_thresholds(scaled, 0.4, groups, {1, {}}); });

    std::vector<Batch> batches;
    split_into_batches(scaled, groups[0], batches);
    time_screen(scaled, batches.front());
    time_peel(scaled, batches.front());
}
