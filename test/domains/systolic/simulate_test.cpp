#include <dsekit/domains/systolic/simulate.hpp>
#include <dsekit/support/rng.hpp>

#include "helpers/errors.hpp"
#include "helpers/files.hpp"

#include <deque>
#include <map>
#include <sstream>
#include <vector>

namespace simulate_test {
namespace {

using namespace dsekit::systolic;
using dsekit::ceil_div;

/// The words that each step of a whole run requests of one operand, by their place in fetch order.
using Requests = std::map<Count, std::vector<Count>>;

Requests streamed_requests(const Folding& folding, bool by_columns) {
    const Count width = by_columns ? folding.columns : folding.rows;
    const Count breadth = by_columns ? folding.along_columns : folding.along_rows;
    const Count depth = folding.along_time;
    std::map<std::pair<Count, Count>, Count> places;
    for (Count line = 0; line < breadth; ++line) {
        for (Count y = 0; y < depth; ++y) places[{line / width * depth + y + line % width, line % width}] = 0;
    }
    for (Count next = 0; auto& [diagonal_and_lane, place] : places) place = next++;
    Requests requests;
    for (Count fold = 0; fold < folding.folds(); ++fold) {
        const Count strip = by_columns ? fold / folding.row_folds : fold % folding.row_folds;
        const Count start =
            fold * folding.fold_cycles() + (folding.dataflow == Dataflow::os ? 0 : folding.rows);
        for (Count lane = 0; lane < std::min(width, breadth - strip * width); ++lane) {
            for (Count y = 0; y < depth; ++y) {
                requests[start + y + lane].push_back(places.at({strip * depth + y + lane, lane}));
            }
        }
    }
    return requests;
}

Requests stationary_requests(const Folding& folding) {
    Requests requests;
    for (Count place = 0, strip = 0; strip < folding.column_folds; ++strip) {
        const Count lanes = std::min(folding.columns, folding.along_columns - strip * folding.columns);
        for (Count row = 0; row < folding.along_rows; ++row) {
            const Count start = (strip * folding.row_folds + row / folding.rows) * folding.fold_cycles();
            for (Count lane = 0; lane < lanes; ++lane) {
                requests[start + folding.rows - 1 - row % folding.rows].push_back(place++);
            }
        }
    }
    return requests;
}

/// For each step with a refill, when the last of them is ready.
std::map<Count, Count> refills(const Requests& requests, Count words, Count buffer, Count bandwidth) {
    const Count block = ceil_div(buffer, 100);
    const Count ring = words / block + 1;
    const Count held = std::min(ring, ceil_div(buffer / 2, block));
    std::map<Count, Count> ready;
    for (Count start = 0, moves = 0; const auto& [step, places] : requests) {
        for (const Count place : places) {
            while ((place / block - start + ring) % ring >= held) {
                start = (start + std::min(ring - held, held)) % ring;
                ready[step] = ++moves * (ceil_div(buffer / 2, bandwidth) + 1) - 2;
            }
        }
    }
    return ready;
}

std::map<Count, Count> writes_by_step(const Folding& folding) {
    std::map<Count, Count> writes;
    for (Count fold = 0; fold < folding.folds(); ++fold) {
        const bool os = folding.dataflow == Dataflow::os;
        const Count used_rows =
            std::min(folding.rows, folding.along_rows - fold % folding.row_folds * folding.rows);
        const Count start = fold * folding.fold_cycles() + folding.rows - 1 +
                            (os ? folding.along_time - used_rows : folding.rows);
        const Count lanes =
            std::min(folding.columns, folding.along_columns - fold / folding.row_folds * folding.columns);
        for (Count lane = 0; lane < lanes; ++lane) {
            for (Count y = 0; y < (os ? used_rows : folding.along_time); ++y) ++writes[start + y + lane];
        }
    }
    return writes;
}

struct OutputQueue {
    Count buffer;
    Count bandwidth;
    Count free = buffer;
    Count end = 0;
    Count billed = 0;
    bool open = false;
    std::deque<Count> lines{};

    Count drain() {
        const Count taken = std::min<Count>(std::ssize(lines), ceil_div(buffer / 2, bandwidth));
        const Count words = (taken - 1) * bandwidth + lines[taken - 1];
        lines.erase(lines.begin(), lines.begin() + taken);
        open = false;
        billed += words;
        free += words;
        return taken;
    }

