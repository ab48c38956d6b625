#include "genetile/signature.hpp"

#include <pybind11/stl.h>

#include <tuple>

#include "convert.hpp"
#include "genetile/replication.hpp"

namespace genetile::bindings {

void bind_signature(py::module_ module) {
    using Positions = std::vector<Index>;
    using Numbers = std::vector<double>;
    using Fields = std::tuple<Positions, Numbers, Numbers, Numbers, double, double, Numbers, Numbers, Numbers>;
    using Parts = std::tuple<std::vector<Signature>, Positions, Numbers>;
    py::class_<Signature>(module, "Signature")
        .def_property_readonly("effects", [](const Signature& self) { return to_array(self.effects); })
        .def(py::pickle(
            [](const Signature& self) {
                return Fields(self.genes, self.baselines, self.effects, self.weights, self.shift_baseline,
                              self.shift_effect, self.slopes, self.misfits_inside, self.misfits_outside);
            },
            [](const Fields& fields) {
                return std::apply([](const auto&... each) { return Signature{each...}; }, fields);
            }));
    py::class_<Signatures>(module, "Signatures")
        .def("__iter__", [](const Signatures& self) { return py::iter(py::cast(self.each)); })
        .def_readonly("reference_genes", &Signatures::reference_genes)
        .def("restricted_to", &restricted_to)
        .def(py::pickle(
            [](const Signatures& self) { return Parts(self.each, self.reference_genes, self.reference_means); },
            [](const Parts& parts) {
                return std::apply([](const auto&... each) { return Signatures{each...}; }, parts);
            }));

    module.def("fit_and_score", [](const py::object& values,
                                   const std::vector<std::pair<Positions, Positions>>& members, unsigned n_threads) {
        const AnyMatrix matrix(values);
        std::vector<Tile> tiles;
        tiles.reserve(members.size());
        for (const auto& [genes, samples] : members) tiles.push_back({genes, samples});
        auto [signatures, scores] = without_gil(n_threads, py::none(), [&](const Execution& execution) {
            return fit_and_score(matrix.view(), tiles, execution);
        });
        return std::pair(std::move(signatures), to_array(std::move(scores)));
    });
    module.def("score_samples", [](const py::object& values, const Signatures& signatures, unsigned n_threads) {
        const AnyMatrix matrix(values);
        return to_array(without_gil(n_threads, py::none(), [&](const Execution& execution) {
            return score_samples(matrix.view(), signatures, execution);
        }));
    });
    module.def("is_assigned", py::vectorize(is_assigned));

    module.attr("least_replication_samples") = least_replication_samples;
    py::class_<Replication>(module, "Replication")
        .def_readonly("correlation", &Replication::correlation)
        .def_readonly("random_correlation", &Replication::random_correlation)
        .def_readonly("z_score", &Replication::z_score)
        .def_readonly("p_value", &Replication::p_value);
    module.def("test_replication", [](const py::object& values, const Signatures& signatures, unsigned n_threads,
                                      const py::object& report) {
        const AnyMatrix matrix(values);
        return without_gil(n_threads, report, [&](const Execution& execution) {
            return test_replication(matrix.view(), signatures, {}, execution);
        });
    });
}

}  // namespace genetile::bindings
