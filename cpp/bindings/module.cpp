#include <pybind11/native_enum.h>
#include <pybind11/pybind11.h>

#include <exception>
#include <utility>

#include "genetile/execution.hpp"
#include "genetile/invalid_option.hpp"
#include "genetile/tile.hpp"

namespace genetile::bindings {

void bind_normalization(pybind11::module_ module);
void bind_msbe(pybind11::module_ module);
void bind_search(const pybind11::module_& module);
void bind_signature(pybind11::module_ module);
void bind_transform(pybind11::module_ module);
void bind_network(pybind11::module_ module);

namespace {

/// Raises a ValueError with the attribute `option`, so that the command line can name the flag instead.
void translate_invalid_option(std::exception_ptr thrown) {
    try {
        if (thrown) std::rethrow_exception(std::move(thrown));
    } catch (const InvalidOption& invalid) {
        const pybind11::object error = pybind11::handle(PyExc_ValueError)(invalid.what());
        error.attr("option") = invalid.option();
        pybind11::set_error(PyExc_ValueError, error);
    }
}

}  // namespace

}  // namespace genetile::bindings

PYBIND11_MODULE(_core, module) {
    using namespace genetile;
    pybind11::register_local_exception_translator(&bindings::translate_invalid_option);
    module.def("instruction_set", &instruction_set);
    pybind11::native_enum<Model>(module, "Model", "enum.Enum")
        .value("constant", Model::constant)
        .value("additive", Model::additive)
        .value("shift_scale", Model::shift_scale)
        .finalize();
    bindings::bind_normalization(module.def_submodule("normalization"));
    bindings::bind_msbe(module.def_submodule("msbe"));
    bindings::bind_search(module.def_submodule("search"));
    bindings::bind_signature(module.def_submodule("signature"));
    bindings::bind_transform(module.def_submodule("transform"));
    bindings::bind_network(module.def_submodule("network"));
}
