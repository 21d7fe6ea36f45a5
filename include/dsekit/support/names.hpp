#pragma once

#include <dsekit/support/error.hpp>

#include <algorithm>
#include <functional>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>

namespace dsekit {

/// An iterator to the item called `name`. Throws InputError that suggests the nearest `what`.
template <std::ranges::forward_range Items, class Projection = std::identity>
    requires std::invocable<Projection&, std::ranges::range_reference_t<const Items>>
auto find_named(std::string_view what, std::string_view name, const Items& items, Projection name_of = {}) {
    const auto found = std::ranges::find(items, name, name_of);
    if (found == std::ranges::end(items)) throw unknown(what, name, items, name_of);
    return found;
}

/// The enumerator called `name`, where `names` are those of all of them in order. Throws as find_named.
template <class Enum>
    requires std::is_enum_v<Enum>
Enum enumerator(std::string_view what, std::string_view name, std::span<const std::string_view> names) {
    return static_cast<Enum>(find_named(what, name, names) - names.begin());
}

}  // namespace dsekit
