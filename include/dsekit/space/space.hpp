#pragma once

#include <dsekit/space/field.hpp>
#include <dsekit/space/flat_space.hpp>

#include <concepts>
#include <memory>

namespace dsekit {

/// The designs that a struct can hold, declared member by member with field().
template <std::default_initializable T>
class Space : public FlatSpace {
public:
    using Design = T;

    Space(std::initializer_list<Field<T>> fields) : Space{RecordKind<T>{fields}} {}
    explicit Space(std::vector<Field<T>> fields) : Space{RecordKind<T>{std::move(fields)}} {}

    /// Throws InputError, with the parameter's path, for a value that was not declared.
    Point encode(const T& design) const { return codec_.encode(design); }
    T decode(const Point& point) const { return codec_.decode(point); }

    /// Adds a rule. A design that breaks it is refused with `description`, and never evaluated.
    template <std::predicate<const T&> Holds>
    Space& require(std::string description, Holds holds) {
        add_rule({std::move(description), [holds = std::move(holds), codec = codec_](const Point& point) {
                      return holds(codec.decode(point));
                  }});
        return *this;
    }

    /// Says which designs are the same: `normalize` rewrites each as the one that stands for them, for
    /// example by sorting parts whose order has no effect.
    template <std::invocable<T&> Normalize>
    Space& canonical_form(Normalize normalize) {
        set_canonical_form([normalize = std::move(normalize), codec = codec_](Point& point) {
            T design = codec.decode(point);
            normalize(design);
            point = codec.encode(design);
        });
        return *this;
    }

    /// Every search evaluates `design` first, and is charged for it.
    Space& start_from(const T& design) {
        add_start(encode(design));
        return *this;
    }

    /// Adds a move for local searches. A result with undeclared values counts as no change.
    template <std::invocable<T&, Rng&> Change>
    Space& move(std::string name, Change change, double weight = 1) {
        const auto apply = [change = std::move(change), codec = codec_](Point& point, Rng& rng) {
            T design = codec.decode(point);
            change(design, rng);
            try {
                point = codec.encode(design);
            } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the point stays as it was
            }
        };
        add_move({std::move(name), apply, {}, weight});
        return *this;
    }

private:
    /// Held by the rules and moves, which only ever run inside a space that keeps the schema alive.
    struct Codec {
        const Schema* schema;
        std::shared_ptr<const RecordKind<T>> fields;

        Point encode(const T& design) const {
            Encoder encoder{*schema};
            fields->encode(design, encoder, 0);
            return std::move(encoder).finish();
        }
        T decode(const Point& point) const {
            T design{};
            fields->decode(point, design);
            return design;
        }
    };

    [[gnu::cold]] explicit Space(RecordKind<T> fields)
        : FlatSpace{Schema{fields.describe({}).members}},
          codec_{&schema(), std::make_shared<const RecordKind<T>>(std::move(fields))} {}

    Codec codec_;
};

}  // namespace dsekit
