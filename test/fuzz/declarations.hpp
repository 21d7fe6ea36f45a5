#pragma once

// JSON, and the expressions and parameters of study files.

#include <dsekit/io/parameters_json.hpp>

#include "fuzz/property.hpp"

namespace fuzz {

inline void json_text(std::string_view bytes) {
    const std::string written = dsekit::to_text(dsekit::parse_json(bytes));
    const auto rewritten = [](std::string_view text) {
        return accepted([&] { return dsekit::to_text(dsekit::parse_json(text)); });
    };
    expect(rewritten(written) == written, "written JSON reads back");
    expect(rewritten(saved_on_windows(bytes)) == written, "Windows changes nothing");
}

/// Small enough to list, with each kind of parameter.
inline dsekit::FlatSpace small_space() {
    const auto declared = dsekit::parse_json(R"({
        "a": {"min": -2, "max": 3, "integer": true}, "b": [0.1, 0.3, 4], "on": [false, true],
        "p": ["none", "stride"], "d": {"values": [1, 2, "auto"], "when": "p != 'none'"}})");
    return dsekit::FlatSpace{dsekit::Schema{dsekit::parameters_from_json(dsekit::JsonView{declared})}};
}

inline std::vector<dsekit::Point> every_point(const dsekit::Schema& schema) {
    std::vector<dsekit::Point> points{dsekit::Point(schema.size())};
    for (const dsekit::Slot& slot : schema) {
        for (dsekit::Point point : std::exchange(points, {})) {
            if (!slot.applies(point)) points.push_back(point);
            for (double level = 0; slot.applies(point) && level <= slot.high(); ++level) {
                point[slot.index] = level;
                points.push_back(point);
            }
        }
    }
    return points;
}

/// The solver is held against trying every design.
inline void rule(std::string_view bytes) {
    static const dsekit::FlatSpace unruled = small_space();
    static const std::vector<dsekit::Point> points = every_point(unruled.schema());
    const dsekit::detail::SlotExpression truth{
        bytes, [](std::string_view name) -> const dsekit::Slot& { return unruled.schema().at(name); }};
    std::size_t legal = 0;
    for (const dsekit::Point& point : points) {
        const double value = truth(point);
        expect(value == 0 || value == 1 || std::isnan(value), "a rule is false, true or absent");
        legal += value == 0 ? 0 : 1;
    }
    dsekit::FlatSpace space = unruled;
    const auto add_rule = [&] { require(space, {std::string{bytes}}); };
    legal == 0 ? add_rule() : accepted(add_rule);
    const auto solutions = space.solver().all(points.size());
    expect(solutions && solutions->size() == legal, "the solver lists every legal design");
    for (const dsekit::Point& point : *solutions) expect(truth(point) != 0, "a listed design is legal");
}

inline void limit(std::string_view bytes) {
    const dsekit::Limit graded = dsekit::limit(std::string{bytes});
    const std::vector<std::string> names = dsekit::metrics_in(bytes);
    const dsekit::Formula formula = dsekit::parse_condition(bytes, [&](std::string_view name) {
        return dsekit::Symbol{static_cast<std::size_t>(std::ranges::find(names, name) - names.begin())};
    });
    for (const double first : {-1.0, 0.0, 0.3, 12.0, 1e300}) {
        const auto value_of = [&](std::size_t metric) { return first + static_cast<double>(metric); };
        dsekit::Metrics metrics;
        for (const std::string& name : names) metrics.set(name, value_of(metrics.size()));
        expect((graded.excess(metrics) <= 0) == (calculate(formula, value_of) == 1),
               "a limit has no excess exactly where it is met");
    }
}

inline void expect_designs_read_back(const dsekit::FlatSpace& space) {
    dsekit::Rng rng{0};
    for (int draw = 0; draw < 3; ++draw) {
        const dsekit::Point point = space.draw(rng);
        const std::string text = dsekit::to_text(design_to_json(space.schema(), point));
        expect(accepted([&] { return design_from_json(space.schema(), dsekit::parse_json(text)); }) == point,
               "a written design reads back");
    }
}

inline void parameters(std::string_view bytes) {
    const auto declared = dsekit::parse_json(bytes);
    expect_designs_read_back(
        dsekit::FlatSpace{dsekit::Schema{dsekit::parameters_from_json(dsekit::JsonView{declared})}});
}

}  // namespace fuzz
