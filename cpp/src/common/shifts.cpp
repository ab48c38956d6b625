#include "common/shifts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/order.hpp"
#include "genetile/gene_moments.hpp"
#include "parallel.hpp"

namespace genetile {
namespace {

/// The median of fewer genes would add more noise to a score than it takes out.
constexpr std::size_t least_references = 200;
constexpr std::size_t most_references = 2000;

/// The reference genes by falling mean, which is by the ascending change that a 0 would be.
class References {
public:
    References(const Signatures& signatures, std::size_t n_genes)
        : genes_(signatures.reference_genes), rank_of_(n_genes, absent) {
        const std::vector<double>& means = signatures.reference_means;
        for (const Index k : order_by(means.size(), [&](Index each) { return -means[each]; })) {
            rank_of_[genes_[k]] = static_cast<Index>(means_.size());
            means_.push_back(means[k]);
        }
    }

    /// Of n values other than 0, each moves the median by one rank at most, so only the zeros near it are looked at.
    [[nodiscard]] double median_change(const AnyMatrixView& matrix, std::size_t sample) const {
        std::vector<double> changes;
        changes.reserve(means_.size());
        std::vector<char> is_nonzero(means_.size());
        std::size_t n_nonzeros = 0;
        for_each_nonzero(matrix, sample, [&](Index rank, double value) {
            is_nonzero[rank] = 1;
            ++n_nonzeros;
            if (!std::isnan(value)) changes.push_back(value - means_[rank]);
        });
        const std::size_t n_measured = means_.size() - n_nonzeros + changes.size();
        if (n_measured < least_references / 2) return 0;
        const std::size_t middle = n_measured / 2;
        const std::size_t first = middle - std::min(middle, n_nonzeros);
        for (std::size_t rank = first; rank < std::min(means_.size(), middle + n_nonzeros + 1); ++rank) {
            if (is_nonzero[rank] == 0) changes.push_back(-means_[rank]);
        }
        const auto n_below = static_cast<std::size_t>(std::count(is_nonzero.data(), is_nonzero.data() + first, 0));
        return nth(changes, middle - n_below);
    }

private:
    static constexpr Index absent = std::numeric_limits<Index>::max();

    template <typename Visit>
    void for_each_nonzero(const AnyMatrixView& matrix, std::size_t sample, const Visit& visit) const {
        if (const auto* dense = std::get_if<MatrixView>(&matrix)) {
            for (const Index gene : genes_) {
                if (const double value = (*dense)(gene, sample); value != 0) visit(rank_of_[gene], value);
            }
            return;
        }
        for_each_nonzero_in_sample(matrix, sample, 0, rank_of_.size(), [&](std::size_t gene, double value) {
            if (rank_of_[gene] != absent) visit(rank_of_[gene], value);
        });
    }

    std::vector<Index> genes_;
    std::vector<Index> rank_of_;
    std::vector<double> means_;
};

}  // namespace

std::vector<Index> reference_candidates(const std::vector<char>& is_member) {
    std::vector<Index> others;
    for (Index gene = 0; gene < is_member.size(); ++gene) {
        if (is_member[gene] == 0) others.push_back(gene);
    }
    std::vector<Index> spread(std::min(others.size(), most_references));
    for (std::size_t k = 0; k < spread.size(); ++k) spread[k] = others[k * others.size() / spread.size()];
    return spread;
}

void fit_references(Signatures& signatures, const std::vector<Index>& candidates, const GeneRows& rows) {
    for (const Index gene : candidates) {
        Moments moments;
        auto n_zeros = static_cast<double>(rows.n_samples());
        rows.for_each_nonzero(gene, [&](std::size_t, double value) {
            moments.add(value);
            --n_zeros;
        });
        moments.add(0, n_zeros);
        if (moments.squares() > 0 && std::isfinite(moments.mean())) {
            signatures.reference_genes.push_back(gene);
            signatures.reference_means.push_back(moments.mean());
        }
    }
    if (signatures.reference_genes.size() >= least_references) return;
    signatures.reference_genes.clear();
    signatures.reference_means.clear();
}

std::vector<double> shifts_of(const AnyMatrixView& matrix, const Signatures& signatures, const Execution& execution) {
    std::vector<double> shifts(n_samples_of(matrix));
    if (signatures.reference_genes.empty()) return shifts;
    const References references(signatures, n_genes_of(matrix));
    parallel_rows(shifts.size(), signatures.reference_genes.size(), execution, "scoring",
                  [&](std::size_t sample) { shifts[sample] = references.median_change(matrix, sample); });
    return shifts;
}

}  // namespace genetile
