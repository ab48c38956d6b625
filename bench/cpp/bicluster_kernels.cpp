// Times the default search's main kernels on a matrix of the yeast set's shape, beside the processor's limit.

#include <algorithm>
#include <vector>

#include "bicluster/blocks/background.hpp"
#include "bicluster/blocks/constants.hpp"
#include "common/table.hpp"
#include "limits.hpp"

namespace {

using namespace genetile;
using namespace genetile::search::blocks;
using namespace limits;

/// A multiplication and an addition serve two 16-bit values. The time includes rounding the rows to those.
void time_product(const Background& background) {
    constexpr std::size_t n_rows = 480;
    Table table(n_genes, n_samples);
    for (std::size_t gene = 0; gene < n_genes; ++gene) std::copy_n(background.genes.line(gene), n_samples, table[gene]);
    const RowProducts products(table);
    report("products of genes", n_genes * n_samples, 2, 2, n_rows,
           [&] { products.for_each_row({table, n_rows}, {1, {}}, [](std::size_t /*row*/, float* /*products*/) {}); });
}

/// Fits all `lines` to each run of `n_members` of the lines that cross them in turn, as seeds take different ones.
void time_lines(const char* name, void (*kernel)(const kernels::LineFit&), const Axis& lines, const Axis& crossing,
                std::size_t n_members, unsigned n_reweightings, double instructions) {
    std::vector<kernels::Member> members;
    for (std::size_t k = 0; k < crossing.size / n_members * n_members; ++k)
        members.push_back({crossing.line(k), {0, 1, 0}, 0.5F, 1});
    std::vector<AlignedVector<float>> room(6, AlignedVector<float>(crossing.stride));
    kernels::LineFit job{};
    job.n_members = n_members;
    job.lines = {lines.effects.level.data(), lines.effects.inverse_spread.data(), lines.effects.log_spread.data()};
    job.n_lines = lines.size;
    job.freedom = kernels::Freedom::intercept;
    job.n_reweightings = n_reweightings;
    job.variance = seed_noise * seed_noise;
    job.outlying_square = outlying_deviation * outlying_deviation;
    job.results = {room[0].data(), room[1].data(), room[2].data(), room[3].data(), room[4].data(), room[5].data()};
    report(name, static_cast<double>(members.size() * lines.size), 4, instructions, 1, [&] {
        for (std::size_t first = 0; first < members.size(); first += n_members) {
            job.members = &members[first];
            kernel(job);
        }
    });
}

}  // namespace

int main() {
    const std::vector<double> values = noise();
    const Background background(MatrixView::row_major(values.data(), n_genes, n_samples), Model::additive, {});
    time_product(background);

    // The screen takes 7 instructions a cell and 17 a gene. The fit takes 26 a cell, and 12 for each reweighting.
    const auto kernels = kernels::select<kernels::LineFitKernels>();
    const Axis& genes = background.genes;
    const Axis& samples = background.samples;
    time_lines("screen genes for a seed", kernels.screen, genes, samples, n_start_samples, 0,
               7 + 17.0 / n_start_samples);
    time_lines("fit samples to a core", kernels.fit, samples, genes, core_side, 0, 26);
    time_lines("fit genes, reweighted twice", kernels.fit, genes, samples, 2 * core_side, 2, 26 + 2 * 12);
}
