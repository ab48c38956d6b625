#include "kernels/screen.hpp"

#include "kernels/lanes.hpp"

namespace genetile::kernels {
namespace {

using Codes = std::uint8_t __attribute__((vector_size(vector_bytes)));
using Halves = std::uint16_t __attribute__((vector_size(vector_bytes)));

constexpr std::size_t width = lanes<Words>;
constexpr std::size_t strip_vectors = vector_bytes < 64 ? 4 : 2;
constexpr std::size_t columns_per_byte_sum = 255 / max_cell_loss;
constexpr std::size_t columns_per_half_sum = 1024;

/// Within a vector of codes, byte `b` of word `w` belongs to gene `b * width + w`. Packing and unpacking then need
/// only shifts.
template <typename Steps>
void pack_codes(std::size_t n_genes, const Steps& steps, std::uint8_t* codes) {
    for (std::size_t first = 0; first < round_up(n_genes, strip_vectors * vector_bytes); first += vector_bytes) {
        Words packed{};
        for (std::size_t b = 0; b < 4; ++b) {
            const std::size_t gene = first + b * width;
            packed |= (narrow<Words>(steps(gene), steps(gene + width / 2)) & 0xFFU) << (8 * b);
        }
        store(codes + first, packed);
    }
}

void encode(const ShiftedColumn& input, std::uint8_t* codes) {
    const ShiftedColumn column = input;
    // Adding 1.5 * 2^52 rounds a number to a whole one and leaves that in the low bits, which in a NaN are 0.
    const auto steps = [=](std::size_t gene) {
        const Doubles shifted = load<Doubles>(column.values + gene) - load<Doubles>(column.shifts + gene);
        return shifted * column.steps_per_unit + (0x1.8p52 + code_of_zero);
    };
    const auto directed_steps = [=](std::size_t gene) {
        return load<Doubles>(column.values + gene) * column.sign > 0 ? steps(gene) : 0;
    };
    if (column.sign == 0) {
        pack_codes(column.n_genes, steps, codes);
    } else {
        pack_codes(column.n_genes, directed_steps, codes);
    }
}

/// Sums of bytes, as the sums of 16-bit pairs and of their upper bytes, from which those of the lower bytes follow.
class ByteSums {
public:
    void add(Codes bytes) {
        pairs_ += reinterpret_cast<Halves>(bytes);
        upper_ += reinterpret_cast<Halves>(bytes) >> 8U;
    }

    void write(std::int32_t* totals, bool onto_earlier) const {
        const auto lower = reinterpret_cast<Words>(pairs_ - (upper_ << 8U));
        const auto upper = reinterpret_cast<Words>(upper_);
        const Words by_byte[] = {lower & 0xFFFFU, upper & 0xFFFFU, lower >> 16U, upper >> 16U};
        for (const Words& sums : by_byte) {
            store(totals, onto_earlier ? load<Words>(totals) + sums : sums);
            totals += width;
        }
    }

private:
    Halves pairs_{};
    Halves upper_{};
};

void sum_strip(const std::uint8_t* strip, const ScreenedReference& reference, std::int32_t* losses) {
    const ScreenedColumn* columns = reference.columns;
    const std::size_t n_columns = reference.n_columns;
    const auto window = broadcast<Codes>(reference.window);
    const auto miss = broadcast<Codes>(reference.miss_loss);
    const auto loss = [&](std::size_t column, std::size_t v) {
        const auto codes = load<Codes>(strip + columns[column].start + v * vector_bytes);
        const auto target = reinterpret_cast<Codes>(broadcast<Words>(columns[column].target));
        const auto distance = reinterpret_cast<Codes>(abs(reinterpret_cast<Bytes>(target - codes)));
        // Only AVX-512 compares unsigned bytes.
        if constexpr (vector_bytes == 64) return distance > window ? miss : distance;
        return reinterpret_cast<Bytes>(distance + (INT8_MAX - window)) < 0 ? miss : distance;
    };
    for (std::size_t start = 0; start < n_columns; start += columns_per_half_sum) {
        const std::size_t end = min(n_columns, start + columns_per_half_sum);
        ByteSums sums[strip_vectors];
        std::size_t column = start;
        for (; column + columns_per_byte_sum <= end; column += columns_per_byte_sum) {
            for (std::size_t v = 0; v < strip_vectors; ++v) {
                Codes bytes{};
                for (std::size_t k = 0; k < columns_per_byte_sum; ++k) bytes += loss(column + k, v);
                sums[v].add(bytes);
            }
        }
        for (; column < end; ++column) {
            for (std::size_t v = 0; v < strip_vectors; ++v) sums[v].add(loss(column, v));
        }
        for (std::size_t v = 0; v < strip_vectors; ++v) sums[v].write(losses + v * vector_bytes, start > 0);
    }
}

void sum_losses(const std::uint8_t* codes, std::size_t n_genes, const ScreenedReference* references,
                std::size_t n_references) {
    for (std::size_t first = 0; first < n_genes; first += strip_vectors * vector_bytes) {
        for (std::size_t r = 0; r < n_references; ++r)
            sum_strip(codes + first, references[r], references[r].losses + first);
    }
    for (std::size_t r = 0; r < n_references; ++r) {
        for (std::size_t gene = n_genes; gene % screen_padding != 0; ++gene) references[r].losses[gene] = INT32_MAX;
    }
}

std::size_t count_within(const std::int32_t* losses, std::size_t n_genes, std::int32_t limit) {
    Ints counts{};
    for (std::size_t gene = 0; gene < n_genes; gene += 4 * width) {
        const auto within = [=](std::size_t v) { return load<Ints>(losses + gene + v * width) < limit + 1; };
        counts -= within(0) + within(1) + within(2) + within(3);
    }
    return static_cast<std::size_t>(sum_of_lanes(counts));
}

std::size_t genes_within(const std::int32_t* losses, std::size_t n_genes, std::int32_t limit, std::uint32_t* genes) {
    return list_below(losses, n_genes, limit + 1, genes);
}

}  // namespace

ScreenKernels ScreenKernels::built_for(ThisSet) {
    return {kernels::encode, kernels::sum_losses, kernels::count_within, kernels::genes_within};
}

}  // namespace genetile::kernels
