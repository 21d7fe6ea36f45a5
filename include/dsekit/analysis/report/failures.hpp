#pragma once

#include <dsekit/analysis/report/options.hpp>
#include <dsekit/search/evaluation.hpp>

#include <map>

namespace dsekit::detail {

/// Counts the trials that are not ok by the first line of their reason. Lines that differ only in their
/// numbers are one cause if there are many of them, as with addresses, and apart if there are few, as with
/// exit codes.
class FailureCauses {
public:
    struct Cause {
        Status status;
        std::string text{};
        std::size_t count = 0;
        std::vector<std::size_t> examples{};

        void add(std::size_t trial) {
            if (++count <= 3) examples.push_back(trial);
        }
    };

    void add(std::size_t trial, Status status, std::string_view reason) {
        const std::string_view line = reason.substr(0, std::min<std::size_t>(reason.find('\n'), 200));
        std::vector<std::string> pieces = split_at_numbers(line);
        std::pair<Status, std::string> key{status, ""};
        for (std::size_t i = 0; i < pieces.size(); i += 2) key.second += pieces[i] + '\n';
        const bool overflows = families_.size() >= most_families && !families_.contains(key);
        if (overflows) pieces = {key.second = "other causes"};

        auto& [whole, common, variants] = families_.try_emplace(key, Family{{status}, pieces}).first->second;
        whole.add(trial);
        for (std::size_t i = 1; i < pieces.size(); i += 2) {
            if (common[i] != pieces[i]) common[i] = "#";
        }
        if (variants.size() > most_variants || overflows) return;
        const auto same = std::ranges::find(variants, line, &Cause::text);
        (same == variants.end() ? variants.emplace_back(Cause{status, std::string{line}}) : *same).add(trial);
    }

    /// A number that varies within a cause is '#'.
    std::vector<Cause> causes() const {
        std::vector<Cause> all;
        for (const auto& [key, family] : families_) {
            if (family.variants.empty() || family.variants.size() > most_variants) {
                all.push_back(family.whole);
                for (const std::string& piece : family.common) all.back().text += piece;
            } else {
                all.insert(all.end(), family.variants.begin(), family.variants.end());
            }
        }
        return all;
    }

private:
    static constexpr std::size_t most_families = 50;
    static constexpr std::size_t most_variants = 4;

    struct Family {
        Cause whole;
        std::vector<std::string> common;
        std::vector<Cause> variants{};
    };

    /// Words and numbers, such as 0x7f3a or 1.5e3, in turn. It starts and ends with words, which may be
    /// empty.
    static std::vector<std::string> split_at_numbers(std::string_view line) {
        std::vector<std::string> pieces;
        for (std::size_t at = 0;;) {
            const std::size_t number = line.find_first_of("0123456789", at);
            pieces.emplace_back(line.substr(at, number - at));
            if (number == std::string_view::npos) return pieces;
            at = std::min(line.find_first_not_of("0123456789abcdefABCDEFx.", number), line.size());
            pieces.emplace_back(line.substr(number, at - number));
        }
    }

    std::map<std::pair<Status, std::string>, Family> families_;
};

}  // namespace dsekit::detail
