#include "kernels/line_fit.hpp"

#include "kernels/vector.hpp"

// Each lane holds one line and nothing is summed across lanes, so every instruction set gives the same bits.

namespace genetile::kernels {
namespace {

constexpr std::size_t width = lanes<Floats>;
/// Two vectors at a time hide the latency of each other's sums and divisions.
constexpr std::size_t n_vectors = 2;
constexpr float tiny = 1e-12F;

/// `values` where `test` is a number, and 0 where it is NaN.
Floats where_known(Floats test, Floats values) {
    return test == test ? values : Floats{};  // NOLINT(misc-redundant-expression)
}

/// A weighted least-squares fit in each lane, improved one round at a time.
template <Freedom freedom>
class Regression {
public:
    Floats slope{};
    Floats intercept{};
    Floats variance{};

    Floats residual(Floats value, float weight) const {
        if constexpr (has_slope) value -= slope * weight;
        if constexpr (has_intercept) value -= intercept;
        return value;
    }

    /// Takes in a residual `r` with the weight `w`, at a member whose own weight is `u`.
    void add(Floats w, Floats r, float u) {
        const Floats wr = w * r;
        w_ += w;
        wrr_ += wr * r;
        if constexpr (has_intercept) wr_ += wr;
        if constexpr (has_slope) wur_ += wr * u;
        if constexpr (has_slope) wuu_ += w * (u * u);
        if constexpr (has_slope && has_intercept) wu_ += w * u;
    }

    /// Takes in a value with the weight 1, unless it is NaN.
    void add_known(Floats value, float u) {
        const auto is_known = value == value;  // NOLINT(misc-redundant-expression)
        w_ = is_known ? w_ + 1.0F : w_;
        wrr_ = is_known ? wrr_ + value * value : wrr_;
        if constexpr (has_intercept) wr_ = is_known ? wr_ + value : wr_;
        if constexpr (has_slope) wur_ = is_known ? wur_ + value * u : wur_;
        if constexpr (has_slope) wuu_ = is_known ? wuu_ + u * u : wuu_;
        if constexpr (has_slope && has_intercept) wu_ = is_known ? wu_ + u : wu_;
    }

    Floats total_weight() const { return w_; }

    void solve() {
        const Floats per_weight = 1.0F / (w_ + tiny);
        if constexpr (has_intercept) {
            intercept += wr_ * per_weight;
            wrr_ -= wr_ * wr_ * per_weight;
        }
        if constexpr (has_slope && has_intercept) {
            // The small ridge keeps the slope finite where the members' weights barely differ.
            wuu_ = wuu_ * 1.0001F - wu_ * wu_ * per_weight;
            wur_ -= wu_ * wr_ * per_weight;
        }
        if constexpr (has_slope) {
            const Floats step = wur_ / (wuu_ + tiny);
            slope += step;
            wrr_ -= step * wur_;
            if constexpr (has_intercept) intercept -= step * wu_ * per_weight;
        }
        variance = wrr_ * per_weight;
        w_ = wu_ = wuu_ = wr_ = wur_ = wrr_ = Floats{};
    }

private:
    static constexpr bool has_slope = freedom == Freedom::slope || freedom == Freedom::both;
    static constexpr bool has_intercept = freedom == Freedom::intercept || freedom == Freedom::both;

