#pragma once

// Binding parameters to the members of a struct, and the kinds that hold other parameters.

#include <dsekit/space/kinds.hpp>

#include <functional>
#include <optional>
#include <ranges>

namespace dsekit {

/// A member of Owner with its parameter. Made by field().
template <class Owner>
    requires std::is_class_v<Owner>
struct Field {
    Parameter parameter;
    std::size_t width;
    std::function<void(const Owner&, Encoder&, std::size_t first_slot)> encode;
    std::function<void(Coordinates, Owner&)> decode;

    /// Makes it apply only where the earlier parameter `name` has one of `values`. Elsewhere the member keeps
    /// its default, and designs that differ only in it are the same design.
    Field when(const std::string& name, const std::vector<Value>& values) && {
        return std::move(*this).when(Condition::one_of(name, values));
    }
    Field when(Condition condition) && {
        parameter.conditions.push_back(std::move(condition));
        return std::move(*this);
    }
};

namespace detail {

/// Binds a kind to a std::optional, which is empty where the parameter does not apply.
template <std::default_initializable T, KindOf<T> Inner>
struct OptionalKind {
    Inner inner;

    std::size_t width() const { return inner.width(); }
    Parameter describe(std::type_identity<std::optional<T>>) const {
        return inner.describe(std::type_identity<T>{});
    }
    void encode(const std::optional<T>& member, Encoder& encoder, std::size_t first_slot) const {
        if (member) inner.encode(*member, encoder, first_slot);
    }
    void decode(Coordinates slots, std::optional<T>& member) const {
        if (std::ranges::any_of(slots, is_active)) inner.decode(slots, member.emplace());
    }
};

}  // namespace detail

/// Throws InputError, with `name`, if the kind's values are empty, repeated or too large for the member.
template <class Owner, class Member, KindOf<Member> K>
[[gnu::cold]] Field<Owner> field(const std::string& name, Member Owner::* member, const K& kind) {
    Parameter parameter = within(name, [&] { return kind.describe(std::type_identity<Member>{}); });
    parameter.name = name;
    return {std::move(parameter), kind.width(),
            [=](const Owner& owner, Encoder& encoder, std::size_t first) {
                kind.encode(owner.*member, encoder, first);
            },
            [=](Coordinates slots, Owner& owner) { kind.decode(slots, owner.*member); }};
}

template <class Owner, class T, KindOf<T> K>
Field<Owner> field(const std::string& name, std::optional<T> Owner::* member, const K& kind) {
    return field(name, member, detail::OptionalKind<T, K>{kind});
}

/// A struct of parameters.
template <std::default_initializable Owner>
class RecordKind {
public:
    [[gnu::cold]] explicit RecordKind(std::vector<Field<Owner>> fields) : fields_{std::move(fields)} {
        for (const auto& field : fields_) width_ += field.width;
    }

    std::size_t width() const { return width_; }

    Parameter describe(std::type_identity<Owner>) const {
        Parameter record = Parameter::record("", {});
        for (const auto& field : fields_) record.members.push_back(field.parameter);
        return record;
    }

    void encode(const Owner& owner, Encoder& encoder, std::size_t first_slot) const {
        for (const auto& field : fields_)
            field.encode(owner, encoder, std::exchange(first_slot, first_slot + field.width));
    }

    void decode(Coordinates slots, Owner& owner) const {
        for (const auto& field : fields_) {
            field.decode(slots.first(field.width), owner);
            slots = slots.subspan(field.width);
        }
    }

private:
    std::vector<Field<Owner>> fields_;
    std::size_t width_ = 0;
};

template <std::default_initializable Owner, std::same_as<Field<Owner>>... More>
RecordKind<Owner> record(Field<Owner> first, More... more) {
    return RecordKind<Owner>{{std::move(first), std::move(more)...}};
}

/// A container, such as std::array or std::vector, whose elements can hold parameters of kind Element.
template <class Container, class Element>
concept SequenceOf =
    std::ranges::random_access_range<Container> && KindOf<Element, std::ranges::range_value_t<Container>>;

/// A sequence of like parameters, of a fixed or a varying length.
template <std::copy_constructible Element>
struct SequenceKind {
    bool varies;
    std::size_t min_length;
    std::size_t max_length;
    Element element;

    std::size_t width() const { return offset(max_length); }

    template <SequenceOf<Element> Container>
    Parameter describe(std::type_identity<Container>) const {
        if constexpr (!resizable<Container>) {
            if (const std::size_t size = std::size(Container{}); min_length != size || max_length != size) {
                throw InputError{"the member always has ", size, " elements"};
            }
        }
        const Parameter each = element.describe(std::type_identity<std::ranges::range_value_t<Container>>{});
        return varies ? Parameter::list("", min_length, max_length, each)
                      : Parameter::array("", max_length, each);
    }

    template <SequenceOf<Element> Container>
    void encode(const Container& items, Encoder& encoder, std::size_t first_slot) const {
        if (varies) {
            encoder.put(first_slot, std::size(items));
        } else if (std::size(items) > max_length) {
            throw InputError{"an array of ", max_length, " elements was given ", std::size(items)};
        }
        for (std::size_t i = 0; i < std::min(std::size(items), max_length); ++i) {
            element.encode(items[i], encoder, first_slot + offset(i));
        }
    }

    template <SequenceOf<Element> Container>
    void decode(Coordinates slots, Container& items) const {
        if (std::ranges::none_of(slots, is_active)) return;
        if constexpr (resizable<Container>)
            items.resize(min_length + (varies ? static_cast<std::size_t>(slots[0]) : 0));
        for (std::size_t i = 0; i < std::size(items); ++i) {
            std::ranges::range_value_t<Container> item{};  // not in place, for the sake of std::vector<bool>
            element.decode(slots.subspan(offset(i), element.width()), item);
            items[i] = std::move(item);
        }
    }

private:
    template <std::ranges::range Container>
    static constexpr bool resizable = requires(Container items) { items.resize(0); };

    std::size_t offset(std::size_t index) const { return (varies ? 1 : 0) + index * element.width(); }
};

/// Exactly `length` elements, in a std::array or a std::vector.
template <std::copy_constructible Element>
SequenceKind<Element> array(std::size_t length, Element element) {
    return {false, length, length, std::move(element)};
}

/// From `min_length` to `max_length` elements, in a std::vector.
template <std::copy_constructible Element>
SequenceKind<Element> list(std::size_t min_length, std::size_t max_length, Element element) {
    return {true, min_length, max_length, std::move(element)};
}

}  // namespace dsekit
