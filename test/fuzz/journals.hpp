#pragma once

#include <dsekit/io/export.hpp>
#include <dsekit/io/records.hpp>
#include <dsekit/io/replay.hpp>
#include <dsekit/optimizers/random.hpp>

#include "fuzz/declarations.hpp"
#include "fuzz/scratch.hpp"

#include <numeric>
#include <sstream>

namespace fuzz {

/// A journal of these JSON lines, with the checksums that a fuzzer would never find.
inline std::string sealed(std::string_view lines) {
    std::string journal;
    std::string crc;
    for (const auto piece : std::views::split(lines, '\n')) {
        std::string_view line{piece.begin(), piece.end()};
        if (line.empty()) continue;
        line.remove_suffix(1);
        crc = dsekit::checksum(line, crc);
        journal += dsekit::concat(line, dsekit::log_crc_key, crc, "\"}\n");
    }
    return journal;
}

inline std::filesystem::path run_of(std::string_view journal) {
    return scratch_file("journal.jsonl", journal).parent_path();
}

inline void expect_exportable(const dsekit::StoredRun& run) {
    std::vector<std::size_t> ids(run.trials().size());
    std::iota(ids.begin(), ids.end(), 0);
    std::ostringstream csv;
    export_csv(run, ids, csv);
    expect(accepted([&] { return dsekit::Records{csv.str(), "export"}.size(); }) == ids.size() + 1,
           "an export has a row for each trial");
}

/// Takes lines without their checksums, of a search of small_space().
inline void journal(std::string_view bytes) {
    const std::string text = sealed(bytes);
    const dsekit::StoredRun run{run_of(text)};
    expect_exportable(run);

    if (const std::size_t events = text.size() - text.find('\n') - 1; events > 0) {
        const std::string_view torn =
            std::string_view{text}.substr(0, text.size() - 1 - bytes.size() % events);
        expect(
            accepted([&] { return dsekit::StoredRun{run_of(torn)}.trials().size(); }) <= run.trials().size(),
            "a journal that is cut anywhere after its header can be read");
    }

    static const dsekit::FlatSpace space = small_space();
    dsekit::Study study{
        space, dsekit::Random{}, {.objectives = {run.objectives().begin(), run.objectives().end()}}};
    const dsekit::ReportRecovery no_reports;
    dsekit::JournalReader{run_of(text)}.for_each_event(dsekit::Replay{study, no_reports});
    expect(study.trials().size() == run.trials().size(), "a replay has the stored trials");
}

}  // namespace fuzz
