#pragma once

#include <dsekit/io/json.hpp>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

namespace dsekit {

/// The `traceEvents` of Chrome's trace format, which ui.perfetto.dev opens. Tracks are numbered from 0.
class PerfettoEvents {
public:
    struct Moment {
        std::size_t track;
        double ns;
    };

    explicit PerfettoEvents(std::string_view title) { add("M", "process_name", {0, 0}, naming(title)); }

    void name_track(std::size_t track, std::string_view name) {
        add("M", "thread_name", {track, 0}, naming(name));
    }

    /// `more` may have the event's "cat" and "args".
    void add_slice(std::string_view name, Moment start, double end_ns, json::object more) {
        // Perfetto rounds starts and lengths to nanoseconds separately, and drops a slice that then overlaps.
        start.ns = std::round(start.ns);
        more["dur"] = std::max(0.0, std::round(end_ns) - start.ns - 2) / 1e3;
        add("X", name, start, std::move(more));
    }

    /// From the slice around one moment to that around another.
    void add_arrow(std::string_view name, std::size_t id, Moment from, Moment to) {
        const json::object flow{{"cat", name}, {"id", id + 1}, {"bp", "e"}};
        add("s", name, from, flow);
        add("f", name, to, flow);
    }

    json::array take() && { return std::move(events_); }

private:
    static json::object naming(std::string_view name) {
        json::object event;
        event["args"].emplace_object()["name"] = name;
        return event;
    }

    void add(std::string_view phase, std::string_view name, Moment at, json::object event) {
        event.insert({{"ph", phase}, {"name", name}, {"pid", 1}, {"tid", at.track + 1}, {"ts", at.ns / 1e3}});
        events_.push_back(std::move(event));
    }

    json::array events_;
};

}  // namespace dsekit
