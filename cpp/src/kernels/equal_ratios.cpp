#include "kernels/equal_ratios.hpp"

#include "kernels/lanes.hpp"

namespace genetile::kernels {
namespace {

constexpr std::size_t width = lanes<Floats>;

using Counts = std::uint8_t __attribute__((vector_size(vector_bytes)));

/// Maps each ratio into (-1, 1), and so to a bin. The bin after the last takes NaN.
template <bool has_third>
void assign_bins(const RatioBinning job) {  // NOLINT(performance-unnecessary-value-param): a copy cannot alias `bins`
    const auto n_bins = broadcast<Floats>(static_cast<float>(job.n_bins));
    for (std::size_t gene = 0; gene < job.n_genes; gene += width) {
        const auto first = load<Floats>(job.first + gene);
        Floats rise = load<Floats>(job.second + gene) - first;
        const Floats run = has_third ? load<Floats>(job.third + gene) - first : broadcast<Floats>(1.0F);
        rise = run < 0 ? -rise : rise;
        const Floats place = (1 + rise / (abs(rise) + abs(run))) * (n_bins / 2);
        store(job.bins + gene, __builtin_convertvector(min(place, n_bins), Ints));
    }
}

/// The first bin with the highest count. Leaves the counts at 0.
std::uint32_t take_fullest(std::uint8_t* counts, std::size_t n_bins) {
    std::uint32_t fullest = 0;
    Counts most{};
    for (std::size_t first = 0; first < n_bins; first += vector_bytes) {
        const auto some = load<Counts>(counts + first);
        if (lane_bits(reinterpret_cast<Ints>(max(some, most)) != reinterpret_cast<Ints>(most)) != 0) {
            most = reduce(some, max<Counts>);
            fullest = static_cast<std::uint32_t>(first);
            while (counts[fullest] != most[0]) ++fullest;
        }
        store(counts + first, Counts{});
    }
    return fullest;
}

std::size_t find_fullest(const RatioBinning& given) {
    const RatioBinning job = given;  // A copy cannot alias the counts.
    (job.third != nullptr ? assign_bins<true> : assign_bins<false>)(job);
#pragma GCC unroll 8
    for (std::size_t gene = 0; gene < job.n_genes; ++gene) ++job.counts[job.bins[gene]];
    job.counts[job.n_bins] = 0;
    const std::uint32_t fullest = take_fullest(job.counts, job.n_bins);
    std::size_t count = 0;
    for (std::uint32_t first = 0; first < job.n_genes; first += width) {
        for (std::uint32_t bits = lane_bits(load<Words>(job.bins + first) == fullest); bits != 0; bits &= bits - 1) {
            const std::uint32_t gene = first + static_cast<std::uint32_t>(__builtin_ctz(bits));
            if (gene < job.n_genes && count < job.most_members) job.members[count++] = gene;
        }
    }
    return count;
}

}  // namespace

EqualRatioKernels EqualRatioKernels::built_for(ThisSet) { return {find_fullest}; }

}  // namespace genetile::kernels
