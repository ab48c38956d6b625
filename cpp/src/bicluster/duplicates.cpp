#include "bicluster/duplicates.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <set>

#include "common/order.hpp"
#include "parallel.hpp"
#include "random.hpp"

namespace genetile::search {
namespace {

/// Off, on, and on in two blocks at once.
constexpr std::size_t few_values = 3;

std::uint64_t bits_of(double value) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    if (value == 0) return 0;  // of either sign
    return std::isnan(value) ? 1 : bits;
}

/// Calls `visit(sample, bits)` for a gene's stored values, and returns how many there are.
template <typename Visit>
std::size_t for_each_stored(const MatrixView& matrix, std::size_t gene, const Visit& visit) {
    for (std::size_t sample = 0; sample < matrix.n_samples; ++sample) visit(sample, bits_of(matrix(gene, sample)));
    return matrix.n_samples;
}

template <typename Visit>
std::size_t for_each_stored(const SparseRows& rows, std::size_t gene, const Visit& visit) {
    const Row row = rows[gene];
    for (std::size_t k = 0; k < row.size; ++k) visit(row.samples[k], bits_of(row.values[k]));
    return row.size;
}

template <typename Matrix>
bool has_few_values(const Matrix& matrix, std::size_t gene) {
    std::set<std::uint64_t> values;
    const auto note = [&](std::size_t /*sample*/, std::uint64_t bits) {
        if (values.size() <= few_values) values.insert(bits);
    };
    if (for_each_stored(matrix, gene, note) < matrix.n_samples) values.insert(bits_of(0));
    return values.size() <= few_values;
}

template <typename Matrix>
bool is_noise_free(const Matrix& matrix, std::size_t n_genes) {
    std::size_t count = 0;
    for (std::size_t gene = 0; gene < n_genes; ++gene) count += has_few_values(matrix, gene) ? 1 : 0;
    return 2 * count > n_genes;
}

using Hashes = std::vector<std::uint64_t>;

/// The hashes of the genes and of the samples, from one pass. Each is a sum of its cells' hashes times random odd
/// numbers, so it can be gathered in any order, and a zero adds nothing.
template <typename Matrix>
std::pair<Hashes, Hashes> hash_lines(const Matrix& matrix, std::size_t n_genes, const Execution& execution) {
    constexpr std::size_t band = 64;
    Hashes multipliers(std::max(n_genes, matrix.n_samples));
    std::generate(multipliers.begin(), multipliers.end(),
                  [random = Random(0)]() mutable { return random.bits() | 1U; });
    const std::size_t n_tasks = (n_genes + band - 1) / band;
    Hashes genes(n_genes);
    std::vector<Hashes> samples(worker_count(n_tasks, execution), Hashes(matrix.n_samples));
    parallel_for(n_tasks, execution, "preparing", [&](std::size_t task, unsigned worker) {
        for (std::size_t gene = task * band; gene < std::min(n_genes, (task + 1) * band); ++gene) {
            std::uint64_t sum = 0;
            for_each_stored(matrix, gene, [&, own = multipliers[gene]](std::size_t sample, std::uint64_t bits) {
                const std::uint64_t cell = Random::mix(bits);
                sum += cell * multipliers[sample];
                samples[worker][sample] += cell * own;
            });
            genes[gene] = sum;
        }
    });
    for (std::size_t worker = 1; worker < samples.size(); ++worker) {
        std::transform(samples[0].begin(), samples[0].end(), samples[worker].begin(), samples[0].begin(),
                       std::plus<>());
    }
    return {std::move(genes), std::move(samples[0])};
}

/// Lines are equal if their 64-bit hashes are.
template <typename IsDiscrete>
Distinct distinct_by(const Hashes& hashes, const IsDiscrete& is_discrete) {
    const std::vector<Index> order = order_by(hashes.size(), [&](Index line) { return hashes[line]; });
    std::vector<Index> originals(order.size());
    for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
        while (end < order.size() && hashes[order[end]] == hashes[order[first]]) ++end;
        const bool is_block = end - first >= smallest_side && is_discrete(order[first]);
        for (std::size_t k = first; k < end; ++k) originals[order[k]] = order[is_block ? k : first];
    }
    Distinct distinct{{}, std::vector<Index>(order.size())};
    for (Index line = 0; line < originals.size(); ++line) {
        distinct.places[line] = originals[line] == line ? distinct.firsts.size() : distinct.places[originals[line]];
        if (originals[line] == line) distinct.firsts.push_back(line);
    }
    return distinct;
}

template <typename Matrix>
DistinctLines find_distinct(const Matrix& matrix, std::size_t n_genes, const Execution& execution) {
    const auto [gene_hashes, sample_hashes] = hash_lines(matrix, n_genes, execution);
    std::optional<bool> noise_free;
    return {distinct_by(gene_hashes, [&](Index gene) { return has_few_values(matrix, gene); }),
            distinct_by(sample_hashes, [&](Index /*sample*/) {
                if (!noise_free) noise_free = is_noise_free(matrix, n_genes);
                return *noise_free;
            })};
}

/// Replaces the members by all that have their places, and repeats each one's figures to match.
void expand(std::vector<Index>& members, const Distinct& lines, const std::vector<std::vector<double>*>& figures) {
    if (!lines.has_copies()) return;
    std::vector<std::size_t> member_at(lines.firsts.size(), members.size());
    for (std::size_t k = 0; k < members.size(); ++k) member_at[members[k]] = k;
    std::vector<Index> copies;
    std::vector<std::vector<double>> repeated(figures.size());
    for (Index line = 0; line < lines.places.size(); ++line) {
        const std::size_t member = member_at[lines.places[line]];
        if (member == members.size()) continue;
        copies.push_back(line);
        for (std::size_t f = 0; f < figures.size(); ++f) repeated[f].push_back((*figures[f])[member]);
    }
    members = std::move(copies);
    for (std::size_t f = 0; f < figures.size(); ++f) *figures[f] = std::move(repeated[f]);
}

}  // namespace

DistinctLines distinct_lines(const MatrixView& matrix, const Execution& execution) {
    return find_distinct(matrix, matrix.n_genes, execution);
}

DistinctLines distinct_lines(const SparseRows& rows, const Execution& execution) {
    return find_distinct(rows, rows.n_rows(), execution);
}

void add_copies(Bicluster& found, const DistinctLines& lines) {
    expand(found.tile.genes, lines.genes, {&found.gene_strength, &found.gene_slopes});
    expand(found.tile.samples, lines.samples, {&found.sample_strength});
}

}  // namespace genetile::search
