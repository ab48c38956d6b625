#include "genetile/restore_ties.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "common/nonzeros.hpp"
#include "common/order.hpp"
#include "genetile/gene_moments.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace genetile {
namespace {

constexpr std::string_view phase = "transforming";

using Numbers = std::vector<double>;

bool is_whole(double value) {
    constexpr double first_without_fractions = 0x1p52;
    return !(std::abs(value) < first_without_fractions) || value == static_cast<double>(static_cast<long long>(value));
}

struct Range {
    double least = std::numeric_limits<double>::infinity();
    double greatest = -std::numeric_limits<double>::infinity();
    std::size_t n_nonzeros = 0;
    std::size_t n_fractions = 0;

    void include(double value) {
        least = std::min(least, value);
        greatest = std::max(greatest, value);
    }
};

std::vector<Range> gene_ranges(const AnyMatrixView& matrix, const Execution& execution) {
    std::vector<Range> ranges(n_genes_of(matrix));
    for_each_nonzero(matrix, execution, phase, [&](std::size_t gene, std::size_t, double value) {
        ranges[gene].include(value);
        ++ranges[gene].n_nonzeros;
        if (!is_whole(value)) ++ranges[gene].n_fractions;
    });
    for (Range& range : ranges) {
        if (range.n_nonzeros < n_samples_of(matrix)) range.include(0);
    }
    return ranges;
}

/// The steps in which the values come, as seen in a few samples.
class Resolution {
public:
    Resolution(const AnyMatrixView& matrix, Scale scale) : is_counts_(scale == Scale::counts) {
        constexpr std::size_t values_wanted = 20000;
        std::vector<std::pair<double, std::size_t>> seen;
        for (std::size_t sample = 0; sample < n_samples_of(matrix) && seen.size() < values_wanted; ++sample) {
            for_each_nonzero_in_sample(matrix, sample, 0, n_genes_of(matrix), [&](std::size_t gene, double value) {
                if (!std::isnan(value)) seen.emplace_back(value, gene);
            });
        }
        std::sort(seen.begin(), seen.end());
        Numbers gaps;
        for (std::size_t k = 0; k < seen.size(); ++k) {
            if (k > 0 && seen[k].first == seen[k - 1].first) {
                if (seen[k].second != seen[k - 1].second) is_shared_.back() = 1;
                continue;
            }
            if (k > 0) gaps.push_back(seen[k].first - values_.back());
            values_.push_back(seen[k].first);
            is_shared_.push_back(0);
        }
        if (!gaps.empty()) small_gap_ = nth(gaps, gaps.size() / 10);
    }

    /// Logs of counts come in uneven steps. So where several genes have the value, its nearest neighbour tells.
    [[nodiscard]] double step_at(double value) const {
        if (is_counts_ && is_whole(value)) return 1;
        const auto k =
            static_cast<std::size_t>(std::lower_bound(values_.begin(), values_.end(), value) - values_.begin());
        if (k + 1 >= values_.size() || values_[k] != value || is_shared_[k] == 0) return small_gap_;
        const double above = values_[k + 1] - value;
        return k == 0 ? above : std::min(above, value - values_[k - 1]);
    }

private:
    bool is_counts_;
    /// Distinct and ascending.
    Numbers values_;
    std::vector<char> is_shared_;
    double small_gap_ = 0;
};

/// One of a gene's distinct values, and how often it occurs.
struct Run {
    double value;
    double count;
};

/// Ascending.
std::vector<Run> runs_of(const GeneRows& rows, std::size_t gene) {
    Numbers values;
    values.reserve(rows.n_samples());
    std::size_t n_zeros = rows.n_samples();
    rows.for_each_nonzero(gene, [&](std::size_t, double value) {
        --n_zeros;
        if (!std::isnan(value)) values.push_back(value);
    });
    if (n_zeros > 0) values.push_back(0);
    std::sort(values.begin(), values.end());
    std::vector<Run> runs;
    runs.reserve(values.size());
    for (const double value : values) {
        if (runs.empty() || runs.back().value != value) runs.push_back({value, 0});
        runs.back().count += value == 0 ? static_cast<double>(n_zeros) : 1;
    }
    return runs;
}

/// How many values there are to a `step` just beyond `run`, in the direction of the iterators.
template <typename Iterator>
double density_beyond(Iterator run, const Iterator& end, double step) {
    const double value = run->value;
    if (++run == end) return 0;
    const double reach = std::max(step, std::abs(run->value - value));
    double count = 0;
    for (; run != end && std::abs(run->value - value) <= reach; ++run) count += run->count;
    return count * step / reach;
}

/// Whether a value repeats more often than any of the gene's would by rounding, by Chernoff's bound for a Poisson
/// count.
bool is_beyond_chance(const std::vector<Run>& runs, std::vector<Run>::const_iterator run, double step) {
    constexpr double significance = 0.05;
    constexpr double peak_over_neighbours = 2;
    const double expected =
        peak_over_neighbours * std::max(density_beyond(run, runs.end(), step),
                                        density_beyond(std::make_reverse_iterator(run + 1), runs.rend(), step));
    const double repeats = run->count - 1;
    if (repeats <= expected) return false;
    const double chance = std::exp(repeats - expected + repeats * std::log(expected / repeats));
    return chance * static_cast<double>(runs.size()) < significance;
}

/// Those of a gene's least, greatest and commonest other value that are repeated beyond chance.
Numbers piled_values(const std::vector<Run>& runs, const Resolution& resolution) {
    Numbers piled;
    const auto consider = [&](std::vector<Run>::const_iterator run) {
        if (run->count > 1 && is_beyond_chance(runs, run, resolution.step_at(run->value))) piled.push_back(run->value);
    };
    if (!runs.empty()) consider(runs.begin());
    if (runs.size() > 1) consider(runs.end() - 1);
    if (runs.size() > 2) {
        consider(std::max_element(runs.begin() + 1, runs.end() - 1,
                                  [](const Run& a, const Run& b) { return a.count < b.count; }));
    }
    return piled;
}

/// Where the gene's log values lie in the samples that had that value.
std::vector<std::size_t> positions_with(const AnyMatrixView& original, const GeneRows& rows, std::size_t gene,
                                        double value) {
    std::vector<std::size_t> positions;
    if (const auto* dense = std::get_if<MatrixView>(&original)) {
        for (std::size_t sample = 0; sample < dense->n_samples; ++sample) {
            if ((*dense)(gene, sample) == value) positions.push_back(gene * dense->n_samples + sample);
        }
    } else if (value != 0) {
        const auto& sparse = std::get<SparseMatrixView>(original);
        rows.for_each_nonzero(gene, [&](std::size_t sample, double stored) {
            if (stored == value) positions.push_back(static_cast<std::size_t>(position_of(sparse, gene, sample)));
        });
    }
    return positions;
}

}  // namespace

