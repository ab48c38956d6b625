#include "genetile/bicluster.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bicluster/blocks/blocks.hpp"
#include "bicluster/input.hpp"
#include "bicluster/programmes/modules.hpp"
#include "bicluster/programmes/programmes.hpp"
#include "common/overlap.hpp"
#include "require.hpp"

namespace genetile {
namespace {

std::vector<Index> sorted_set(std::vector<Index> positions) {
    std::sort(positions.begin(), positions.end());
    positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
    return positions;
}

BiclusterOptions validated(const AnyMatrixView& matrix, BiclusterOptions options) {
    require_valid(matrix);
    if (const auto* dense = std::get_if<MatrixView>(&matrix)) require_searchable(*dense);
    require_option(options.min_genes.value_or(smallest_side) >= smallest_side, "min_genes", "must be at least 3");
    require_option(options.min_samples.value_or(smallest_side) >= smallest_side, "min_samples", "must be at least 3");
    require_option(options.min_genes.value_or(0) <= n_genes_of(matrix), "min_genes",
                   "must be at most the number of genes");
    require_option(options.min_samples.value_or(0) <= n_samples_of(matrix), "min_samples",
                   "must be at most the number of samples");
    require_option(options.significance > 0 && options.significance <= 1, "significance",
                   "must be above 0 and at most 1");
    require_option(options.max_overlap >= 0 && options.max_overlap <= 1, "max_overlap", "must be between 0 and 1");
    require_option(options.max_biclusters > 0, "max_biclusters", "must be at least 1");
    options.around = sorted_set(std::move(options.around));
    require_option(options.around.empty() || options.around.back() < n_genes_of(matrix), "around",
                   "must name genes of the matrix");
    return options;
}

/// The options as they apply to the distinct lines.
BiclusterOptions among_distinct(BiclusterOptions options, const search::DistinctLines& lines) {
    for (Index& gene : options.around) gene = lines.genes.places[gene];
    options.around = sorted_set(std::move(options.around));
    if (options.min_genes) options.min_genes = std::min(*options.min_genes, lines.genes.firsts.size());
    if (options.min_samples) options.min_samples = std::min(*options.min_samples, lines.samples.firsts.size());
    return options;
}

/// The options as they apply to these genes alone, which ascend.
BiclusterOptions among(const std::vector<Index>& genes, BiclusterOptions options) {
    std::vector<Index> around;
    for (Index k = 0; k < genes.size(); ++k) {
        if (std::binary_search(options.around.begin(), options.around.end(), genes[k])) around.push_back(k);
    }
    options.around = std::move(around);
    return options;
}

/// A block explains its cells, so the search for programmes takes them for missing.
search::Centred without_cells_of(const std::vector<search::Block>& blocks, search::Centred centred) {
    for (const search::Block& block : blocks) centred.hide(block.tile);
    return centred;
}

/// Puts the block among the modules, by the score that they are ranked by.
void insert(search::Block block, std::size_t n_genes, std::vector<Bicluster>& list) {
    const double gain = std::accumulate(block.gene_gains.begin(), block.gene_gains.end(), 0.0);
    const double score = search::tightness(gain, block.tile.genes.size(), std::log(static_cast<double>(n_genes)));
    const auto is_module_or_block = [](const Bicluster& other) { return other.kind >= Kind::module; };
    const auto place =
        std::find_if(std::find_if(list.begin(), list.end(), is_module_or_block), list.end(),
                     [&](const Bicluster& other) { return !is_module_or_block(other) || other.score < score; });
    list.insert(place,
                {std::move(block.tile), Kind::block, block.evidence, 1, score, block.noise, block.outlier_share,
                 std::move(block.gene_strength), std::move(block.sample_strength), std::move(block.gene_slopes)});
}

bool is_wanted(const Tile& tile, const BiclusterOptions& options) {
    return tile.genes.size() >= options.min_genes.value_or(smallest_side) &&
           tile.samples.size() >= options.min_samples.value_or(smallest_side) &&
           (options.around.empty() || count_shared(tile.genes, options.around) > 0);
}

}  // namespace

struct BiclusterJob::Plan {
    BiclusterOptions options;
    BiclusterOptions distinct_options;
    search::DistinctLines lines;
    search::Centred centred;
    std::vector<Index> block_genes;
    search::BlockSearch blocks;

    Plan(BiclusterOptions given, search::Input input, const Execution& execution)
        : options(std::move(given)),
          distinct_options(among_distinct(options, input.lines)),
          lines(std::move(input.lines)),
          centred(std::move(input.centred)),
          block_genes(std::move(input.block_genes)),
          blocks(input.block_matrix, among(block_genes, distinct_options), execution) {}
};

BiclusterJob::BiclusterJob(const AnyMatrixView& matrix, const BiclusterOptions& options, const Execution& execution) {
    BiclusterOptions checked = validated(matrix, options);
    plan_ = std::make_shared<const Plan>(std::move(checked), search::prepare(matrix, execution), execution);
}

std::size_t BiclusterJob::n_units() const { return plan_->blocks.n_units(); }

std::vector<std::uint32_t> BiclusterJob::scan(std::size_t begin, std::size_t end, const Execution& execution) const {
    return plan_->blocks.scan(begin, end, execution);
}

BiclusterResult BiclusterJob::finish(const std::uint32_t* records, std::size_t n_words,
                                     const Execution& execution) const {
    const Plan& plan = *plan_;
    std::vector<search::Block> blocks = plan.blocks.finish(records, n_words, execution);
    for (search::Block& block : blocks) {
        for (Index& gene : block.tile.genes) gene = plan.block_genes[gene];
    }
    std::vector<Bicluster> list =
        blocks.empty()
            ? search::find_programmes(plan.centred, plan.distinct_options, execution)
            : search::find_programmes(without_cells_of(blocks, plan.centred), plan.distinct_options, execution);
    for (search::Block& block : blocks) insert(std::move(block), plan.centred.n_genes, list);

    BiclusterResult result;
    OverlapFilter filter(plan.lines.genes.places.size(), plan.options.max_overlap);
    for (Bicluster& found : list) {
        search::add_copies(found, plan.lines);
        if (!is_wanted(found.tile, plan.options) || !filter.admit(found.tile)) continue;
        result.truncated = result.biclusters.size() == plan.options.max_biclusters;
        if (result.truncated) break;
        found.p_value = std::exp(-std::max(found.evidence, 0.0));
        result.biclusters.push_back(std::move(found));
    }
    return result;
}

BiclusterResult bicluster(const AnyMatrixView& matrix, const BiclusterOptions& options, const Execution& execution) {
    const BiclusterJob job(matrix, options, execution);
    const std::vector<std::uint32_t> records = job.scan(0, job.n_units(), execution);
    return job.finish(records.data(), records.size(), execution);
}

}  // namespace genetile
