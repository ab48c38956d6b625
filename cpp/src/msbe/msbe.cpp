#include "genetile/msbe.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "common/overlap.hpp"
#include "msbe/reference_search.hpp"
#include "msbe/thresholds.hpp"
#include "parallel.hpp"
#include "random.hpp"
#include "require.hpp"

namespace genetile {
namespace {

/// Units are searched so many at a time, which bounds the memory that their candidates take before they are merged.
constexpr std::size_t units_per_round = 64;

MsbeOptions validated(const MsbeOptions& options) {
    require(options.model != Model::shift_scale, "msbe takes the constant or the additive model");
    validate(options.similarity);
    require_option(options.gamma >= 0 && with_tolerance(options.gamma) <= 1 + options.similarity.beta, "gamma",
                   "must be from 0 to 1 + beta, the most that a cell can score");
    require_option(options.gamma_e.value_or(0) >= 0 && std::isfinite(options.gamma_e.value_or(0)), "gamma_e",
                   "must be finite and not negative");
    require_option(options.max_overlap >= 0 && options.max_overlap <= 1, "max_overlap", "must be from 0 to 1");
    require_option(options.max_biclusters > 0, "max_biclusters", "must be at least 1");
    return options;
}

/// Ascending and without repeats.
std::vector<Index> choose(const References& references, std::size_t available, Random random) {
    std::vector<Index> chosen;
    if (const auto* drawn = std::get_if<Drawn>(&references)) {
        for (Index next = 0; next < available; ++next) {
            if (random.below(available - next) < drawn->count - chosen.size()) chosen.push_back(next);
        }
    } else {
        chosen = std::get<std::vector<Index>>(references);
        std::sort(chosen.begin(), chosen.end());
        chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
    }
    require(!chosen.empty(), "there must be at least one reference gene, and one reference sample");
    require(chosen.back() < available, "a reference gene or sample is beyond the matrix");
    return chosen;
}

struct Ranked {
    Index area;
    float merit;
    Index position;
};

std::vector<Ranked> largest_first(const CandidateStore& candidates, const ProgressMonitor& monitor) {
    std::vector<Ranked> order(candidates.size());
    for (Index k = 0; k < order.size(); ++k)
        order[k] = {static_cast<Index>(candidates.area(k)), candidates.merit(k), k};
    std::stable_sort(order.begin(), order.end(), [&](const Ranked& a, const Ranked& b) {
        monitor.check();
        return std::tie(a.area, a.merit) > std::tie(b.area, b.merit);
    });
    return order;
}

}  // namespace

/// A unit is one reference sample with one block of the reference genes.
struct MsbeJob::Plan {
    Plan(const MatrixView& matrix, const MsbeOptions& given, const Execution& execution)
        : options(validated(given)),
          scaled(matrix, execution),
          genes(choose(options.reference_genes, matrix.n_genes, Random(options.seed, 0))),
          samples(is_additive() ? choose(options.reference_samples, matrix.n_samples, Random(options.seed, 1))
                                : std::vector<Index>{0}),
          n_blocks((genes.size() + max_group_size - 1) / max_group_size),
          fixed_point(scaled, options.model, options.similarity.direction, execution) {}

    bool is_additive() const { return options.model == Model::additive; }
    CandidateStore empty_store() const { return {scaled.n_genes(), scaled.n_samples(), sizeof(Origin)}; }

    Reference reference(Index gene, Index sample, double threshold = 0) const {
        return {gene, is_additive() ? std::optional(sample) : std::nullopt, threshold};
    }

    std::size_t references_before(std::size_t unit) const { return unit * genes.size() / n_blocks; }

    ReferenceGroup references_of(std::size_t unit) const {
        ReferenceGroup group;
        for (std::size_t k = references_before(unit); k < references_before(unit + 1); ++k) {
            group.push_back(reference(genes[k % genes.size()], samples[k / genes.size()]));
        }
        return group;
    }

    void search(std::size_t begin, std::size_t end, unsigned n_threads, ProgressMonitor& monitor,
                CandidateStore& found) const;
    MsbeBicluster describe(Tile tile, const Origin& origin) const;

