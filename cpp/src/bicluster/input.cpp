#include "bicluster/input.hpp"

#include <numeric>

#include "bicluster/blocks/background.hpp"
#include "parallel.hpp"

namespace genetile::search {
namespace {

/// Makes room for the block search's own copy of `block_genes`.
void allocate_block_matrix(Input& input) {
    const std::size_t n_samples = input.lines.samples.firsts.size();
    input.block_values = std::vector<double>(input.block_genes.size() * n_samples);
    input.block_matrix = MatrixView::row_major(input.block_values.data(), input.block_genes.size(), n_samples);
}

Input from_dense(const MatrixView& matrix, const Execution& execution) {
    Input input{distinct_lines(matrix, execution), {}, {}, matrix, {}};
    const std::vector<Index>& genes = input.lines.genes.firsts;
    const std::vector<Index>& samples = input.lines.samples.firsts;
    input.block_genes.resize(genes.size());
    std::iota(input.block_genes.begin(), input.block_genes.end(), 0);
    if (input.lines.genes.has_copies() || input.lines.samples.has_copies()) {
        allocate_block_matrix(input);
        parallel_rows(genes.size(), samples.size(), execution, "preparing", [&](std::size_t row) {
            for (std::size_t k = 0; k < samples.size(); ++k)
                input.block_values[row * samples.size() + k] = matrix(genes[row], samples[k]);
        });
    }
    input.centred = centre(input.block_matrix, execution);
    return input;
}

Input from_sparse(SparseRows rows, const Execution& execution) {
    Input input{distinct_lines(rows, execution), {}, {}, {}, {}};
    keep(rows, input.lines.genes.firsts, input.lines.samples.firsts);
    for (Index gene = 0; gene < rows.n_rows(); ++gene) {
        if (!blocks::is_too_censored(rows.n_samples - rows[gene].size, rows.n_samples))
            input.block_genes.push_back(gene);
    }
    allocate_block_matrix(input);
    parallel_rows(input.block_genes.size(), rows.n_samples, execution, "preparing", [&](std::size_t place) {
        const Row row = rows[input.block_genes[place]];
        for (std::size_t k = 0; k < row.size; ++k)
            input.block_values[place * rows.n_samples + row.samples[k]] = rows.unit * row.values[k];
    });
    input.centred = centre(std::move(rows), execution);
    return input;
}

}  // namespace

Input prepare(const AnyMatrixView& matrix, const Execution& execution) {
    if (std::optional<SparseRows> rows = if_mostly_zero(matrix, execution))
        return from_sparse(std::move(*rows), execution);
    if (const auto* dense = std::get_if<MatrixView>(&matrix)) return from_dense(*dense, execution);
    const std::size_t n_samples = n_samples_of(matrix);
    std::vector<double> cells(n_genes_of(matrix) * n_samples);
    for_each_nonzero(matrix, execution, "preparing", [&](std::size_t gene, std::size_t sample, double value) {
        cells[gene * n_samples + sample] = value;
    });
    Input input = from_dense(MatrixView::row_major(cells.data(), n_genes_of(matrix), n_samples), execution);
    if (input.block_values.empty()) input.block_values = std::move(cells);
    return input;
}

}  // namespace genetile::search