std::vector<Tie> restore_ties(const AnyMatrixView& original, Scale scale, double* logs, const Execution& execution) {
    require_valid(original);
    const std::vector<Range> ranges = gene_ranges(original, execution);
    Range whole;
    for (const Range& range : ranges) {
        whole.least = std::min(whole.least, range.least);
        whole.greatest = std::max(whole.greatest, range.greatest);
        whole.n_fractions += range.n_fractions;
    }
    const bool seeks_piles = scale != Scale::counts || whole.n_fractions > 0;
    const auto resolution = seeks_piles ? std::make_optional<Resolution>(original, scale) : std::nullopt;
    // Some gene has to hold the least value and the greatest, so it takes two genes to show a limit.
    const auto is_shared = [&](double Range::* end) {
        return std::count_if(ranges.begin(), ranges.end(), [&](const Range& own) { return own.*end == whole.*end; }) >
               1;
    };
    // No factor moves a zero, unless it is a logarithm.
    const bool has_floor = is_shared(&Range::least) && (whole.least != 0 || is_logarithmic(scale));
    const bool has_ceiling = is_shared(&Range::greatest);
    const auto limits_reached = [&](std::size_t gene) {
        Numbers limits;
        if (has_floor && ranges[gene].least == whole.least) limits.push_back(whole.least);
        if (has_ceiling && ranges[gene].greatest == whole.greatest) limits.push_back(whole.greatest);
        return limits;
    };
    std::vector<char> wanted(ranges.size());
    for (std::size_t gene = 0; gene < wanted.size(); ++gene) {
        wanted[gene] = seeks_piles || !limits_reached(gene).empty() ? 1 : 0;
    }

    const GeneRows rows(original, wanted, execution, phase);
    std::vector<std::vector<Tie>> by_gene(ranges.size());
    parallel_rows(ranges.size(), rows.n_samples(), execution, phase, [&](std::size_t gene) {
        Numbers values = resolution ? piled_values(runs_of(rows, gene), *resolution) : Numbers();
        for (const double limit : limits_reached(gene)) values.push_back(limit);
        for (const double value : values) {
            const std::vector<std::size_t> positions = positions_with(original, rows, gene, value);
            Moments moments;
            for (const std::size_t position : positions) moments.add(logs[position]);
            if (!(moments.squares() > 0)) continue;
            for (const std::size_t position : positions) logs[position] = moments.mean();
            by_gene[gene].push_back({static_cast<Index>(gene), value, moments.mean()});
        }
    });
    std::vector<Tie> ties;
    for (const std::vector<Tie>& own : by_gene) ties.insert(ties.end(), own.begin(), own.end());
    return ties;
}

void apply_ties(const AnyMatrixView& original, const std::vector<Tie>& ties, double* logs, const Execution& execution) {
    require_valid(original);
    std::vector<char> wanted(n_genes_of(original));
    for (const Tie& tie : ties) {
        require(tie.gene < wanted.size(), "a gene lies outside the matrix");
        wanted[tie.gene] = 1;
    }
    const GeneRows rows(original, wanted, execution, phase);
    for (const Tie& tie : ties) {
        for (const std::size_t position : positions_with(original, rows, tie.gene, tie.value)) {
            logs[position] = tie.log_value;
        }
    }
}

}  // namespace genetile
