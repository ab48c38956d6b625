#include "bicluster/programmes/ward.hpp"

#include <limits>
#include <utility>

#include "bicluster/programmes/constants.hpp"
#include "common/order.hpp"
#include "genetile/bicluster.hpp"

namespace genetile::search {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

struct Leaves {
    Table distances;  ///< Squared.
    std::vector<Members> samples;
};

/// Each sample is a leaf, or where there are too many, joins the leaf that it is most like.
Leaves leaves_of(const Components& components, const std::vector<float>& scales, const Execution& execution) {
    const Table& axes = components.axes;
    const std::size_t n = axes.n_rows();
    const std::size_t depth = axes.n_columns();
    const float largest = *std::max_element(scales.begin(), scales.end());
    Table loadings(components.n_pooled, depth);
    for (std::size_t gene = 0; gene < loadings.n_rows(); ++gene)
        add_scaled(loadings[gene], components.loadings[gene], scales[gene] / largest, depth);
    // The product of one sample's row here with another's row of the axes is that of their values.
    const Table points = product(axes, cross_product(loadings, execution), execution);
    std::vector<float> squares(n);
    for (std::size_t sample = 0; sample < n; ++sample) squares[sample] = dot(points[sample], axes[sample], depth);
    const std::vector<Index> by_length = order_by(n, [&](Index sample) { return squares[sample]; });
    const std::size_t count = std::min(n, most_leaves);
    const auto sample_of = [&](std::size_t leaf) { return by_length[leaf * n / count]; };
    Table chosen(count, depth);
    std::vector<float> lengths(count);
    std::vector<Index> leaf_of(n, count);
    for (Index leaf = 0; leaf < count; ++leaf) {
        std::copy_n(axes[sample_of(leaf)], depth, chosen[leaf]);
        lengths[leaf] = std::sqrt(squares[sample_of(leaf)]);
        leaf_of[sample_of(leaf)] = leaf;
    }

    Leaves leaves{Table(count, count), std::vector<Members>(count)};
    RowProducts(chosen).for_each_row(points, execution, [&](std::size_t sample, float* products) {
        if (const Index own = leaf_of[sample]; own < count) {
            for (std::size_t leaf = 0; leaf < count; ++leaf) {
                leaves.distances[own][leaf] = squares[sample] + squares[sample_of(leaf)] - 2 * products[leaf];
            }
            leaves.distances[own][own] = infinity;
        } else {
            for (std::size_t leaf = 0; leaf < count; ++leaf) products[leaf] /= lengths[leaf];
            leaf_of[sample] = std::max_element(products, products + count) - products;
        }
    });
    // Rounding leaves the two halves unequal, and the chain of nearest neighbours could then run in a circle.
    for (std::size_t leaf = 0; leaf < count; ++leaf) {
        for (std::size_t other = 0; other < leaf; ++other)
            leaves.distances[leaf][other] = leaves.distances[other][leaf];
    }
    for (Index sample = 0; sample < n; ++sample) leaves.samples[leaf_of[sample]].push_back(sample);
    return leaves;
}

}  // namespace

// The nearest-neighbour chain, with the update of Lance and Williams.
std::vector<Members> ward_branches(const Components& components, const std::vector<float>& scales,
                                   const Execution& execution) {
    auto [distances, samples] = leaves_of(components, scales, execution);
    const std::size_t count = samples.size();
    std::vector<float> sizes(count, 1);
    std::vector<Members> branches;
    std::vector<float> births(count);
    std::vector<float> lifetimes;
    std::vector<Index> chain;
    for (std::size_t n_left = count; n_left > 1;) {
        if (chain.empty()) chain.push_back(std::max_element(sizes.begin(), sizes.end()) - sizes.begin());
        const Index a = chain.back();
        const Index b = std::min_element(distances[a], distances[a] + count) - distances[a];
        const Index before = chain.size() > 1 ? chain[chain.size() - 2] : a;
        if (distances[a][b] < distances[a][before]) {
            chain.push_back(b);
            continue;
        }
        chain.resize(chain.size() - 2);
        const float height = distances[a][before];
        for (std::size_t k = 0; k < count; ++k) {
            const float sum =
                (sizes[a] + sizes[k]) * distances[a][k] + (sizes[before] + sizes[k]) * distances[before][k];
            distances[k][a] = distances[a][k] = (sum - sizes[k] * height) / (sizes[a] + sizes[before] + sizes[k]);
        }
        for (std::size_t k = 0; k < count; ++k) distances[k][before] = infinity;
        const float root = std::sqrt(std::max(height, 0.0F));
        for (const Index branch : {a, before}) {
            branches.push_back(samples[branch]);
            lifetimes.push_back(root - std::exchange(births[branch], root));
        }
        --n_left;
        sizes[a] += std::exchange(sizes[before], 0);
        Members& both = samples[a];
        const auto middle = both.insert(both.end(), samples[before].begin(), samples[before].end());
        std::inplace_merge(both.begin(), middle, both.end());
    }
    std::vector<Members> ranked;
    for (const Index k : order_by(branches.size(), [&](Index branch) { return -lifetimes[branch]; })) {
        if (branches[k].size() >= smallest_side) ranked.push_back(std::move(branches[k]));
    }
    return ranked;
}

}  // namespace genetile::search
