#pragma once

// Combinations of choices that a user rules out.

#include <dsekit/domains/crosslayer/attributes.hpp>
#include <dsekit/support/names.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace dsekit::crosslayer {

/// Rules out the designs that meet all of its terms. The terms about a chiplet must be met by the same one.
class Ban {
public:
    struct Term {
        std::string attribute;
        std::vector<Value> values;  ///< Any of them.
    };

    /// Throws InputError for no terms, or an unknown attribute or value.
    explicit Ban(const std::vector<Term>& terms, const std::string& reason = {}) {
        if (terms.empty()) throw InputError{"name at least one of ", listed(attributes(), &Attribute::name)};
        for (const Term& term : terms) add(term);
        if (!reason.empty()) description_ += concat(" (", reason, ')');
    }

    const std::string& description() const { return description_; }
    /// From which on `covers` has all that it reads.
    Stage stage() const { return stage_; }

    /// How many of the design's chiplets meet the terms.
    std::ptrdiff_t hits(const Design& design) const {
        return std::ranges::count_if(design.chiplets, [&](const Chiplet& chiplet) {
            return std::ranges::all_of(tests_, [&](const Test& test) {
                return (test.levels >> test.attribute->level(design, chiplet) & 1U) != 0;
            });
        });
    }
    bool covers(const Design& design) const { return hits(design) > 0; }

private:
    struct Test {
        const Attribute* attribute;
        unsigned levels;
    };

    void add(const Term& term) {
        const auto attribute = find_named("key", term.attribute, attributes(), &Attribute::name);
        if (term.values.empty()) throw InputError{term.attribute, " lists no values"};
        unsigned levels = 0;
        for (const Value& value : term.values) {
            const auto level = std::ranges::find(attribute->values, value);
            if (level == attribute->values.end()) {
                throw InputError{term.attribute, ": expected one of ",
                                 listed(attribute->values, &Value::text), ", found ", value.quoted()};
            }
            levels |= 1U << (level - attribute->values.begin());
        }
        description_ += concat(tests_.empty() ? "blacklisted: " : " with ", term.attribute, ' ',
                               listed(term.values, &Value::text));
        tests_.push_back({&*attribute, levels});
        stage_ = std::max(stage_, attribute->stage);
    }

    std::vector<Test> tests_;
    std::string description_;
    Stage stage_ = Stage::cores;
};

using Blacklist = std::vector<Ban>;

}  // namespace dsekit::crosslayer