    void write(Count& now) {
        if (!open) lines.push_back(0);
        open = ++lines.back() < bandwidth;
        --free;
        if (now < end && free <= 0) {
            now = end;
        } else if (now >= end && free < buffer / 2) {
            end = now + drain() - 1;
        }
    }
};

/// Stall cycles and DRAM writes, word by word and cycle by cycle.
std::pair<Count, Count> stepped(const Gemm& gemm, const Config& config) {
    const Folding folding{gemm, config.dataflow, config.rows, config.columns};
    const auto ifmap = refills(
        config.dataflow == Dataflow::is ? stationary_requests(folding) : streamed_requests(folding, false),
        gemm.m * gemm.k, config.ifmap_words, *config.bandwidth);
    const auto filter =
        refills(config.dataflow == Dataflow::ws ? stationary_requests(folding)
                                                : streamed_requests(folding, config.dataflow == Dataflow::os),
                gemm.k * gemm.n, config.filter_words, *config.bandwidth);
    auto writes = writes_by_step(folding);
    OutputQueue queue{config.ofmap_words, *config.bandwidth};
    Count stalls = 0;
    for (Count step = 0; step <= folding.stall_free_cycles(); ++step) {
        const Count time = step + stalls;
        const auto wait = [&](const auto& ready) { return ready.contains(step) ? ready.at(step) - time : 0; };
        Count now = time;
        for (Count word = 0; word < writes[step]; ++word) queue.write(now);
        stalls += std::max({wait(ifmap), wait(filter), now - time - 1});
    }
    while (!queue.lines.empty()) queue.drain();
    return {stalls, queue.billed};
}

TEST_CASE("jumping between events gives what stepping through every cycle gives") {
    dsekit::Rng rng{1};
    const auto up_to = [&](std::size_t most) { return 1 + static_cast<Count>(rng.below(most)); };
    int stalled = 0;
    for (int run = 0; run < 600; ++run) {
        const Gemm gemm{up_to(70), up_to(70), up_to(70)};
        const Config config{.rows = 1 + up_to(40),
                            .columns = 1 + up_to(40),
                            .ifmap_words = 1024 * up_to(2),
                            .filter_words = 1024 * up_to(2),
                            .ofmap_words = 1024 * up_to(2),
                            .dataflow = static_cast<Dataflow>(run % 3),
                            .bandwidth = up_to(run % 5 == 0 ? 700 : 16)};
        const Counts counts = simulate(gemm, config);
        const auto [stalls, writes] = stepped(gemm, config);
        CAPTURE(run);
        CHECK(counts.stall_cycles == stalls);
        CHECK(counts.dram_ofmap_writes == writes);
        stalled += stalls != 0 ? 1 : 0;
    }
    CHECK(stalled > 300);
}

TEST_CASE("a run of SCALE-Sim 2.0.2 that stalls") {
    const Counts counts = simulate({.m = 1, .k = 40, .n = 300}, {8, 8, 1024, 1024, 1024, Dataflow::is, 4});
    CHECK(counts.total_cycles == 2989);
    CHECK(counts.stall_cycles == 1380);
    CHECK(counts.dram_ifmap_reads == 320);
    CHECK(counts.dram_filter_reads == 12288);
    CHECK(counts.dram_ofmap_writes == 1503);
}

TEST_CASE("every recorded run of SCALE-Sim 2.0.2 is matched exactly") {
    const auto path = helpers::shared_file("reference/systolic-values.csv");
    if (!path) return;
    std::ifstream file{*path};
    int runs = 0;
    for (std::string line; std::getline(file, line);) {
        if (!line.starts_with("2.0.2,")) continue;
        std::vector<std::string> cells;
        for (std::istringstream row{line}; std::getline(row, cells.emplace_back(), ',');) continue;
        const auto count = [&](std::size_t column) { return Count{std::stoll(cells[column])}; };
        const std::map<std::string, Dataflow> dataflows{
            {"os", Dataflow::os}, {"ws", Dataflow::ws}, {"is", Dataflow::is}};
        const Counts counts = simulate(
            {.m = count(2), .k = count(4), .n = count(3)},
            {count(5), count(6), 1024 * count(7), 1024 * count(8), 1024 * count(9), dataflows.at(cells[10]),
             cells[11] == "USER" ? std::optional{count(12)} : std::nullopt});
        CAPTURE(line);
        CHECK(counts == Counts{count(13), count(14), counts.utilisation_pct, counts.mapping_efficiency_pct,
                               count(18), count(19), count(20), count(21), count(22), count(23)});
        CHECK(std::abs(counts.utilisation_pct - std::stod(cells[16])) < 1e-6);
        CHECK(std::abs(counts.mapping_efficiency_pct - std::stod(cells[17])) < 1e-6);
        ++runs;
    }
    MESSAGE(runs, " runs");
    CHECK(runs > 200);
}

TEST_CASE("sizes out of range are refused") {
    CHECK_REFUSED(simulate({.m = 0}, {}), "found 0, 1 and 1");
    CHECK_REFUSED(simulate({1 << 30, 1 << 30, 1 << 30}, {}), "at most 1e16");
    CHECK_REFUSED(simulate({}, {.rows = 0}), "the array's height must be from 1 to 65536, found 0");
    CHECK_REFUSED(simulate({}, {.bandwidth = 0}), "the bandwidth must be from 1");
    CHECK_REFUSED(simulate({}, {.ofmap_words = 0}), "an SRAM's size in words must be from 1024");
}

}  // namespace
}  // namespace simulate_test
