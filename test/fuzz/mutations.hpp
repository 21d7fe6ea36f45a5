#pragma once

#include <dsekit/io/file.hpp>
#include <dsekit/support/rng.hpp>

#include "fuzz/property.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <vector>

namespace fuzz {

/// `text` with a short piece of it dropped, or replaced by a byte or by a piece of `donor`.
inline std::string mutated(std::string text, std::string_view donor, dsekit::Rng& rng) {
    const std::size_t place = rng.below(text.size() + 1);
    const std::size_t dropped = rng.below(4);
    if (rng.chance(0.2)) return text.replace(place, dropped, 1, static_cast<char>(rng.below(256)));
    const std::string_view piece = donor.substr(rng.below(donor.size() + 1));
    return text.replace(place, dropped, piece.substr(0, rng.below(rng.chance(0.8) ? 3 : 40)));
}

/// Checks a property on the files in seeds/`name`, and on seeded mutations of them. A seed whose name starts
/// with "refused" must be refused, and any other accepted.
inline void check_mutations(std::string_view name, Property property, std::size_t count = 2000) {
    const std::filesystem::directory_iterator folder{std::filesystem::path{DSEKIT_SOURCE_DIR} /
                                                     "test/fuzz/seeds" / name};
    std::vector<std::filesystem::path> paths(begin(folder), end(folder));
    std::ranges::sort(paths);
    std::vector<std::string> seeds;
    for (const auto& path : paths) {
        CAPTURE(path.string());
        seeds.push_back(dsekit::read_file(path));
        if (path.filename().string().starts_with("refused")) {
            CHECK_THROWS_AS(property(seeds.back()), dsekit::InputError);
        } else {
            CHECK_NOTHROW(property(seeds.back()));
        }
    }
    dsekit::Rng rng{1};
    std::size_t accepted = 0;
    for (std::size_t round = 0; round < count; ++round) {
        std::string input = rng.pick(seeds);
        do {
            const std::string& donor = rng.pick(seeds);
            input = mutated(input, donor, rng);
        } while (rng.chance(0.4));
        CAPTURE(input);
        REQUIRE_NOTHROW(accepted += check(property, input) ? 1 : 0);
    }
    CHECK(accepted > count / 50);  // or the property would seldom be reached
}

}  // namespace fuzz
