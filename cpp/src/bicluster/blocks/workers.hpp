#pragma once

#include <vector>

#include "bicluster/blocks/fit.hpp"
#include "parallel.hpp"

namespace genetile::search::blocks {

/// The threads of one call, each with its own `Refiner`.
class Workers {
public:
    Workers(const Background& background, Model model, const Execution& execution)
        : background_(background), model_(model), execution_(execution) {}

    /// How many of so many tasks run at once.
    std::size_t count(std::size_t n_tasks) const { return worker_count(n_tasks, execution_); }

    /// Runs `body(task, refiner)` for each task, in any order.
    template <typename Body>
    void for_each(std::size_t n_tasks, std::string_view phase, const Body& body) {
        while (refiners_.size() < count(n_tasks)) refiners_.emplace_back(background_, model_);
        parallel_for(n_tasks, execution_, phase,
                     [&](std::size_t task, unsigned worker) { body(task, refiners_[worker]); });
    }

private:
    const Background& background_;
    Model model_;
    const Execution& execution_;
    std::vector<Refiner> refiners_;
};

}  // namespace genetile::search::blocks
