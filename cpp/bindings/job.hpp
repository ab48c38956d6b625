#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "convert.hpp"

namespace genetile::bindings {

/// Adds the class `Job` to the module, as `genetile.execution.driver` wants it.
template <typename Job, typename Options>
void bind_job(const py::module_& module) {
    using Records = py::array_t<std::uint32_t, py::array::c_style>;
    py::class_<Job> job_class(module, "Job");
    job_class.def(
        py::init([](const py::object& values, const Options& options, unsigned n_threads, const py::object& report) {
            const auto make = [&](const auto& matrix) {
                return without_gil(n_threads, report,
                                   [&](const Execution& execution) { return Job(matrix, options, execution); });
            };
            if constexpr (std::is_constructible_v<Job, SparseMatrixView, Options>) {
                return with_view(values, make);
            } else {
                return make(view_of(values.cast<DoubleArray>()));
            }
        }));
    job_class.def_property_readonly("n_units", &Job::n_units);
    job_class.def(
        "scan", [](const Job& job, std::size_t begin, std::size_t end, unsigned n_threads, const py::object& report) {
            return to_array(without_gil(n_threads, report,
                                        [&](const Execution& execution) { return job.scan(begin, end, execution); }));
        });
    job_class.def("finish", [](const Job& job, const Records& records, unsigned n_threads, const py::object& report) {
        const auto n_words = static_cast<std::size_t>(records.size());
        return without_gil(n_threads, report,
                           [&](const Execution& execution) { return job.finish(records.data(), n_words, execution); });
    });
}

}  // namespace genetile::bindings
