#pragma once

// A module is a set of genes that correlate once the broad structure is whitened away.

#include <vector>

#include "bicluster/programmes/profile.hpp"
#include "common/table.hpp"

namespace genetile::search {

struct Module {
    Members genes;
    /// The whitened profile that chose the genes, and the correlation with it that they reach.
    std::vector<float> direction;
    float bar = 0;
    double score = 0;
};

class ModuleSearch {
public:
    /// `whitened` is the pool, and `price` is what naming a gene costs.
    ModuleSearch(TableView whitened, double price, const Execution& execution)
        : whitened_(whitened), products_(whitened), price_(price), execution_(execution) {}

    /// Each reference gene with its nearest neighbours. The first `n_wanted` genes are all references, and then the
    /// tightest that are in no earlier seed.
    std::vector<Members> seeds(std::size_t n_wanted) const;

    /// What the seeds grow into, best first.
    std::vector<Module> grow(std::vector<Members> seeds) const;

private:
    TableView whitened_;
    RowProducts products_;
    double price_;
    const Execution& execution_;
};

/// What tight sets of genes are ranked by: about the gain of each, less its price.
double tightness(double total_gain, std::size_t n_genes, double price);

}  // namespace genetile::search
