// Centralizes a table of intensities and finds its biclusters, as `genetile run FILE --seed SEED` does. Given NEW, it
// also scores those samples, bicluster by bicluster, as `genetile predict` does.
// A table is tab-separated, with a header, gene ids in its first column, and no missing values.

#include <cstdint>
#include <fstream>
#include <iostream>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <genetile/genetile.hpp>

namespace {

struct Table {
    std::vector<std::string> genes;
    std::vector<std::string> samples;
    std::vector<double> values;  // gene by gene
};

std::vector<std::string> split(const std::string& line) {
    std::vector<std::string> fields;
    std::istringstream stream(line);
    for (std::string field; std::getline(stream, field, '\t');) fields.push_back(field);
    return fields;
}

Table read_table(const std::string& path) {
    std::ifstream file(path);
    std::string line;
    if (!std::getline(file, line) || line.empty()) throw std::runtime_error("cannot read a header from " + path);
    const std::vector<std::string> header = split(line);
    Table table{{}, {header.begin() + 1, header.end()}, {}};
    while (std::getline(file, line)) {
        const std::vector<std::string> fields = split(line);
        if (fields.size() != header.size()) throw std::runtime_error("a row differs in length from the header");
        table.genes.push_back(fields[0]);
        for (std::size_t k = 1; k < fields.size(); ++k) table.values.push_back(std::stod(fields[k]));
    }
    return table;
}

genetile::MatrixView view(const Table& table) {
    return genetile::MatrixView::row_major(table.values.data(), table.genes.size(), table.samples.size());
}

Table normalized(const Table& table, const std::vector<double>& factors) {
    Table result = table;
    genetile::normalize(view(table), factors, genetile::Scale::linear, result.values.data());
    return result;
}

Table logs_of(const Table& table, const genetile::LogTransform& transform) {
    Table result = table;
    genetile::log_transform(view(table), transform, result.values.data());
    return result;
}

void print(const char* heading, const std::vector<double>& numbers) {
    std::cout << heading;
    for (const double number : numbers) std::cout << '\t' << number;
    std::cout << '\n';
}

void print(const char* heading, const std::vector<std::string>& labels, const std::vector<genetile::Index>& members) {
    std::cout << heading;
    for (const genetile::Index member : members) std::cout << '\t' << labels[member];
    std::cout << '\n';
}

void analyze(const Table& table, std::uint64_t seed, const std::optional<Table>& fresh) {
    const genetile::Centralization fit = genetile::centralize(view(table));
    print("factors", fit.factors);
    const Table scaled = normalized(table, fit.factors);
    const genetile::LogTransform transform = genetile::fit_log_transform(view(scaled), genetile::Scale::linear);
    Table logs = logs_of(scaled, transform);
    const std::vector<genetile::Tie> ties =
        genetile::restore_ties(view(table), genetile::Scale::linear, logs.values.data());

    genetile::BiclusterOptions options;
    options.seed = seed;
    std::vector<genetile::Tile> tiles;
    for (const genetile::Bicluster& bicluster : genetile::bicluster(view(logs), options).biclusters) {
        print("genes", table.genes, bicluster.tile.genes);
        print("samples", table.samples, bicluster.tile.samples);
        tiles.push_back(bicluster.tile);
    }
    if (!fresh) return;

    if (fresh->genes != table.genes) throw std::invalid_argument("the new samples must have the same genes, in order");
    const genetile::Centralization placed = genetile::place_samples(view(*fresh), view(table), fit.factors);
    Table fresh_logs = logs_of(normalized(*fresh, placed.factors), transform);
    genetile::apply_ties(view(*fresh), ties, fresh_logs.values.data());
    print("scores", genetile::score_samples(view(fresh_logs), genetile::fit_signatures(view(logs), tiles)));
}

}  // namespace

int main(int argc, char** argv) {
    try {
        if (argc != 3 && argc != 4) throw std::invalid_argument("usage: analyze FILE SEED [NEW]");
        std::cout.precision(17);
        analyze(read_table(argv[1]), std::stoull(argv[2]),
                argc == 4 ? std::optional(read_table(argv[3])) : std::nullopt);
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