    MsbeOptions options;
    ScaledMatrix scaled;
    std::vector<Index> genes;
    std::vector<Index> samples;
    std::size_t n_blocks;
    FixedPointMatrix fixed_point;
};

void MsbeJob::Plan::search(std::size_t begin, std::size_t end, unsigned n_threads, ProgressMonitor& monitor,
                           CandidateStore& found) const {
    const Execution execution{n_threads, [&](const Progress&) {
                                  monitor.check();
                                  return true;
                              }};
    std::vector<ReferenceGroup> groups;
    for (std::size_t unit = begin; unit < end; ++unit) groups.push_back(references_of(unit));
    set_thresholds(scaled, options.similarity.alpha, groups, execution);

    std::vector<Batch> batches;
    for (const ReferenceGroup& group : groups) {
        monitor.advance(group.size() - split_into_batches(scaled, group, batches));
    }

    std::vector<std::unique_ptr<ReferenceSearch>> searches(worker_count(batches.size(), execution));
    std::vector<std::vector<std::uint32_t>> records(batches.size());
    parallel_for(batches.size(), execution, "searching", [&](std::size_t task, unsigned worker) {
        if (!searches[worker])
            searches[worker] = std::make_unique<ReferenceSearch>(scaled, fixed_point, options, monitor);
        CandidateStore of_batch = empty_store();
        searches[worker]->search(batches[task], of_batch);
        records[task] = of_batch.records();
    });
    for (const auto& of_batch : records) found.add_records(of_batch.data(), of_batch.size());
}

MsbeBicluster MsbeJob::Plan::describe(Tile tile, const Origin& origin) const {
    require(origin.gene < scaled.n_genes() && origin.sample < scaled.n_samples() && !tile.genes.empty() &&
                !tile.samples.empty(),
            "the candidate records are damaged, or come from another search");
    const Reference source = reference(origin.gene, origin.sample, origin.threshold);
    return {measure(std::move(tile), Similarity(scaled, source, options.similarity)), source.gene, source.sample};
}

MsbeJob::MsbeJob(const MatrixView& matrix, const MsbeOptions& options, const Execution& execution)
    : plan_(std::make_shared<const Plan>(matrix, options, execution)) {}

std::size_t MsbeJob::n_units() const { return plan_->samples.size() * plan_->n_blocks; }

std::vector<std::uint32_t> MsbeJob::scan(std::size_t begin, std::size_t end, const Execution& execution) const {
    require(begin <= end && end <= n_units(), "the units to scan are beyond the job");
    CandidateStore found = plan_->empty_store();
    ProgressMonitor monitor;
    monitor.run(execution, "searching", plan_->references_before(end) - plan_->references_before(begin), [&] {
        for (std::size_t first = begin; first < end; first += units_per_round) {
            plan_->search(first, std::min(end, first + units_per_round), execution.n_threads, monitor, found);
        }
    });
    return std::move(found).records();
}

std::vector<MsbeBicluster> MsbeJob::finish(const std::uint32_t* records, std::size_t n_words,
                                           const Execution& execution) const {
    CandidateStore candidates = plan_->empty_store();
    candidates.add_records(records, n_words);
    std::vector<MsbeBicluster> kept;
    ProgressMonitor monitor;
    monitor.run(execution, "filtering", candidates.size(), [&] {
        OverlapFilter filter(plan_->scaled.n_genes(), plan_->options.max_overlap);
        for (const Ranked& candidate : largest_first(candidates, monitor)) {
            Tile tile = candidates.tile(candidate.position);
            if (filter.admit(tile))
                kept.push_back(plan_->describe(std::move(tile), candidates.payload<Origin>(candidate.position)));
            if (kept.size() == plan_->options.max_biclusters) break;
            monitor.advance(1);
        }
    });
    return kept;
}

std::vector<MsbeBicluster> msbe(const MatrixView& matrix, const MsbeOptions& options, const Execution& execution) {
    const MsbeJob job(matrix, options, execution);
    const std::vector<std::uint32_t> records = job.scan(0, job.n_units(), execution);
    return job.finish(records.data(), records.size(), execution);
}

}  // namespace genetile
