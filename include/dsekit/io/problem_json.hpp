#pragma once

#include <dsekit/io/design_json.hpp>
#include <dsekit/io/outcome_json.hpp>
#include <dsekit/space/flat_space.hpp>

namespace dsekit {

/// `{"parameters", "rules", "objectives", "limits"}`, with parameters by path, and rules and limits in words.
inline json::object problem_to_json(const FlatSpace& space, std::span<const Objective> objectives,
                                    std::span<const Limit> limits) {
    json::object parameters;
    for (const Slot& slot : space.schema()) parameters[slot.path] = slot_to_json(slot);
    json::array rule_texts;
    for (const Rule& rule : space.rules()) rule_texts.emplace_back(rule.description);
    json::array limit_texts;
    for (const Limit& limit : limits) limit_texts.emplace_back(limit.description);
    return {{"parameters", std::move(parameters)},
            {"rules", std::move(rule_texts)},
            {"objectives", objectives_to_json(objectives)},
            {"limits", std::move(limit_texts)}};
}

}  // namespace dsekit