    Floats w_{}, wu_{}, wuu_{}, wr_{}, wur_{}, wrr_{};
};

template <Freedom freedom>
void fit_lines(const LineFit job) {  // NOLINT(performance-unnecessary-value-param): a copy cannot alias the outputs
    const auto one = broadcast<Floats>(1.0F);
    const auto least_scale = broadcast<Floats>(job.outlying_square * job.variance / 4);  // Half an outlier's residual.
    const float precision = 1 / job.variance;
    for (std::size_t first = 0; first < job.n_lines; first += n_vectors * width) {
        const auto for_cells = [&](const auto& visit) {
            for (const Member* member = job.members; member != job.members + job.n_members; ++member) {
                for (std::size_t v = 0; v < n_vectors; ++v) {
                    visit(*member, v, load<Floats>(member->values + first + v * width));
                }
            }
        };
        Regression<freedom> lines[n_vectors];  // NOLINT(*-avoid-c-arrays)
        for_cells([&](const Member& member, std::size_t v, Floats value) {
            lines[v].add_known(value - member.shift, member.weight);
        });
        for (auto& line : lines) line.solve();

        for (unsigned round = 0; freedom != Freedom::none && round < job.n_reweightings; ++round) {
            for (auto& line : lines) line.variance = max(line.variance, least_scale);
            for_cells([&](const Member& member, std::size_t v, Floats value) {
                const Floats r = lines[v].residual(value - member.shift, member.weight);
                const Floats root = where_known(value, lines[v].variance / (lines[v].variance + r * r));
                lines[v].add(root * root, where_known(value, r), member.weight);
            });
            for (auto& line : lines) line.solve();
        }

        LineResults<Floats> sums[n_vectors] = {};  // NOLINT(*-avoid-c-arrays)
        for_cells([&](const Member& member, std::size_t v, Floats value) {
            const auto of_line = [&](const float* effect) { return load<Floats>(effect + first + v * width); };
            const Floats z = (value - member.effects.level - of_line(job.lines.level)) * member.effects.inverse_spread *
                             of_line(job.lines.inverse_spread);
            const Floats r = lines[v].residual(value - member.shift, member.weight);
            const Floats gain = 0.5F * (min(z * z, broadcast<Floats>(job.outlying_square)) - r * r * precision) +
                                (of_line(job.lines.log_spread) + (member.effects.log_spread + job.log_peak));
            const auto is_inlier = gain > job.log_outlier_share;
            sums[v].gain = is_inlier ? sums[v].gain + gain : sums[v].gain;
            sums[v].squares = is_inlier ? sums[v].squares + r * r : sums[v].squares;
            sums[v].n_inliers = is_inlier ? sums[v].n_inliers + one : sums[v].n_inliers;
            sums[v].n_outliers = gain <= job.log_outlier_share ? sums[v].n_outliers + one : sums[v].n_outliers;
        });
        for (std::size_t v = 0; v < n_vectors; ++v) {
            const std::size_t line = first + v * width;
            store(job.results.slope + line, lines[v].slope);
            store(job.results.intercept + line, lines[v].intercept);
            store(job.results.gain + line, sums[v].gain + sums[v].n_outliers * job.log_outlier_share);
            store(job.results.n_inliers + line, sums[v].n_inliers);
            store(job.results.n_outliers + line, sums[v].n_outliers);
            store(job.results.squares + line, sums[v].squares);
        }
    }
}

template <Freedom freedom>
void screen_lines(const LineFit job) {  // NOLINT(performance-unnecessary-value-param): as above
    const float precision = 1 / job.variance;
    for (std::size_t first = 0; first < job.n_lines; first += width) {
        Regression<freedom> line;
        Floats squares{};
        const auto level = load<Floats>(job.lines.level + first);
        for (const Member* member = job.members; member != job.members + job.n_members; ++member) {
            const auto value = load<Floats>(member->values + first);
            line.add_known(value - member->shift, member->weight);
            const Floats deviation = (value - member->effects.level - level) * member->effects.inverse_spread;
            squares += max(deviation * deviation, Floats{});
        }
        const Floats count = line.total_weight();
        line.solve();
        const auto inverse_spread = load<Floats>(job.lines.inverse_spread + first);
        const Floats unusual = line.intercept - job.usual_intercept;
        const Floats per_cell =
            load<Floats>(job.lines.log_spread + first) + job.log_peak - 0.5F * precision * line.variance;
        store(job.results.slope + first, line.slope);
        store(job.results.intercept + first, line.intercept);
        store(job.results.gain + first,
              count * per_cell + 0.5F * (squares * inverse_spread * inverse_spread - unusual * unusual));
    }
}

/// The search spends most time here, so it takes a missing value for the member's level, and the members' spreads for
/// equal. With `y = value - level` and `q = shift - level`, the gain then follows from the sums of y, y^2 and y q.
void screen_intercepts(const LineFit job) {  // NOLINT(performance-unnecessary-value-param): as above
    const Member* const end = job.members + job.n_members;
    const auto count = static_cast<float>(job.n_members);
    float mean_q = 0;
    float background_precision = 0;
    for (const Member* member = job.members; member != end; ++member) {
        mean_q += (member->shift - member->effects.level) / count;
        background_precision += member->effects.inverse_spread * member->effects.inverse_spread / count;
    }
    const float precision = 1 / job.variance;
    for (std::size_t first = 0; first < job.n_lines; first += n_vectors * width) {
        Floats y[n_vectors] = {};   // NOLINT(*-avoid-c-arrays)
        Floats yy[n_vectors] = {};  // NOLINT(*-avoid-c-arrays)
        Floats yq[n_vectors] = {};  // NOLINT(*-avoid-c-arrays)
        for (const Member* member = job.members; member != end; ++member) {
            const float q = member->shift - member->effects.level - mean_q;
            for (std::size_t v = 0; v < n_vectors; ++v) {
                const auto value = load<Floats>(member->values + first + v * width);
                const Floats own = where_known(value, value - member->effects.level);
                y[v] += own;
                yy[v] += own * own;
                yq[v] += own * q;
            }
        }
        for (std::size_t v = 0; v < n_vectors; ++v) {
            const std::size_t line = first + v * width;
            const auto inverse_spread = load<Floats>(job.lines.inverse_spread + line);
            const Floats mean = y[v] * (1 / count);
            const Floats intercept = mean - mean_q;
            const Floats unusual = intercept - job.usual_intercept;
            const Floats misfit = (yy[v] - y[v] * mean - 2 * yq[v]) * precision + unusual * unusual;
            const Floats outlying = yy[v] * (inverse_spread * inverse_spread * background_precision);
            store(job.results.intercept + line, intercept);
            store(job.results.gain + line,
                  count * load<Floats>(job.lines.log_spread + line) + 0.5F * (outlying - misfit));
        }
    }
}

void screen_any(const LineFit& job) {
    if (job.freedom == Freedom::none) return screen_lines<Freedom::none>(job);
    return job.freedom == Freedom::intercept ? screen_intercepts(job) : screen_lines<Freedom::both>(job);
}

void fit_any(const LineFit& job) {
    switch (job.freedom) {
        case Freedom::none:
            return fit_lines<Freedom::none>(job);
        case Freedom::intercept:
            return fit_lines<Freedom::intercept>(job);
        case Freedom::slope:
            return fit_lines<Freedom::slope>(job);
        case Freedom::both:
            return fit_lines<Freedom::both>(job);
    }
}

}  // namespace

LineFitKernels LineFitKernels::built_for(ThisSet) { return {fit_any, screen_any}; }

}  // namespace genetile::kernels
