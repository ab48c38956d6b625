#include "common/nonzeros.hpp"

#include <limits>
#include <numeric>

#include "require.hpp"

namespace genetile {
namespace {

struct TaskShape {
    std::size_t n_genes;
    std::size_t n_samples;
};

TaskShape task_shape(const AnyMatrixView& matrix, const Execution& execution) {
    // Few enough rows for the cache to hold a line of each, or enough of a column to be read ahead.
    if (const auto* dense = std::get_if<MatrixView>(&matrix))
        return {dense->gene_stride == 1 ? 512U : 8U, dense->n_samples};
    // Each band of genes has to find its part of every sample, so there are few.
    constexpr std::size_t values_per_round = std::size_t{1} << 21U;
    const auto& sparse = std::get<SparseMatrixView>(matrix);
    const auto n_stored = static_cast<std::size_t>(sparse.sample_starts[sparse.n_samples]);
    const std::size_t n_bands = worker_count(sparse.n_genes, execution);
    return {1 + sparse.n_genes / n_bands, 1 + sparse.n_samples / (1 + n_stored / values_per_round)};
}

}  // namespace

void require_valid_offsets(const SparseMatrixView& matrix) {
    require(matrix.n_genes > 0 && matrix.n_samples > 0, "the matrix is empty");
    require(matrix.n_samples <= std::numeric_limits<Index>::max(), "the matrix has too many samples");
    const std::int64_t* starts = matrix.sample_starts;
    require(starts != nullptr && starts[0] == 0 && std::is_sorted(starts, starts + matrix.n_samples + 1),
            "the sparse matrix's sample offsets must ascend from 0");
    require(starts[matrix.n_samples] == 0 || (matrix.values != nullptr && matrix.genes != nullptr),
            "the matrix has no data pointer");
}

void require_valid_genes(const SparseMatrixView& matrix, std::size_t sample) {
    const std::int32_t* genes = matrix.genes + matrix.sample_starts[sample];
    const std::int64_t count = matrix.sample_starts[sample + 1] - matrix.sample_starts[sample];
    if (count == 0) return;
    int n_descents = 0;
    for (std::int64_t k = 1; k < count; ++k) n_descents += genes[k] <= genes[k - 1] ? 1 : 0;
    require(n_descents == 0 && genes[0] >= 0 && static_cast<std::size_t>(genes[count - 1]) < matrix.n_genes,
            "the sparse matrix's genes must ascend within a sample, and lie inside the matrix");
}

void require_valid(const AnyMatrixView& matrix) {
    if (const auto* dense = std::get_if<MatrixView>(&matrix)) return require_not_empty(*dense);
    const auto& sparse = std::get<SparseMatrixView>(matrix);
    require_valid_offsets(sparse);
    for (std::size_t sample = 0; sample < sparse.n_samples; ++sample) require_valid_genes(sparse, sample);
}

bool is_mostly_zero(const std::vector<std::size_t>& n_nonzeros, std::size_t n_samples) {
    const std::size_t n_detected = n_nonzeros.size() - std::count(n_nonzeros.begin(), n_nonzeros.end(), 0);
    return 2 * std::accumulate(n_nonzeros.begin(), n_nonzeros.end(), std::size_t{0}) < n_detected * n_samples;
}

void for_each_part(const AnyMatrixView& matrix, const Execution& execution, std::string_view phase,
                   const std::function<void(Span, Span)>& body) {
    const std::size_t n_genes = n_genes_of(matrix);
    const std::size_t n_samples = n_samples_of(matrix);
    const TaskShape shape = task_shape(matrix, execution);
    const std::size_t n_bands = (n_genes + shape.n_genes - 1) / shape.n_genes;
    const std::size_t n_rounds = (n_samples + shape.n_samples - 1) / shape.n_samples;
    for (std::size_t round = 0; round < n_rounds; ++round) {
        const auto report = [&](const Progress& part) {
            return !execution.on_progress ||
                   execution.on_progress({phase, round * n_bands + part.done, n_rounds * n_bands});
        };
        const Span samples{round * shape.n_samples, std::min(n_samples, (round + 1) * shape.n_samples)};
        parallel_for(n_bands, {execution.n_threads, report}, phase, [&](std::size_t band, unsigned /*worker*/) {
            body({band * shape.n_genes, std::min(n_genes, (band + 1) * shape.n_genes)}, samples);
        });
    }
}

GeneRows::GeneRows(const AnyMatrixView& matrix, const std::vector<char>& wanted, const Execution& execution,
                   std::string_view phase)
    : n_samples_(n_samples_of(matrix)) {
    if (const auto* dense = std::get_if<MatrixView>(&matrix)) {
        dense_ = *dense;
        return;
    }
    sparse_.starts.resize(wanted.size() + 1);
    if (std::count(wanted.begin(), wanted.end(), 0) == static_cast<std::ptrdiff_t>(wanted.size())) return;
    std::vector<std::size_t> counts(wanted.size());
    genetile::for_each_nonzero(matrix, execution, phase, [&](std::size_t gene, std::size_t, double) {
        counts[gene] += wanted[gene] != 0 ? 1 : 0;
    });
    sparse_ = gather_by_gene<double>(matrix, counts, [](double value) { return value; }, execution, phase);
}

void GeneRows::expand(std::size_t gene, std::vector<double>& row) const {
    row.assign(n_samples_, 0);
    for_each_nonzero(gene, [&](std::size_t sample, double value) { row[sample] = value; });
}

}  // namespace genetile
