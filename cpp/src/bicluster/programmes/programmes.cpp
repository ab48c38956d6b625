#include "bicluster/programmes/programmes.hpp"

#include "bicluster/programmes/constants.hpp"
#include "bicluster/programmes/describe.hpp"
#include "bicluster/programmes/ward.hpp"
#include "parallel.hpp"

namespace genetile::search {
namespace {

/// Groups start from the samples in which each seed of genes is high.
std::vector<Members> group_seeds(const Standardized& z, const std::vector<Members>& gene_seeds, std::size_t n_around,
                                 const Execution& execution) {
    const std::size_t affordable = std::max(least_group_seeds, most_group_seeds_times_samples / z.n_samples);
    std::vector<Members> seeds(std::min(gene_seeds.size(), n_around + affordable));
    parallel_rows(seeds.size(), z.n_samples, execution, "finding programmes",
                  [&](std::size_t k) { seeds[k] = high_samples(z.sum(gene_seeds[k], {})); });
    return seeds;
}

std::vector<Members> cluster_seeds(const Components& components, const Standardized& z, const Execution& execution) {
    std::vector<Members> branches = ward_branches(components, z.scales, execution);
    branches.resize(std::min(branches.size(), most_branches));
    for (Members& branch : branches) branch = reported_samples(branch, z.n_samples);
    return branches;
}

}  // namespace

std::vector<Bicluster> find_programmes(const Centred& centred, const BiclusterOptions& options,
                                       const Execution& execution) {
    const std::size_t n_genes = centred.genes.size();
    const std::size_t n_samples = centred.n_samples;
    Members around;
    for (Index row = 0; row < n_genes; ++row) {
        if (std::binary_search(options.around.begin(), options.around.end(), centred.genes[row])) around.push_back(row);
    }
    if (n_genes < smallest_side || n_samples < 2 * smallest_side) return {};

    const auto z = (centred.is_sparse() ? standardize_sparse : standardize_dense)(centred, around, execution);
    const Components components =
        principal_components(*z, centred.is_sparse() ? most_sparse_components : most_components, execution);
    if (!(components.variances.front() > 0)) return {};
    const Table whitened = whiten(components);

    const double price = std::log(static_cast<double>(n_genes));
    const ModuleSearch module_search({whitened, components.n_pooled}, price, execution);
    const std::vector<Members> seeds = module_search.seeds(std::min(around.size(), pool_size));
    const std::vector<Module> modules = module_search.grow(seeds);
    const GroupSearch group_search(*z, components, price, execution);
    const std::vector<Group> groups = group_search.grow(group_seeds(*z, seeds, around.size(), execution), n_rounds);
    const std::vector<Group> clusters = group_search.grow(cluster_seeds(components, *z, execution), 0);

    const std::size_t min_genes = options.min_genes.value_or(smallest_side);
    const auto is_wanted = [&](const Members& genes, const Members& high) {
        // Genes from outside the pool may still bring a programme up to `min_genes`.
        return (n_genes > pool_size || genes.size() >= min_genes) &&
               reported_samples(high, n_samples).size() >= options.min_samples.value_or(0) &&
               (options.around.empty() || genes.front() < around.size());
    };
    Selection selection(centred, *z, groups, modules, options.significance, is_wanted, execution);
    selection.take_groups(n_leading);
    selection.take_clusters(clusters, selection.accepted().size() + n_leading);
    // Some end too small once the genes are shared out, so the list grows until enough are left.
    const std::size_t n_needed = std::min(options.max_biclusters, n_genes);
    for (std::size_t length = n_needed + n_leading;; length *= 2) {
        selection.take_modules(length);
        selection.take_groups(length);
        std::vector<Bicluster> found = describe(selection.accepted(), centred, *z, whitened, options.model, execution);
        const std::size_t n_large = std::count_if(
            found.begin(), found.end(), [&](const Bicluster& one) { return one.tile.genes.size() >= min_genes; });
        if (n_large > n_needed || found.size() < length) return found;
    }
}

}  // namespace genetile::search
