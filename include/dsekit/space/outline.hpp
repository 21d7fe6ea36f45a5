#pragma once

#include <dsekit/space/schema.hpp>

#include <string>
#include <vector>

namespace dsekit {

/// Slots that can be described in one line.
struct SlotGroup {
    std::string label;   ///< Such as "dies[*].macs" or "x0 ... x29 (30)".
    std::string values;  ///< With their condition.
    std::vector<std::size_t> slots;
};

/// A schema in few lines: one for each field of a list's elements, and one for each long run of like slots.
inline std::vector<SlotGroup> outline(const Schema& schema) {
    const auto values_of = [](const Slot& slot) {
        return slot.description() + (slot.condition_text.empty() ? "" : ", when " + slot.condition_text);
    };
    std::vector<SlotGroup> groups;
    const auto add = [&](std::string label, std::size_t first, std::size_t end, std::size_t stride) {
        groups.push_back({std::move(label), values_of(schema[first]), {}});
        for (std::size_t slot = first; slot < end; slot += stride) groups.back().slots.push_back(slot);
    };
    for (std::size_t first = 0, end = 0; first < schema.size(); first = end) {
        const Slot& slot = schema[first];
        if (slot.element_slots > 0) {
            end =
                first + 1 + slot.element_slots * static_cast<std::size_t>(*slot.value(slot.high()).number());
            add(slot.path, first, first + 1, 1);
            const std::size_t bracket = slot.path.size() - std::string_view{".size"}.size();
            for (std::size_t field = first + 1; field <= first + slot.element_slots; ++field) {
                add(std::string{schema[field].path}.replace(bracket, 3, "[*]"), field, end,
                    slot.element_slots);
            }
            continue;
        }
        const std::string values = values_of(slot);
        while (end < schema.size() && schema[end].element_slots == 0 && values_of(schema[end]) == values)
            ++end;
        if (end - first < 6) end = first + 1;
        add(end == first + 1 ? slot.path
                             : concat(slot.path, " ... ", schema[end - 1].path, " (", end - first, ")"),
            first, end, 1);
    }
    return groups;
}

}  // namespace dsekit
