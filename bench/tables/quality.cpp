// How near each policy comes to the best designs of public tables. Usage: bench_tables_quality FOLDER

#include <dsekit/optimizers/bayes.hpp>
#include <dsekit/optimizers/random.hpp>
#include <dsekit/optimizers/tpe.hpp>

#include "cases.hpp"

#include <fmt/core.h>

#include <array>

namespace {

constexpr std::size_t seeds = 11;
constexpr std::array<std::size_t, 2> budgets{50, 100};

/// The median score at each budget.
template <dsekit::Optimizer Policy>
std::vector<double> medians(const tables::Scorer& scorer, const Policy& policy) {
    std::array<std::array<double, seeds>, budgets.size()> scores{};
    for (std::size_t seed = 0; seed < seeds; ++seed) {
        const auto trials = scorer.run(policy, budgets.back(), seed);
        for (std::size_t i = 0; i < budgets.size(); ++i) scores[i][seed] = scorer.score(trials, budgets[i]);
    }
    std::vector<double> middles;
    for (auto& row : scores) {
        std::ranges::sort(row);
        middles.push_back(row[seeds / 2]);
    }
    return middles;
}

void print_row(std::string_view name, const std::vector<double>& scores) {
    fmt::print("| {} |", name);
    for (const double score : scores) fmt::print(" {:.3f} |", score);
    fmt::print("\n");
}

void compare(const std::vector<tables::Case>& cases, const std::filesystem::path& folder) {
    fmt::print("\n| Table | bayes 50 | bayes 100 | tpe 50 | tpe 100 | random 50 | random 100 |\n");
    std::vector<double> means;
    for (const tables::Case& table : cases) {
        const tables::Scorer scorer{table, folder};
        std::vector<double> row;
        for (const auto& part : {medians(scorer, dsekit::Bayes{}), medians(scorer, dsekit::Tpe{}),
                                 medians(scorer, dsekit::Random{})})
            row.insert(row.end(), part.begin(), part.end());
        print_row(table.name, row);
        means.resize(row.size());
        for (std::size_t i = 0; i < row.size(); ++i) means[i] += row[i] / static_cast<double>(cases.size());
    }
    print_row("mean", means);
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 2) {
        fmt::print(stderr, "usage: bench_tables_quality FOLDER\n");
        return 2;
    }
    compare(tables::main_cases(), argv[1]);
    compare(tables::held_out_cases(), argv[1]);
}
