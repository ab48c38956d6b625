#include "bicluster/programmes/describe.hpp"

#include <numeric>

#include "bicluster/programmes/constants.hpp"
#include "common/order.hpp"
#include "parallel.hpp"

namespace genetile::search {
namespace {

/// A gene outside the pool joins the first module whose bar it reaches.
void extend_modules(std::vector<Programme>& programmes, const Table& whitened, const Execution& execution) {
    if (whitened.n_rows() <= pool_size) return;
    Table directions(programmes.size(), whitened.n_columns());
    std::vector<float> bars(programmes.size(), 1);
    for (std::size_t k = 0; k < programmes.size(); ++k) {
        if (const Module* module = programmes[k].module) {
            std::copy(module->direction.begin(), module->direction.end(), directions[k]);
            bars[k] = module->bar;
        }
    }
    std::vector<std::size_t> homes(whitened.n_rows());
    RowProducts(directions).for_each_row(whitened, execution, [&](std::size_t gene, const float* correlations) {
        homes[gene] = std::mismatch(bars.begin(), bars.end(), correlations, std::greater<>()).first - bars.begin();
    });
    for (Index gene = pool_size; gene < whitened.n_rows(); ++gene) {
        if (homes[gene] < bars.size()) programmes[homes[gene]].genes.push_back(gene);
    }
}

void share_out_among_groups(std::vector<Programme>& programmes, const Standardized& z, const Execution& execution) {
    std::vector<Programme*> groups;
    for (Programme& programme : programmes) {
        if (programme.kind != Kind::module) groups.push_back(&programme);
    }
    if (groups.empty()) return;
    Table steps(groups.size(), z.n_samples);
    for (std::size_t k = 0; k < groups.size(); ++k) {
        std::copy_n(step_of(groups[k]->high, z.n_samples).data(), z.n_samples, steps[k]);
        groups[k]->genes.clear();
    }
    const Table correlations = z.times(z.n_genes(), transposed(steps), execution);
    std::vector<Index> best_group(z.n_genes());
    std::vector<float> best_fit(z.n_genes());
    for (Index gene = 0; gene < z.n_genes(); ++gene) {
        const float* own = correlations[gene];
        best_fit[gene] = range_of(own, groups.size()).second;
        best_group[gene] = std::find(own, own + groups.size() - 1, best_fit[gene]) - own;
    }

    std::vector<bool> is_taken(z.n_genes());
    for (const Programme& programme : programmes) {
        const Members& genes = programme.genes;
        const std::vector<Index> order = order_by(genes.size(), [&](Index k) { return -best_fit[genes[k]]; });
        for (std::size_t k = shared_part * genes.size(); k < genes.size(); ++k) is_taken[genes[order[k]]] = true;
    }
    std::vector<std::vector<float>> fits(groups.size());
    for (Index gene = 0; gene < z.n_genes(); ++gene) {
        if (is_taken[gene]) continue;
        groups[best_group[gene]]->genes.push_back(gene);
        fits[best_group[gene]].push_back(best_fit[gene]);
    }
    for (std::size_t k = 0; k < groups.size(); ++k) {
        groups[k]->genes = step_members(groups[k]->genes, fits[k], z.n_genes(), moderated_degrees(z.n_samples));
    }
}

Bicluster as_bicluster(Programme& programme, const Centred& centred, const Standardized& z, Model model) {
    const std::size_t n = z.n_samples;
    const std::vector<float> profile = z.profile_of(programme.genes);

    Bicluster found;
    found.kind = programme.kind;
    found.evidence = programme.evidence;
    found.score = programme.score;
    found.tile.samples = reported_samples(programme.high, n);
    const float sign = is_on(programme.high.size(), n) ? 1 : -1;
    float peak = 0;
    for (const Index sample : found.tile.samples) peak = std::max(peak, sign * profile[sample]);
    for (const Index sample : found.tile.samples) {
        found.sample_strength.push_back(peak > 0 ? std::max(0.0F, sign * profile[sample]) / peak : 0);
    }

    std::sort(programme.genes.begin(), programme.genes.end(),
              [&](Index a, Index b) { return z.sources[a] < z.sources[b]; });
    double unexplained = 0;
    const std::vector<float> correlations = z.products(programme.genes, profile);
    for (std::size_t k = 0; k < correlations.size(); ++k) {
        const Index gene = programme.genes[k];
        const double r = std::min(correlations[k], 1.0F);
        const double scale = z.scales[gene];
        found.tile.genes.push_back(centred.genes[z.sources[gene]]);
        found.gene_strength.push_back(r * r);
        found.gene_slopes.push_back(r * scale);
        unexplained += std::max(0.0, z.lengths[gene] * z.lengths[gene] - r * r) * scale * scale;
    }
    found.noise = centred.unit * std::sqrt(unexplained / static_cast<double>(n * programme.genes.size()));
    std::vector<double> slopes = found.gene_slopes;
    const double usual = median(slopes);
    for (double& slope : found.gene_slopes) slope = model == Model::shift_scale && usual > 0 ? slope / usual : 1;
    return found;
}

}  // namespace

std::vector<Bicluster> describe(std::vector<Programme> programmes, const Centred& centred, const Standardized& z,
                                const Table& whitened, Model model, const Execution& execution) {
    extend_modules(programmes, whitened, execution);
    share_out_among_groups(programmes, z, execution);
    std::vector<Bicluster> found(programmes.size());
    parallel_for(found.size(), execution, "describing", [&](std::size_t k, unsigned /*worker*/) {
        found[k] = as_bicluster(programmes[k], centred, z, model);
    });
    return found;
}

}  // namespace genetile::search
