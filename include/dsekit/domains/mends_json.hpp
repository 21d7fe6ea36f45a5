#pragma once

#include <dsekit/domains/mends.hpp>
#include <dsekit/io/json_view.hpp>

#include <array>
#include <string>

namespace dsekit {

/// "physical", "published", or a list of the mends to make to the published model. Throws InputError.
template <MendSet Mends, std::size_t Count>
Mends mends_from(const JsonView& given, const std::array<NamedMend<Mends>, Count>& known) {
    if (!given.value().is_array()) {
        const std::string name = given.text();
        return within(given.path(), [&] { return model_named<Mends>(name); });
    }
    Mends mends;
    for (const JsonView& item : given.items()) {
        const std::string name = item.text();
        within(item.path(),
               [&] { mends.*find_named("mend", name, known, &NamedMend<Mends>::name)->on = true; });
    }
    return mends;
}

}  // namespace dsekit
