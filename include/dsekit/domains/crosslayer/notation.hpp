#pragma once

#include <dsekit/domains/crosslayer/design.hpp>

#include <algorithm>
#include <string>
#include <string_view>

namespace dsekit::crosslayer {

/// A-T-S, such as "64-7-256".
inline std::string notation(const Chiplet& chiplet) {
    return concat(chiplet.array, '-', chiplet.node, '-', chiplet.sram_kib);
}

/// The columns of CHICO-Agent's Table IV (A-T-S, O-D-K, I-P-M, protocol), then whatever they leave open:
/// "96-7-512, 64-7-256 x2 | 1-OS-0 | 2.5D+3D-HB/RDL-HBM3 | UC3/UCS | stack 0,1".
inline std::string notation(const Design& design) {
    std::string text;
    for (auto run = design.chiplets.begin(); run != design.chiplets.end();) {
        const auto end =
            std::find_if(run, design.chiplets.end(), [&](const Chiplet& other) { return other != *run; });
        text +=
            concat(text.empty() ? "" : ", ", notation(*run), end - run > 1 ? concat(" x", end - run) : "");
        run = end;
    }
    const auto either = [&](std::string_view vertical, std::string_view lateral) {
        if (design.style == Style::hybrid) return concat(vertical, '/', lateral);
        if (design.style == Style::single) return concat("NA");
        return concat(design.has_vertical() ? vertical : lateral);
    };
    text += concat(" | ", design.order, '-', name(design.dataflow), design.split_k ? "-1" : "-0", " | ",
                   name(design.style), '-', either(name(design.vertical), name(design.lateral)), '-',
                   name(design.memory));
    if (design.style != Style::single) text += " | " + either("UC3", name(design.protocol));
    if (design.style == Style::hybrid) {
        text += " | stack";
        for (const auto& member : design.stack)
            text += concat(&member == design.stack.data() ? ' ' : ',', member);
    }
    if (design.has_lateral() && design.topology != Topology::mesh)
        text += concat(" | ", name(design.topology));
    return design.data_sharing ? text + " | sharing" : text;
}

}  // namespace dsekit::crosslayer
