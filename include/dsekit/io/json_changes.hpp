#pragma once

#include <dsekit/io/json.hpp>

#include <string>
#include <vector>

namespace dsekit {

/// How one document differs from another, a sentence for each place, such as "rules was [] and is now ["a <
/// 2"]". The order of an object's keys does not count.
inline std::vector<std::string> changes_between(const json::value& before, const json::value& after,
                                                const std::string& path = "") {
    if (!before.is_object() || !after.is_object()) {
        // Text is compared, since 64.0 reads back as 64.
        if (to_text(before) == to_text(after)) return {};
        return {concat(path, " was ", to_text(before), " and is now ", to_text(after))};
    }
    const std::string prefix = path.empty() ? "" : path + '.';
    std::vector<std::string> changes;
    for (const auto& [key, old_value] : before.get_object()) {
        if (const json::value* new_value = after.get_object().if_contains(key)) {
            const auto inner = changes_between(old_value, *new_value, concat(prefix, key));
            changes.insert(changes.end(), inner.begin(), inner.end());
        } else {
            changes.push_back(concat(prefix, key, " was removed"));
        }
    }
    for (const auto& member : after.get_object()) {
        if (!before.get_object().contains(member.key()))
            changes.push_back(concat(prefix, member.key(), " was added"));
    }
    return changes;
}

}  // namespace dsekit
