// Times one task on the points in a file of raw doubles, and prints the least CPU seconds and the result.
#include <dsekit/io/file.hpp>
#include <dsekit/pareto/archive.hpp>
#include <dsekit/pareto/hypervolume.hpp>
#include <dsekit/pareto/ranks.hpp>

#include <cstring>
#include <ctime>
#include <iostream>
#include <numeric>

namespace {

double cpu_seconds() {
    std::timespec now{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

/// Our time includes filling the matrix.
double perform(std::string_view task, std::span<const double> values, std::size_t objectives) {
    if (task == "archive") {
        dsekit::Archive archive;
        for (std::size_t at = 0; at < values.size(); at += objectives)
            archive.insert(at, values.subspan(at, objectives));
        return static_cast<double>(archive.size());
    }
    dsekit::CostMatrix points{objectives};
    points.reserve(values.size() / objectives);
    for (std::size_t at = 0; at < values.size(); at += objectives)
        points.push_back(values.subspan(at, objectives));
    if (task == "hypervolume") return hypervolume(points, std::vector(objectives, 1.1));
    const auto ranks = pareto_ranks(points);
    return std::accumulate(ranks.begin(), ranks.end(), 0.0,
                           [](double sum, std::size_t rank) { return sum + static_cast<double>(rank); });
}

}  // namespace

int main(int count, char** arguments) try {
    if (count != 5)
        throw dsekit::InputError{"usage: bench_pareto_ours ranks|hypervolume|archive FILE SETS OBJECTIVES"};
    const std::string bytes = dsekit::read_file(arguments[2]);
    std::vector<double> values(bytes.size() / sizeof(double));
    std::memcpy(values.data(), bytes.data(), values.size() * sizeof(double));
    const std::size_t sets = std::stoul(arguments[3]);
    const std::size_t objectives = std::stoul(arguments[4]);
    const std::size_t stride = values.size() / sets;

    double least = HUGE_VAL;
    double result = 0;
    for (double spent = 0; spent < 0.2;) {
        const double start = cpu_seconds();
        result = 0;
        for (std::size_t set = 0; set < sets; ++set)
            result += perform(arguments[1], std::span{values}.subspan(set * stride, stride), objectives);
        const double seconds = cpu_seconds() - start;
        least = std::min(least, seconds);
        spent += seconds;
    }
    std::cout << dsekit::concat(least / static_cast<double>(sets), ' ', result, '\n');
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
