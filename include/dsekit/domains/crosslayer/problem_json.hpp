#pragma once

// The parts of a problem as users write them. Each function throws InputError with the place of a fault.

#include <dsekit/domains/crosslayer/model.hpp>
#include <dsekit/io/design_json.hpp>
#include <dsekit/support/names.hpp>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace dsekit::crosslayer {

/// {"m": 512, "k": 768, "n": 3072}, optionally with "repeats", or a list of those.
inline Workload workload_from(const JsonView& given) {
    Workload workload;
    for (const JsonView& layer : given.value().is_array() ? given.items() : std::vector{given}) {
        layer.only({"m", "k", "n", "repeats"});
        const auto repeats = layer.find("repeats");
        workload.push_back({{layer["m"].integer(), layer["k"].integer(), layer["n"].integer()},
                            repeats ? repeats->integer() : 1});
        within(layer.path(), [&] { systolic::check(workload.back().gemm); });
    }
    return workload;
}

/// A profile's name, or {"latency": 1, "energy": 1, "area": 1, "cost": 1}. One that is left out is 0.
inline Figures weights_from(const JsonView& given) {
    if (given.value().is_string()) {
        return within(given.path(),
                      [&] { return find_named("profile", given.text(), profiles, &Profile::name); })
            ->weights;
    }
    given.only({"latency", "energy", "area", "cost"});
    Figures weights;
    for (const Figure& figure : figures) {
        if (const auto weight = given.find(figure.quantity)) weights.*figure.of = weight->non_negative();
    }
    return weights;
}

namespace detail {

using Constants = std::map<std::string, double*>;

inline void set_constants(const JsonView& given, const std::string& prefix, const Constants& constants) {
    for (const auto& [key, value] : given.members()) {
        if (value.value().is_object()) {
            set_constants(value, prefix + key + '.', constants);
            continue;
        }
        const auto constant = constants.find(prefix + key);
        if (constant == constants.end())
            throw unknown("constant", prefix + key, constants, &Constants::value_type::first);
        *constant->second = value.number();
    }
}

}  // namespace detail

/// The constants that differ from CarbonPATH's, nested or with dots: {"nodes": {"7": {"clock_ghz": 1.2}}}.
inline Technology technology_from(const JsonView& given) {
    Technology technology;
    detail::Constants constants;
    for_each_constant(technology,
                      [&](const std::string& key, double& value, Allowed) { constants[key] = &value; });
    detail::set_constants(given, "", constants);
    check(technology);
    return technology;
}

/// [{"style": "3D", "vertical": ["TSV", "UBUMP"], "reason": "..."}, ...]
inline Blacklist blacklist_from(const JsonView& given) {
    Blacklist blacklist;
    for (const JsonView& entry : given.items()) {
        std::vector<Ban::Term> terms;
        for (const auto& [key, choices] : entry.members()) {
            if (key == "reason") continue;
            Ban::Term& term = terms.emplace_back(Ban::Term{key, {}});
            for (const JsonView& choice :
                 choices.value().is_array() ? choices.items() : std::vector{choices}) {
                term.values.push_back(to_value(choice.value()).value_or(to_text(choice.value())));
            }
        }
        const std::string reason = entry.find("reason") ? entry["reason"].text() : "";
        blacklist.push_back(within(entry.path(), [&] { return Ban{terms, reason}; }));
    }
    return blacklist;
}

}  // namespace dsekit::crosslayer
