#pragma once

#include <string_view>

namespace dsekit::report_page {

/// What the domains' pictures share: bars on lanes over time, and breakdowns.
inline constexpr std::string_view timeline = R"js(
// Returns a sheet. `lanes` are {name, after}; `spans` are {lane, start, end, colour, name, tip, critical};
// `links` are {from: [lane, time], to: [lane, time], critical}. `keys` are the legend's entries.
function timeline(width, {label, window: [from, to], lanes, spans, links = [], keys}) {
  const entries = legend(keys, width), pitch = Math.max(3, Math.min(36, 420 / lanes.length));
  const inset = pitch > 12 ? pitch / 5 : pitch / 10, every = Math.ceil(14 / pitch);
  const widest = of => Math.max(...lanes.map(lane => widthOf(of(lane) ?? '')));
  const left = Math.min(width / 4, widest(lane => lane.name)) + 10;
  const right = width - widest(lane => lane.after) - 10;
  const top = entries.height + 4, bottom = top + pitch * lanes.length;
  const x = scale([from, to], [left, right]), middle = lane => top + pitch * (lane + 0.5);
  const bar = span => {
    const start = x(Math.max(from, span.start)), length = Math.max(0.7, x(Math.min(to, span.end)) - start);
    const y = middle(span.lane), fits = pitch > 20 && span.name && widthOf(span.name) < length - 6;
    return svg('g', tipped(span.tip),
               svg('rect', {x: +start.toFixed(2), y: y - pitch / 2 + inset, width: +length.toFixed(2),
                            height: pitch - 2 * inset, fill: span.colour,
                            stroke: length > 3 && 'white', 'stroke-width': 0.6}),
               span.critical && line(start, y + pitch / 2 - inset, start + length, y + pitch / 2 - inset, ink,
                                     {'stroke-width': Math.min(3.5, pitch / 3)}),
               fits && text(start + length / 2, y - 1, span.name, 'middle',
                            {fill: inkOn(span.colour), 'font-size': 11}));
  };
  const link = ({from: [a, sent], to: [b, reached], critical}) => {
    const edge = Math.sign(b - a) * (pitch / 2 - inset);
    return sent >= from && reached <= to &&
           line(x(sent), middle(a) + edge, x(reached), middle(b) - edge, critical ? ink : grey,
                {'stroke-width': critical ? 1.5 : 0.6});
  };
  return sheet(width, bottom + 40, entries, bottomAxis(x, {left, right, top, bottom}, label),
               lanes.map((lane, i) => i % every === 0 && [
                 text(left - 8, middle(i), fitted(lane.name, left - 9), 'end'),
                 lane.after && text(right + 8, middle(i), lane.after, 'start', {fill: faint})]),
               links.map(link), spans.filter(span => span.end >= from && span.start <= to).map(bar));
}

// A figure of a timeline that lasts `length`, with a menu to look at a part of it.
function timelineFigure(name, length, parts, caption) {
  const windows = [[0, 1], ...[4, 16].flatMap(
    count => Array.from({length: count}, (_, i) => [i / count, (i + 1) / count]))].map(
    shares => shares.map(share => share * length));
  let [window] = windows;
  const chart = figure(name, width => timeline(width, {...parts, window}), caption);
  const names = windows.map(([from, to], i) => i === 0 ? 'all' : `${format(from, 3)} to ${format(to, 3)}`);
  const zoom = picker('zoom', names, 0, i => chart.redraw(window = windows[i]));
  chart.querySelector('figcaption > button').before(controls(zoom));
  return chart;
}

// Black or white, whichever can be read on a colour such as '#0072b2' or 'rgb(0,114,178)'.
function inkOn(colour) {
  ruler.fillStyle = colour;
  const [red, green, blue] = ruler.fillStyle.match(/\w\w/g).map(digits => parseInt(digits, 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 135 ? ink : 'white';
}

// By metric, the names of its parts as they were first met, so that each keeps its colour.
const partsMet = new Map();

// Returns a sheet with one bar for each metric in `wholes`, which maps its name to its parts by name.
function breakdowns(width, wholes) {
  let y = 0;
  const rows = Object.entries(wholes).map(([metric, named]) => {
    const names = [...new Set([...partsMet.get(metric) ?? [], ...Object.keys(named)])];
    partsMet.set(metric, names);
    const parts = names.map((name, i) => ({name, value: named[name], colour: colourOf(i)}))
                       .filter(part => part.value > 0);
    const total = parts.reduce((sum, part) => sum + part.value, 0);
    const keys = legend(parts.map(
      ({name, value, colour}) => ({name: `${name} ${percent(value / total)}`, colour})), width);
    let x = 0;
    const piece = ({name, value, colour}) => {
      const length = width * value / total;
      x += length;
      return svg('rect', {x: x - length, y: 19, width: length, height: 13, fill: colour, stroke: 'white',
                          ...tipped(`${name}: ${format(value)}`)});
    };
    const row = shifted(0, y, text(0, 9, withUnit(metric), 'start', {'font-weight': 'bold'}),
                        text(width - 1, 9, format(total), 'end'), parts.map(piece), shifted(0, 35, keys));
    y += 45 + keys.height;
    return row;
  });
  return sheet(width, y - 8, rows);
}
)js";

}  // namespace dsekit::report_page
