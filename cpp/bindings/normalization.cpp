#include <pybind11/native_enum.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <variant>

#include "convert.hpp"
#include "genetile/centralize.hpp"
#include "genetile/value_range.hpp"

namespace genetile::bindings {
namespace {

template <typename Row, typename Base, typename Field>
py::array_t<Field> column(const std::vector<Row>& rows, Field Base::* field) {
    py::array_t<Field> values(static_cast<py::ssize_t>(rows.size()));
    std::transform(rows.begin(), rows.end(), values.mutable_data(), [&](const Row& row) { return row.*field; });
    return values;
}

py::dict to_tables(const Centralization& fit) {
    using namespace py::literals;
    const auto& samples = fit.samples;
    const auto& pairs = fit.pairs;
    return py::dict(
        "samples"_a = py::dict(
            "factor"_a = to_array(fit.factors), "standard_error"_a = to_array(fit.standard_errors),
            "n_genes"_a = column(samples, &SampleFit::n_genes), "n_pairs"_a = column(samples, &SampleFit::n_pairs),
            "spread"_a = column(samples, &SampleFit::spread), "misfit"_a = column(samples, &SampleFit::misfit),
            "poor_fit"_a = column(samples, &SampleFit::poor_fit)),
        "genes"_a = py::dict("weight"_a = to_array(fit.gene_weights)),
        "pairs"_a = py::dict(
            "sample_a"_a = column(pairs, &PairFit::a), "sample_b"_a = column(pairs, &PairFit::b),
            "log2_ratio"_a = column(pairs, &PairFit::log2_ratio), "variance"_a = column(pairs, &PairFit::variance),
            "n_genes"_a = column(pairs, &PairFit::n_genes), "residual"_a = column(pairs, &PairFit::residual)));
}

py::dict run_centralize(const py::object& values, const CentralizeOptions& options, unsigned n_threads,
                        const py::object& report) {
    const AnyMatrix held(values);
    const AnyMatrixView& view = held.view();
    return to_tables(without_gil(n_threads, report,
                                 [&](const Execution& execution) { return centralize(view, options, execution); }));
}

py::dict run_place_samples(const py::object& fresh, const py::object& fitted, const std::vector<double>& factors,
                           const CentralizeOptions& options, unsigned n_threads, const py::object& report) {
    const AnyMatrix held_fresh(fresh);
    const AnyMatrix held_fitted(fitted);
    return to_tables(without_gil(n_threads, report, [&](const Execution& execution) {
        return place_samples(held_fresh.view(), held_fitted.view(), factors, options, execution);
    }));
}

py::array run_normalize(const py::object& values, const std::vector<double>& factors, Scale scale, unsigned n_threads,
                        const py::object& report) {
    const AnyMatrix held(values);
    const AnyMatrixView& view = held.view();
    py::array out;
    if (const auto* dense = std::get_if<MatrixView>(&view)) {
        const std::vector<std::size_t> shape{dense->n_genes, dense->n_samples};
        out = dense->gene_stride == 1 ? py::array(py::array_t<double, py::array::f_style>(shape)) : Flat<double>(shape);
    } else {
        const auto& sparse = std::get<SparseMatrixView>(view);
        out = Flat<double>(sparse.sample_starts[sparse.n_samples]);
    }
    auto* const target = static_cast<double*>(out.mutable_data());
    without_gil(n_threads, report, [&](const Execution& execution) {
        std::visit([&](const auto& matrix) { normalize(matrix, factors, scale, target, execution); }, view);
    });
    return out;
}

py::array run_solve_factors(std::size_t n_samples, const Flat<std::uint32_t>& a, const Flat<std::uint32_t>& b,
                            const Flat<double>& log2_ratios, const Flat<double>& variances, bool full_likelihood,
                            unsigned n_threads) {
    std::vector<PairRatio> pairs;
    pairs.reserve(a.size());
    for (py::ssize_t k = 0; k < a.size(); ++k) pairs.push_back({a.at(k), b.at(k), log2_ratios.at(k), variances.at(k)});
    return to_array(without_gil(n_threads, py::none(), [&](const Execution& execution) {
        return solve_factors(n_samples, pairs, {full_likelihood}, execution);
    }));
}

std::tuple<double, double, bool> run_value_range(const Flat<double>& values, unsigned n_threads) {
    const auto [low, high, whole] = without_gil(n_threads, py::none(), [&](const Execution& execution) {
        return value_range(values.data(), static_cast<std::size_t>(values.size()), execution);
    });
    return {low, high, whole};
}

/// The Python exception carries the groups, so that they can be named by their labels.
void bind_unlinked_samples(const py::module_& module) {
    static const py::handle type =
        py::exception<UnlinkedSamples>(module, "UnlinkedSamples", PyExc_ValueError).release();
    py::register_local_exception_translator([](std::exception_ptr thrown) {  // NOLINT(*-unnecessary-value-param)
        try {
            if (thrown) std::rethrow_exception(thrown);
        } catch (const UnlinkedSamples& error) {
            py::set_error(type, py::make_tuple(error.what(), error.groups()));
        }
    });
}

}  // namespace

void bind_normalization(py::module_ module) {
    py::native_enum<Scale>(module, "Scale", "enum.Enum")
        .value("counts", Scale::counts)
        .value("linear", Scale::linear)
        .value("log2", Scale::log2)
        .value("ln", Scale::ln)
        .value("log10", Scale::log10)
        .finalize();
    py::native_enum<Estimator>(module, "Estimator", "enum.Enum")
        .value("mode", Estimator::mode)
        .value("median", Estimator::median)
        .value("mean", Estimator::mean)
        .value("trimmed_mean", Estimator::trimmed_mean)
        .value("weighted_mean", Estimator::weighted_mean)
        .finalize();
    py::class_<CentralizeOptions>(module, "Options")
        .def(py::init<>())
        .def_readwrite("scale", &CentralizeOptions::scale)
        .def_readwrite("estimator", &CentralizeOptions::estimator)
        .def_readwrite("lower_bound", &CentralizeOptions::lower_bound)
        .def_readwrite("upper_bound", &CentralizeOptions::upper_bound)
        .def_readwrite("trim", &CentralizeOptions::trim)
        .def_readwrite("full_likelihood", &CentralizeOptions::full_likelihood)
        .def_readwrite("min_shared_genes", &CentralizeOptions::min_shared_genes)
        .def_readwrite("partners", &CentralizeOptions::partners)
        .def_readwrite("control_genes", &CentralizeOptions::control_genes);
    module.attr("all_partners") = all_partners;
    bind_unlinked_samples(module);
    module.def("centralize", &run_centralize);
    module.def("place_samples", &run_place_samples);
    module.def("value_range", &run_value_range);
    module.def("normalize", &run_normalize);
    module.def("solve_factors", &run_solve_factors);
}

}  // namespace genetile::bindings
