#include <pybind11/stl.h>

#include <tuple>

#include "convert.hpp"
#include "genetile/adjust.hpp"
#include "genetile/gene_moments.hpp"
#include "genetile/log_transform.hpp"
#include "genetile/platform.hpp"
#include "genetile/restore_ties.hpp"

namespace genetile::bindings {
namespace {

/// A new array in the shape of `values`, which `write(matrix, out, execution)` fills with the GIL released.
template <typename Write>
py::array_t<double> rewritten(const DoubleArray& values, unsigned n_threads, const Write& write) {
    const MatrixView matrix = view_of(values);
    py::array_t<double> result({matrix.n_genes, matrix.n_samples});
    double* const out = result.mutable_data();
    without_gil(n_threads, py::none(), [&](const Execution& execution) { write(matrix, out, execution); });
    return result;
}

/// Returns `call(matrix, execution)`, run with the GIL released.
template <typename Call>
auto on_matrix(const py::object& values, unsigned n_threads, const Call& call) {
    const AnyMatrix matrix(values);
    return without_gil(n_threads, py::none(),
                       [&](const Execution& execution) { return call(matrix.view(), execution); });
}

std::size_t n_stored(const py::object& values) {
    const AnyMatrix matrix(values);
    if (const auto* dense = std::get_if<MatrixView>(&matrix.view())) return dense->n_genes * dense->n_samples;
    const auto& sparse = std::get<SparseMatrixView>(matrix.view());
    return static_cast<std::size_t>(sparse.sample_starts[sparse.n_samples]);
}

/// The memory of `logs`, which has a number for each stored one of `values`.
double* cells_of(Flat<double>& logs, const py::object& values) {
    if (static_cast<std::size_t>(logs.size()) != n_stored(values)) {
        throw std::invalid_argument("the two matrices differ in size");
    }
    return logs.mutable_data();
}

void bind_ties(py::module_& module) {
    using Fields = std::tuple<Index, double, double>;
    module.def(
        "restore_ties",
        [](const py::object& original, Scale scale, Flat<double> logs, unsigned n_threads) {
            double* const cells = cells_of(logs, original);
            return on_matrix(original, n_threads, [&](const AnyMatrixView& matrix, const Execution& execution) {
                std::vector<Fields> ties;
                for (const Tie& tie : restore_ties(matrix, scale, cells, execution)) {
                    ties.emplace_back(tie.gene, tie.value, tie.log_value);
                }
                return ties;
            });
        },
        py::arg("original"), py::arg("scale"), py::arg("logs").noconvert(), py::arg("n_threads"));
    module.def(
        "apply_ties",
        [](const py::object& original, const std::vector<Fields>& fields, Flat<double> logs, unsigned n_threads) {
            std::vector<Tie> ties;
            ties.reserve(fields.size());
            for (const auto& [gene, value, log_value] : fields) ties.push_back({gene, value, log_value});
            double* const cells = cells_of(logs, original);
            on_matrix(original, n_threads, [&](const AnyMatrixView& matrix, const Execution& execution) {
                apply_ties(matrix, ties, cells, execution);
            });
        },
        py::arg("original"), py::arg("ties"), py::arg("logs").noconvert(), py::arg("n_threads"));
}

}  // namespace

void bind_transform(py::module_ module) {
    py::class_<LogTransform>(module, "LogTransform")
        .def(py::init([](Scale scale, double noise, double least, bool anchored) {
                 return LogTransform{scale, noise, least, 0, anchored};
             }),
             py::arg("scale"), py::arg("noise"), py::arg("least"), py::arg("anchored"))
        .def_readonly("scale", &LogTransform::scale)
        .def_readonly("noise", &LogTransform::noise)
        .def_readonly("least", &LogTransform::least)
        .def_readonly("n_undefined", &LogTransform::n_undefined)
        .def_readonly("anchored", &LogTransform::anchored)
        .def_property_readonly("keeps_zeros", &keeps_zeros);
    module.def("fit_log_transform", [](const py::object& values, Scale scale, unsigned n_threads) {
        return on_matrix(values, n_threads, [&](const AnyMatrixView& matrix, const Execution& execution) {
            return fit_log_transform(matrix, scale, execution);
        });
    });
    module.def("log_transform", [](const py::object& values, const LogTransform& transform, unsigned n_threads) {
        Flat<double> result(static_cast<py::ssize_t>(n_stored(values)));
        double* const out = result.mutable_data();
        on_matrix(values, n_threads, [&](const AnyMatrixView& matrix, const Execution& execution) {
            log_transform(matrix, transform, out, execution);
        });
        return result;
    });
    bind_ties(module);

    module.def("gene_moments", [](const py::object& values, unsigned n_threads) {
        std::vector<double> counts;
        std::vector<double> means;
        std::vector<double> sds;
        for (const Moments& moments : on_matrix(values, n_threads, gene_moments)) {
            counts.push_back(moments.count());
            means.push_back(moments.mean());
            sds.push_back(moments.sd());
        }
        return std::tuple(to_array(std::move(counts)), to_array(std::move(means)), to_array(std::move(sds)));
    });

    module.def("adjust", [](const DoubleArray& logs, std::vector<std::vector<Index>> factors,
                            std::vector<std::vector<double>> numbers, unsigned n_threads) {
        const Covariates covariates{std::move(factors), std::move(numbers)};
        return rewritten(logs, n_threads, [&](const MatrixView& matrix, double* out, const Execution& execution) {
            adjust(matrix, covariates, out, execution);
        });
    });

    module.def("platform_distance", [](const py::object& fresh, const py::object& fitted, unsigned n_threads) {
        const AnyMatrix reference(fitted);
        return on_matrix(fresh, n_threads, [&](const AnyMatrixView& matrix, const Execution& execution) {
            return platform_distance(matrix, reference.view(), execution);
        });
    });
    module.def("match_platform", [](const DoubleArray& fresh, const py::object& fitted, unsigned n_threads) {
        const AnyMatrix reference(fitted);
        return rewritten(fresh, n_threads, [&](const MatrixView& matrix, double* out, const Execution& execution) {
            match_platform(matrix, reference.view(), out, execution);
        });
    });
}

}  // namespace genetile::bindings
