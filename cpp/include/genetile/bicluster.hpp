#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "genetile/execution.hpp"
#include "genetile/matrix.hpp"
#include "genetile/sparse_matrix.hpp"
#include "genetile/tile.hpp"

namespace genetile {

/// Any two genes agree in two samples under some model, so a bicluster has at least this many of each.
constexpr std::size_t smallest_side = 3;

struct BiclusterOptions {
    /// How the genes of a block relate to its profile. Those of a group or a module each have their own slope.
    Model model = Model::additive;
    /// The smallest bicluster wanted. Smaller ones are left out, and the search for blocks plans for this size.
    std::optional<std::size_t> min_genes;
    std::optional<std::size_t> min_samples;
    /// If not empty, these genes are searched closely, and each bicluster reported holds at least one of them.
    std::vector<Index> around;
    /// The largest p-value reported.
    double significance = 0.05;
    /// A bicluster is dropped if over this share of its cells lies in one that ranks higher.
    double max_overlap = 0.5;
    std::size_t max_biclusters = 100;
    std::uint64_t seed = 0;
};

enum class Kind : std::uint8_t {
    group,    ///< Samples in which the genes are higher, or lower, than in the others.
    cluster,  ///< Samples that are alike over all variable genes, with the genes that are higher in them.
    module,   ///< Genes that correlate over all samples, with the samples in which they are most distinct.
    block,    ///< Genes that follow one profile closely in these samples, and are unrelated in the others.
};

/// The vectors run along `tile.genes` or `tile.samples`.
struct Bicluster {
    Tile tile;
    Kind kind = Kind::group;
    /// Minus the log of the p-value, which allows for every bicluster that could have been tried.
    double evidence = 0;
    /// `exp(-evidence)`, at most 1.
    double p_value = 1;
    /// What groups are ranked by, and on another scale, modules and blocks.
    double score = 0;
    /// The SD of the cells about the fitted values, outliers aside, in the matrix's units.
    double noise = 0;
    /// 0, except in a block.
    double outlier_share = 0;
    /// From 0 to 1: about the share of the gene's variance that the bicluster explains.
    std::vector<double> gene_strength;
    /// From 0 to 1: how well the sample shows the bicluster.
    std::vector<double> sample_strength;
    /// 1, except under `Model::shift_scale`.
    std::vector<double> gene_slopes;
};

struct BiclusterResult {
    /// The leading groups, the clusters, the modules and blocks, and further groups. Each of these is best first.
    std::vector<Bicluster> biclusters;
    /// Whether `max_biclusters` cut the list short.
    bool truncated = false;
};

/// The recommended search, as docs/bicluster-method.md describes it. The matrix should be on a log scale.
/// A sparse matrix gives the same result as its dense copy, at any size. Time and memory follow the stored values.
BiclusterResult bicluster(const AnyMatrixView& matrix, const BiclusterOptions& options = {},
                          const Execution& execution = {});

/// `bicluster` in pieces, to spread over machines or to resume. The job holds its own copy of the matrix.
class BiclusterJob {
public:
    BiclusterJob(const AnyMatrixView& matrix, const BiclusterOptions& options, const Execution& execution = {});

    std::size_t n_units() const;

    /// The candidates of the units in [begin, end), as records that any job on the same input can read.
    std::vector<std::uint32_t> scan(std::size_t begin, std::size_t end, const Execution& execution = {}) const;

    /// The result, from the records of all units joined in unit order. How they were split makes no difference.
    /// The units are seeds of blocks. Groups and modules take a few matrix products, which are done here.
    BiclusterResult finish(const std::uint32_t* records, std::size_t n_words, const Execution& execution = {}) const;

private:
    struct Plan;
    std::shared_ptr<const Plan> plan_;
};

}  // namespace genetile
