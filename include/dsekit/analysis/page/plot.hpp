#pragma once

#include <string_view>

namespace dsekit::page {

/// Lines with bands, and scatter plots.
inline constexpr std::string_view plot = R"js(
const dashes = [null, '7 3', '2 3', '9 3 2 3'];

// How the series at `index` is told from the others, also in grey.
const lookOf = index => ({colour: colourOf(index), dash: dashes[index % dashes.length]});

// Returns a sheet. The axes `x` and `y` are {label, log, integer, domain}, all but the label optional.
// A series has:
//   name     for the legend; one without is left out of it
//   kind     'points' (the default), 'line', or 'steps', which holds each value until the next
//   points   [x, y, item] each; the item is what `tip` and `onPick` get
//   band     [x, low, high] each, shaded behind a line
//   colour, dash, weight, shape, size, opacity; `shade(item)` gives points a place on the ramp instead
//   favours  a test of an item: whether the pointer prefers its point to others nearby
// `rules` are {x or y, name}, drawn across the plot. `key` is {name, low, high} for the ramp. A ring is drawn
// around the point whose item is `selected`.
function plot(width, {x, y, series, rules = [], key, height = Math.min(340, width), ...acts}) {
  const usable = (axis, value) => Number.isFinite(value) && (!axis.log || value > 0);
  const inside = (axis, value) => !axis.domain || (value >= axis.domain[0] && value <= axis.domain[1]);
  const drawable = row => usable(x, row[0]) && usable(y, row[1]);
  const all = series.map((one, i) => {
    const kind = one.kind ?? 'points';
    const shape = kind === 'points' ? Object.keys(shapes)[i % 4] : null;
    return {...lookOf(i), shape, ...one, kind, line: kind !== 'points', points: one.points.filter(drawable),
            band: (one.band ?? []).filter(row => drawable(row) && usable(y, row[2]))};
  });
  const domainOf = (axis, of, ruled) => axis.domain ??
    extent([all.map(of), rules.map(ruled)].flat(3).filter(value => usable(axis, value)));
  const xs = domainOf(x, one => [one.points, one.band].map(rows => rows.map(row => row[0])), mark => mark.x);
  const ys = domainOf(y, one => [one.points.map(row => row[1]), one.band.flatMap(row => row.slice(1))],
                      mark => mark.y);
  const entries = legend(all.filter(one => one.name), width - 8);
  const top = entries.height + (key ? 22 : 0) + 8, bottom = top + height - 48, right = width - 14;
  const fit = (axis, [low, high], range) =>
    scale(axis.log && low <= 0 ? [high / 10, high] : [low, high], range, {pad: 0.04, ...axis});
  const up = fit(y, ys, [bottom, top]), ticks = up.ticks(Math.max(3, (bottom - top) / 55));
  const left = 30 + Math.max(12, ...ticks.map(tick => widthOf(tick.text)));
  const across = fit(x, xs, [left, right]);
  const title = axis => axis.label + (axis.log ? ', log scale' : '');

  const path = (rows, column, steps) => rows.flatMap((row, i) => [
    ...(steps && i > 0 ? [place(across(row[0]), up(rows[i - 1][column]))] : []),
    place(across(row[0]), up(row[column]))]);
  const band = ({band: rows, kind, colour}) => rows.length > 0 && svg('path', {
    d: `M${[...path(rows, 1, kind === 'steps'), ...path(rows, 2, kind === 'steps').reverse()].join('L')}z`,
    fill: colour, 'fill-opacity': 0.15});
  const stroke = one => one.line && one.points.length > 0 && svg('path', {
    d: `M${path(one.points, 1, one.kind === 'steps').join('L')}h0`, fill: 'none', stroke: one.colour,
    'stroke-width': one.weight ?? 2, 'stroke-dasharray': one.dash, 'stroke-linejoin': 'round',
    'stroke-linecap': one.points.length === 1 && 'round', opacity: one.opacity});
  const spotsOf = one => one.points.filter(([a, b]) => inside(x, a) && inside(y, b))
    .map(([a, b, item]) => [across(a), up(b), item, one.favours?.(item) ? 6 : 0]);
  const dots = one => {
    if (!one.shade) return marks(spotsOf(one), one);
    const shades = Map.groupBy(spotsOf(one), spot => Math.round(24 * one.shade(spot[2])));
    return Array.from(shades, ([shade, spots]) => marks(spots, {...one, colour: ramp(shade / 24)}));
  };
  const dotted = {'stroke-dasharray': '4 3'};
  const ruled = mark => usable(y, mark.y)
    ? [line(left, up(mark.y), right, up(mark.y), faint, dotted),
       text(right - 4, up(mark.y) + (up(mark.y) < top + 18 ? 9 : -9), mark.name, 'end', {fill: faint})]
    : usable(x, mark.x) && [line(across(mark.x), top, across(mark.x), bottom, faint, dotted),
                            text(across(mark.x) + 4, top + 8, mark.name, 'start', {fill: faint})];
  const spots = all.flatMap(spotsOf).filter(spot => spot[2] !== undefined);
  const box = {x: left, y: top, width: right - left, height: bottom - top};

  return pointable(sheet(
    width, bottom + 40,
    shifted(4, 0, entries, key && shifted(0, entries.height, rampLegend(key.name, key.low, key.high, width))),
    ticks.map(tick => [line(left, up(tick.value), right, up(tick.value), rule),
                       text(left - 6, up(tick.value), tick.text, 'end', {fill: faint})]),
    text(-(top + bottom) / 2, 9, fitted(title(y), height), 'middle', {transform: 'rotate(-90)'}),
    bottomAxis(across, {left, right, top, bottom}, title(x)), line(left, top, left, bottom, faint),
    svg('svg', {...box, viewBox: Object.values(box).join(' ')},
        all.map(band), all.map(one => [stroke(one), one.shape && dots(one)]), rules.map(ruled))),
    spots, acts);
}
)js";

}  // namespace dsekit::page
