#include "bicluster/programmes/strata.hpp"

#include <limits>
#include <numeric>

#include "bicluster/programmes/constants.hpp"
#include "common/order.hpp"

namespace genetile::search {

Strata::Strata(const Centred& centred)
    : n_constant_(centred.n_genes - centred.genes.size()),
      n_samples_(centred.n_samples),
      by_level_(order_by(centred.genes.size(), [&](Index gene) { return centred.levels[gene]; })) {}

/// For each gene, the median of its stratum. The zeros count only where there is a single stratum.
std::vector<float> Strata::medians(const std::vector<float>& values, std::size_t n_zeros) const {
    const std::size_t count = by_level_.size();
    const std::size_t n_strata = std::max<std::size_t>(1, count / stratum_size);
    std::vector<float> result(count);
    for (std::size_t stratum = 0, begin = 0; stratum < n_strata; ++stratum) {
        const std::size_t end = ((stratum + 1) * count + n_strata - 1) / n_strata;
        std::vector<float> members;
        for (std::size_t k = begin; k < end; ++k) members.push_back(values[by_level_[k]]);
        const float usual = median_with_zeros(std::move(members), n_strata == 1 ? n_zeros : 0);
        for (; begin < end; ++begin) result[by_level_[begin]] = usual;
    }
    return result;
}

std::vector<float> Strata::usual_trends(const std::vector<float>& products, const std::vector<float>& lengths) const {
    std::vector<float> trends(products.size());
    std::transform(products.begin(), products.end(), lengths.begin(), trends.begin(), std::divides<>());
    trends = medians(trends, n_constant_);
    std::transform(trends.begin(), trends.end(), lengths.begin(), trends.begin(), std::multiplies<>());
    return trends;
}

void Strata::moderate(const std::vector<float>& lengths, const Members& wanted, Standardized& rows) const {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    std::vector<float> priors = medians(lengths, 0);
    for (float& prior : priors) prior *= std::sqrt(prior_degrees / (n_samples_ - 1.0));
    rows.n_samples = n_samples_;
    rows.sources = order_by(lengths.size(), [&](Index gene) {
        if (std::binary_search(wanted.begin(), wanted.end(), gene)) return -infinity;
        return lengths[gene] > 0 ? priors[gene] / lengths[gene] : infinity;
    });
    for (const Index gene : rows.sources) {
        rows.scales.push_back(lengths[gene] > 0 ? std::hypot(lengths[gene], priors[gene]) : 0);
        rows.lengths.push_back(lengths[gene] > 0 ? lengths[gene] / rows.scales.back() : 0);
    }
}

float median_with_zeros(std::vector<float> values, std::size_t n_zeros) {
    n_zeros = std::min(n_zeros, values.size() + 1);
    values.erase(std::remove_if(values.begin(), values.end(), [](float value) { return std::isnan(value); }),
                 values.end());
    values.resize(values.size() + n_zeros);
    return median(values);
}

bool standardize_depths(std::vector<float>& depths) {
    const auto mean = static_cast<float>(std::accumulate(depths.begin(), depths.end(), 0.0) / depths.size());
    for (float& depth : depths) depth -= mean;
    return normalize(depths.data(), depths.size()) > 0;
}

}  // namespace genetile::search
