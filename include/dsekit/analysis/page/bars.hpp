#pragma once

#include <string_view>

namespace dsekit::page {

/// Horizontal bar charts.
inline constexpr std::string_view bars = R"js(
// Returns a sheet. A row is {name, value}, and may have `low` and `high` for a whisker, a `colour`, the
// `text` after its bar, and a `tip`. `keys` are the legend's entries, and `onPick` gets a row.
function bars(width, {label, rows, keys = [], integer = false, onPick}) {
  const entries = legend(keys, width), pitch = 22;
  const after = row => row.text ?? format(row.value);
  const widest = of => Math.max(0, ...rows.map(row => widthOf(of(row))));
  const left = Math.min(0.45 * width, widest(row => row.name)) + 10, right = width - widest(after) - 14;
  const top = entries.height + 2, bottom = top + pitch * rows.length + 2;
  const [low, high] = extent([0, ...rows.flatMap(row => [row.value, row.low, row.high])]);
  const x = scale([low, high > low ? high : 1], [left, right], {integer});
  const bar = (row, i) => {
    const y = top + pitch * (i + 0.5), value = Number.isFinite(row.value) ? row.value : 0;
    const whisker = Number.isFinite(row.low) && Number.isFinite(row.high);
    return svg('g', {...tipped(row.tip ?? `${row.name}: ${after(row)}`), cursor: onPick && 'pointer',
                     onclick: onPick && (() => onPick(row))},
               text(left - 8, y, fitted(row.name, left - 9), 'end'),
               svg('rect', {x: x(Math.min(0, value)), y: y - 7, width: Math.abs(x(value) - x(0)), height: 14,
                            fill: row.colour ?? palette[0]}),
               whisker && svg('path', {d: `M${x(row.low)} ${y - 4}v8m0-4H${x(row.high)}m0-4v8`, stroke: ink}),
               text(x(Math.max(0, value, whisker ? row.high : 0)) + 6, y, after(row), 'start',
                    {fill: faint}));
  };
  return sheet(width, bottom + 40, entries, bottomAxis(x, {left, right, top, bottom}, label), rows.map(bar));
}
)js";

}  // namespace dsekit::page
