#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <cstdint>
#include <stdexcept>
#include <utility>
#include <variant>
#include <vector>

#include "genetile/execution.hpp"
#include "genetile/matrix.hpp"
#include "genetile/sparse_matrix.hpp"

namespace genetile::bindings {

namespace py = pybind11;

/// Any strides; never converted, so never copied.
using DoubleArray = py::array_t<double, 0>;

inline MatrixView view_of(const DoubleArray& array) {
    constexpr auto size = static_cast<py::ssize_t>(sizeof(double));
    if (array.ndim() != 2 || array.strides(0) % size != 0 || array.strides(1) % size != 0) {
        throw std::invalid_argument("expected an aligned two-dimensional array");
    }
    return {array.data(), static_cast<std::size_t>(array.shape(0)), static_cast<std::size_t>(array.shape(1)),
            array.strides(0) / size, array.strides(1) / size};
}

template <typename T>
using Flat = py::array_t<T, py::array::c_style>;

/// A float64 NumPy array or canonical SciPy CSC array, which is kept alive for its view. The values are never copied,
/// and the indices only if they are not 32 bits wide.
class AnyMatrix {
public:
    explicit AnyMatrix(const py::object& matrix) {
        if (py::isinstance<DoubleArray>(matrix)) {
            owners_ = matrix;
            view_ = view_of(matrix.cast<DoubleArray>());
            return;
        }
        if (!py::getattr(matrix, "format", py::none()).equal(py::str("csc"))) {
            throw py::type_error("expected a float64 array, dense or CSC");
        }
        const auto values = matrix.attr("data").cast<Flat<double>>();
        const auto genes =
            matrix.attr("indices").cast<py::array_t<std::int32_t, py::array::c_style | py::array::forcecast>>();
        const auto starts = matrix.attr("indptr").cast<Flat<std::int64_t>>();
        const auto [n_genes, n_samples] = matrix.attr("shape").cast<std::pair<std::size_t, py::ssize_t>>();
        if (starts.size() != n_samples + 1 || values.size() != genes.size() || starts.at(n_samples) > values.size()) {
            throw std::invalid_argument("the arrays of the sparse matrix do not match in length");
        }
        owners_ = py::make_tuple(values, genes, starts);
        view_ =
            SparseMatrixView{values.data(), genes.data(), starts.data(), n_genes, static_cast<std::size_t>(n_samples)};
    }

    const AnyMatrixView& view() const { return view_; }

private:
    py::object owners_;
    AnyMatrixView view_;
};

/// Returns `call(view)`, with a `MatrixView` or a `SparseMatrixView` of what `AnyMatrix` takes.
template <typename Call>
auto with_view(const py::object& matrix, const Call& call) {
    const AnyMatrix held(matrix);
    return std::visit(call, held.view());
}

/// Hands a vector's memory to NumPy.
template <typename T>
py::array_t<T> to_array(std::vector<T> values) {
    auto* owned = new std::vector<T>(std::move(values));
    const py::capsule owner(owned, [](void* pointer) { delete static_cast<std::vector<T>*>(pointer); });
    return py::array_t<T>(static_cast<py::ssize_t>(owned->size()), owned->data(), owner);
}

/// Returns `call(execution)`, run with the GIL released. `report(phase, done, total)` gets the progress, and Ctrl-C is
/// answered at each report.
template <typename Call>
auto without_gil(unsigned n_threads, const py::object& report, const Call& call) {
    const Execution execution{n_threads, [&report](const Progress& progress) {
                                  const py::gil_scoped_acquire gil;
                                  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
                                  if (!report.is_none()) report(progress.phase, progress.done, progress.total);
                                  return true;
                              }};
    const py::gil_scoped_release released;
    return call(execution);
}

}  // namespace genetile::bindings
