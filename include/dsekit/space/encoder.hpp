#pragma once

#include <dsekit/space/schema.hpp>

#include <utility>

namespace dsekit {

/// Writes a design into a point, slot by slot in order. Values of slots that do not apply are ignored.
class Encoder {
public:
    explicit Encoder(const Schema& schema) : schema_{&schema}, point_(schema.size()) {}

    void put(std::size_t slot, const Value& value) {
        if ((*schema_)[slot].applies(point_)) point_[slot] = (*schema_)[slot].coordinate(value);
    }

    /// Throws InputError if a slot that applies was given no value.
    Point finish() && {
        schema_->require_complete(point_);
        return std::move(point_);
    }

private:
    const Schema* schema_;
    Point point_;
};

}  // namespace dsekit
