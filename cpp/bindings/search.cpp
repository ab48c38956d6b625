#include <pybind11/native_enum.h>
#include <pybind11/stl.h>

#include "convert.hpp"
#include "genetile/bicluster.hpp"
#include "job.hpp"

namespace genetile::bindings {

void bind_search(const py::module_& module) {
    module.attr("smallest_side") = smallest_side;
    using Size = std::optional<std::size_t>;
    py::class_<BiclusterOptions>(module, "Options")
        .def(py::init<Model, Size, Size, std::vector<Index>, double, double, std::size_t, std::uint64_t>(),
             py::kw_only(), py::arg("model"), py::arg("min_genes"), py::arg("min_samples"), py::arg("around"),
             py::arg("significance"), py::arg("max_overlap"), py::arg("max_biclusters"), py::arg("seed"));

    py::native_enum<Kind>(module, "Kind", "enum.Enum")
        .value("group", Kind::group)
        .value("cluster", Kind::cluster)
        .value("module", Kind::module)
        .value("block", Kind::block)
        .finalize();
    py::class_<Bicluster>(module, "Bicluster")
        .def_property_readonly("genes", [](const Bicluster& self) { return to_array(self.tile.genes); })
        .def_property_readonly("samples", [](const Bicluster& self) { return to_array(self.tile.samples); })
        .def_property_readonly("gene_strength", [](const Bicluster& self) { return to_array(self.gene_strength); })
        .def_property_readonly("sample_strength", [](const Bicluster& self) { return to_array(self.sample_strength); })
        .def_property_readonly("gene_slopes", [](const Bicluster& self) { return to_array(self.gene_slopes); })
        .def_readonly("kind", &Bicluster::kind)
        .def_readonly("evidence", &Bicluster::evidence)
        .def_readonly("p_value", &Bicluster::p_value)
        .def_readonly("score", &Bicluster::score)
        .def_readonly("noise", &Bicluster::noise)
        .def_readonly("outlier_share", &Bicluster::outlier_share);
    py::class_<BiclusterResult>(module, "Result")
        .def_readonly("biclusters", &BiclusterResult::biclusters)
        .def_readonly("truncated", &BiclusterResult::truncated);

    bind_job<BiclusterJob, BiclusterOptions>(module);
}

}  // namespace genetile::bindings
