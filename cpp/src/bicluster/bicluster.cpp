#include "genetile/bicluster.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bicluster/blocks/blocks.hpp"
#include "bicluster/duplicates.hpp"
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

BiclusterOptions validated(const MatrixView& matrix, BiclusterOptions options) {
    require_searchable(matrix);
    require_option(options.min_genes.value_or(smallest_side) >= smallest_side, "min_genes", "must be at least 3");
    require_option(options.min_samples.value_or(smallest_side) >= smallest_side, "min_samples", "must be at least 3");
    require_option(options.min_genes.value_or(0) <= matrix.n_genes, "min_genes", "must be at most the number of genes");
    require_option(options.min_samples.value_or(0) <= matrix.n_samples, "min_samples",
                   "must be at most the number of samples");
    require_option(options.significance > 0 && options.significance <= 1, "significance",
                   "must be above 0 and at most 1");
    require_option(options.max_overlap >= 0 && options.max_overlap <= 1, "max_overlap", "must be between 0 and 1");
    require_option(options.max_biclusters > 0, "max_biclusters", "must be at least 1");
    options.around = sorted_set(std::move(options.around));
    require_option(options.around.empty() || options.around.back() < matrix.n_genes, "around",
                   "must name genes of the matrix");
    return options;
}

/// The options as they apply to the distinct matrix.
BiclusterOptions among_distinct(BiclusterOptions options, const search::DistinctMatrix& distinct) {
    for (Index& gene : options.around) gene = distinct.gene_places()[gene];
    options.around = sorted_set(std::move(options.around));
    if (options.min_genes) options.min_genes = std::min(*options.min_genes, distinct.view().n_genes);
    if (options.min_samples) options.min_samples = std::min(*options.min_samples, distinct.view().n_samples);
    return options;
}

/// A block explains its cells, so the search for programmes takes them for missing.
search::Centred without_cells_of(const std::vector<search::Block>& blocks, search::Centred centred) {
    for (const search::Block& block : blocks) {
        for (const Index gene : block.tile.genes) {
            const auto place = std::lower_bound(centred.genes.begin(), centred.genes.end(), gene);
            if (place == centred.genes.end() || *place != gene) continue;
            for (const Index sample : block.tile.samples) centred.values[place - centred.genes.begin()][sample] = NAN;
        }
    }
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
    std::vector<Index> gene_places;
    std::vector<Index> sample_places;
    search::Centred centred;
    search::BlockSearch blocks;

    Plan(BiclusterOptions given, const search::DistinctMatrix& distinct, const Execution& execution)
        : options(std::move(given)),
          distinct_options(among_distinct(options, distinct)),
          gene_places(distinct.gene_places()),
          sample_places(distinct.sample_places()),
          centred(search::centre(distinct.view(), execution)),
          blocks(distinct.view(), distinct_options, execution) {}
};

BiclusterJob::BiclusterJob(const MatrixView& matrix, const BiclusterOptions& options, const Execution& execution) {
    BiclusterOptions checked = validated(matrix, options);
    plan_ = std::make_shared<const Plan>(std::move(checked), search::DistinctMatrix(matrix, execution), execution);
}

std::size_t BiclusterJob::n_units() const { return plan_->blocks.n_units(); }

std::vector<std::uint32_t> BiclusterJob::scan(std::size_t begin, std::size_t end, const Execution& execution) const {
    return plan_->blocks.scan(begin, end, execution);
}

BiclusterResult BiclusterJob::finish(const std::uint32_t* records, std::size_t n_words,
                                     const Execution& execution) const {
    const Plan& plan = *plan_;
    std::vector<search::Block> blocks = plan.blocks.finish(records, n_words, execution);
    std::vector<Bicluster> list =
        blocks.empty()
            ? search::find_programmes(plan.centred, plan.distinct_options, execution)
            : search::find_programmes(without_cells_of(blocks, plan.centred), plan.distinct_options, execution);
    for (search::Block& block : blocks) insert(std::move(block), plan.centred.n_genes, list);

    BiclusterResult result;
    OverlapFilter filter(plan.gene_places.size(), plan.options.max_overlap);
    for (Bicluster& found : list) {
        search::add_copies(found, plan.gene_places, plan.sample_places);
        if (!is_wanted(found.tile, plan.options) || !filter.admit(found.tile)) continue;
        result.truncated = result.biclusters.size() == plan.options.max_biclusters;
        if (result.truncated) break;
        found.p_value = std::exp(-std::max(found.evidence, 0.0));
        result.biclusters.push_back(std::move(found));
    }
    return result;
}

BiclusterResult bicluster(const MatrixView& matrix, const BiclusterOptions& options, const Execution& execution) {
    const BiclusterJob job(matrix, options, execution);
    const std::vector<std::uint32_t> records = job.scan(0, job.n_units(), execution);
    return job.finish(records.data(), records.size(), execution);
}

}  // namespace genetile
