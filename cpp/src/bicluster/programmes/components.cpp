#include "bicluster/programmes/components.hpp"

#include <Eigen/Eigenvalues>

#include "bicluster/programmes/constants.hpp"

namespace genetile::search {
namespace {

/// A variance under this share of the largest is a rounding error, as most are in a noise-free table.
constexpr float negligible_variance = 1e-5F;

Eigen::Map<Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>> as_eigen(Table& table) {
    return {table[0], static_cast<Eigen::Index>(table.n_rows()), static_cast<Eigen::Index>(table.n_columns())};
}

/// The first `count` right singular vectors, from the eigenvectors of the cross-product.
Components right_vectors(const Table& table, std::size_t count, const Execution& execution) {
    Table cross = cross_product(table, execution);
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(as_eigen(cross));
    Components components{0, Table(table.n_columns(), count), std::vector<float>(count), {}};
    as_eigen(components.axes) = solver.eigenvectors().rowwise().reverse().leftCols(count);
    for (std::size_t k = 0; k < count; ++k) components.variances[k] = std::max(solver.eigenvalues().reverse()[k], 0.0F);
    return components;
}

/// Divides each column by the root of its variance plus the ridge.
void divide_by_roots(Table& table, const std::vector<float>& variances, float ridge) {
    std::vector<float> factors(variances.size());
    for (std::size_t k = 0; k < factors.size(); ++k) factors[k] = ridge > 0 ? 1 / std::sqrt(variances[k] + ridge) : 0;
    for (std::size_t row = 0; row < table.n_rows(); ++row)
        std::transform(factors.begin(), factors.end(), table[row], table[row], std::multiplies<>());
}

/// The left singular vectors, which are an orthonormal basis of the columns.
Components left_vectors(const Table& table, const Execution& execution) {
    Components components = right_vectors(table, table.n_columns(), execution);
    divide_by_roots(components.axes, components.variances, components.variances.front() * negligible_variance / 10);
    components.axes = product(table, components.axes, execution);
    return components;
}

Table first_rows(const Standardized& z, std::size_t count) {
    Table rows(count, z.n_samples);
    for (Index gene = 0; gene < count; ++gene) std::copy_n(z.sum({gene}, {}).data(), z.n_samples, rows[gene]);
    return rows;
}

}  // namespace

Components principal_components(const Standardized& z, std::size_t most, const Execution& execution) {
    const std::size_t n_pooled = std::min(z.n_genes(), pool_size);
    // Centring costs one dimension, and there are no more components than genes.
    const std::size_t count = std::min({z.n_samples - 1, n_pooled, most});
    Components components;
    if (z.n_samples <= 2 * most) {
        components = right_vectors(first_rows(z, n_pooled), count, execution);
    } else {
        // Subspace iteration. It starts from the most variable genes, and so does not depend on the order of the input.
        components.axes = transposed(first_rows(z, count));
        for (unsigned round = 0; round < n_rounds; ++round) {
            const Table gene_basis = left_vectors(z.times(n_pooled, components.axes, execution), execution).axes;
            components = left_vectors(z.transpose_times(gene_basis, execution), execution);
        }
    }
    components.n_pooled = n_pooled;
    components.loadings = z.times(z.n_genes(), components.axes, execution);
    return components;
}

Table whiten(const Components& components) {
    const std::vector<float>& variances = components.variances;
    Table whitened = components.loadings;
    divide_by_roots(whitened, variances,
                    std::max(variances[variances.size() / 2], variances.front() * negligible_variance));
    for (std::size_t gene = 0; gene < whitened.n_rows(); ++gene) normalize(whitened[gene], whitened.n_columns());
    return whitened;
}

}  // namespace genetile::search
