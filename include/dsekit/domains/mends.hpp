#pragma once

#include <dsekit/support/names.hpp>

#include <array>
#include <concepts>
#include <string_view>

namespace dsekit {

/// The departures of a physical model from its published original, as a struct with a bool for each.
template <class Mends>
concept MendSet = std::regular<Mends> && requires {
    { Mends::published() } -> std::same_as<Mends>;
    { Mends::physical() } -> std::same_as<Mends>;
};

template <MendSet Mends>
struct NamedMend {
    std::string_view name;
    bool Mends::* on;
};

template <MendSet Mends, std::size_t Count>
constexpr Mends with_each(const std::array<NamedMend<Mends>, Count>& named) {
    Mends mends;
    for (const auto& mend : named) mends.*mend.on = true;
    return mends;
}

template <MendSet Mends>
constexpr std::string_view model_name(const Mends& mends) {
    if (mends == Mends::published()) return "published";
    return mends == Mends::physical() ? "physical" : "partly mended";
}

/// "physical" or "published". Throws InputError that suggests the nearer.
template <MendSet Mends>
Mends model_named(std::string_view name) {
    const std::array models{Mends::physical(), Mends::published()};
    return *find_named("model", name, models, model_name<Mends>);
}

}  // namespace dsekit
