#include "bicluster/programmes/modules.hpp"

#include "bicluster/programmes/constants.hpp"
#include "common/order.hpp"

namespace genetile::search {
namespace {

/// Each gene is judged by its correlation with the other members, since it is itself part of their sum.
double score_of(TableView whitened, const Members& genes, double price) {
    const std::size_t depth = whitened.n_columns();
    const std::vector<float> sum = sum_of_rows(whitened, genes);
    const float square = dot(sum.data(), sum.data(), depth);
    double total = 0;
    for (const Index gene : genes) {
        const float product = dot(sum.data(), whitened[gene], depth);
        const float others = square - 2 * product + 1;
        if (others > 0) total += gain_of((product - 1) / std::sqrt(others), depth + prior_degrees);
    }
    return tightness(total, genes.size(), price);
}

}  // namespace

std::vector<Members> ModuleSearch::seeds(std::size_t n_wanted) const {
    const std::size_t n_genes = whitened_.n_rows();
    std::vector<Members> neighbours(n_genes);
    std::vector<float> closeness(n_genes);
    products_.for_each_row(whitened_, execution_, [&](std::size_t gene, float* correlations) {
        neighbours[gene] = highest(correlations, n_genes, seed_size);
        closeness[gene] = correlations[neighbours[gene].back()];
    });

    std::vector<Members> seeds;
    std::vector<bool> is_used(n_genes);
    const auto take = [&](Index reference) {
        for (const Index gene : neighbours[reference]) is_used[gene] = true;
        seeds.push_back(neighbours[reference]);
    };
    for (Index gene = 0; gene < n_wanted; ++gene) take(gene);
    for (const Index gene : highest(closeness.data(), n_genes, n_genes)) {
        if (!is_used[gene] && seeds.size() < most_seeds) take(gene);
    }
    return seeds;
}

std::vector<Module> ModuleSearch::grow(std::vector<Members> seeds) const {
    const std::size_t n_genes = whitened_.n_rows();
    const std::size_t depth = whitened_.n_columns();
    std::vector<Module> modules;
    for (unsigned round = 0; round < n_rounds; ++round) {
        keep_distinct(seeds);
        modules.assign(seeds.size(), {});
        Table directions(seeds.size(), depth);
        for (std::size_t k = 0; k < seeds.size(); ++k) {
            modules[k].direction = sum_of_rows(whitened_, seeds[k]);
            normalize(modules[k].direction.data(), depth);
            std::copy_n(modules[k].direction.data(), depth, directions[k]);
        }
        products_.for_each_row(directions, execution_, [&](std::size_t k, const float* correlations) {
            Module& module = modules[k];
            module.bar = member_bar(correlations, n_genes);
            module.genes = reaching(correlations, n_genes, module.bar);
            if (round + 1 == n_rounds) module.score = score_of(whitened_, module.genes, price_);
            seeds[k] = module.genes;
        });
    }
    std::stable_sort(modules.begin(), modules.end(),
                     [](const Module& a, const Module& b) { return a.score > b.score; });
    return modules;
}

double tightness(double total_gain, std::size_t n_genes, double price) {
    const auto size = static_cast<double>(n_genes);
    return (total_gain - size * price) / (size + size_offset);
}

}  // namespace genetile::search
