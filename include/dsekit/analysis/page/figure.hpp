#pragma once

#include <string_view>

namespace dsekit::page {

/// What all charts share: fitting the page, saving as SVG, axes, marks and legends.
inline constexpr std::string_view figure = R"js(
// A chart's root. Everything in it is styled by attributes, so it looks the same outside the page.
const sheet = (width, height, ...children) =>
  svg('svg', {width, height, viewBox: `0 0 ${width} ${height}`, 'font-family': chartFont, 'font-size': 12,
              fill: ink, role: 'img'},
      svg('rect', {width, height, fill: 'white'}), children);

const text = (x, y, words, anchor = 'start', more = {}) =>
  svg('text', {x, y: y + 4, 'text-anchor': anchor, ...more}, words);
const line = (x1, y1, x2, y2, stroke, more = {}) => svg('line', {x1, y1, x2, y2, stroke, ...more});
const shifted = (x, y, ...children) => svg('g', {transform: `translate(${x} ${y})`}, children);
const place = (x, y) => `${+x.toFixed(1)} ${+y.toFixed(1)}`;

// Elements of the class `on-screen`, such as the mark of a selection, are left out of the file.
function saveSvg(chart, name) {
  const copy = chart.cloneNode(true);
  for (const element of copy.querySelectorAll('.on-screen')) element.remove();
  const markup = new XMLSerializer().serializeToString(copy).replace(/[\0-\x08\v\f\x0e-\x1f]/g, ' ');
  const href = URL.createObjectURL(new Blob([markup], {type: 'image/svg+xml'}));
  html('a', {href, download: `${name.replace(/[^\p{L}\p{N}]+/gu, '-')}.svg`}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// Shows `draw(width)`, which returns a sheet, and draws it again when the width changes or on `redraw()`.
function figure(name, draw, caption) {
  const holder = html('div', {class: 'scroll'});
  const save = html('button', {onclick: () => saveSvg(holder.firstChild, name)}, 'Save SVG');
  const whole = html('figure', {'data-name': name}, holder,
                     html('figcaption', {}, html('span', {class: 'note'}, caption), save));
  let width = 0;
  whole.redraw = () => {
    if (width > 0) refill(holder, draw(width)).firstChild.setAttribute('aria-label', name);
  };
  new ResizeObserver(() => requestAnimationFrame(() => {
    if (whole.clientWidth === width) return;
    width = whole.clientWidth;
    whole.redraw();
  })).observe(whole);
  return whole;
}

// Outlines around a point, by their radius.
const shapes = {
  circle: r => `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`,
  square: r => `m${-r} ${-r}h${2 * r}v${2 * r}h${-2 * r}z`,
  triangle: r => `m0 ${-r - 1}l${r + 1} ${2 * r + 1}h${-2 * r - 2}z`,
  diamond: r => `m0 ${-r - 1}l${r + 1} ${r + 1}l${-r - 1} ${r + 1}l${-r - 1} ${-r - 1}z`,
  cross: r => `m${-r} ${-r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`,
};

// Marks at `places`, which are [x, y] in pixels, as one path. Those on one pixel are drawn once.
function marks(places, {colour, shape = 'circle', size = 3.5, opacity}) {
  const distinct = new Map(places.map(([x, y]) => [Math.round(x) * 65536 + Math.round(y), [x, y]]));
  const outline = shapes[shape](size);
  const paint = shape === 'cross' ? {stroke: colour, 'stroke-width': 1.3} : {fill: colour};
  const d = Array.from(distinct.values(), ([x, y]) => `M${place(x, y)}${outline}`).join('');
  return svg('path', {d, opacity, ...paint});
}

// Rows of entries, each {name, colour} with a `shape`, a `line` (and its `dash`), or neither for a patch.
// The element has its `height`.
function legend(entries, width) {
  let x = 0, y = 9;
  const element = svg('g', {class: 'legend'}, entries.map(entry => {
    const name = fitted(entry.name, width - 40), key = entry.line ? 26 : 12;
    if (x > 0 && x + key + 6 + widthOf(name) > width) [x, y] = [0, y + 18];
    const drawn = shifted(
      x, y,
      entry.line &&
        line(0, 0, key, 0, entry.colour, {'stroke-width': entry.weight ?? 2, 'stroke-dasharray': entry.dash}),
      entry.shape && marks([[key / 2, 0]], {...entry, size: 3.5}),
      !entry.line && !entry.shape && svg('rect', {y: -6, width: 12, height: 12, rx: 2, fill: entry.colour}),
      text(key + 6, 0, name));
    x += key + 22 + widthOf(name);
    return drawn;
  }));
  return Object.assign(element, {height: entries.length > 0 ? y + 13 : 0});
}

// The key to ramp(), 20 pixels tall.
function rampLegend(name, low, high, width) {
  const title = fitted(name, width - 130 - widthOf(low + high)), left = widthOf(title) + 16 + widthOf(low);
  const band = i => svg('rect', {x: left + 4 * i, y: 3, width: 4.5, height: 12, fill: ramp(i / 23)});
  return [text(0, 9, title), text(left - 4, 9, low, 'end', {fill: faint}),
          Array.from({length: 24}, (_, i) => band(i)), text(left + 101, 9, high, 'start', {fill: faint})];
}

// Ticks, grid lines up to `top`, and a title, for a scale `x` along the bottom of a box. It takes 40 pixels.
function bottomAxis(x, {left, right, top, bottom}, title) {
  const room = 24 + Math.max(30, ...x.ticks(5).map(tick => widthOf(tick.text)));
  const ticks = x.ticks(Math.max(2, Math.min(8, (right - left) / room / 1.25)));
  const anchor = tick => x(tick.value) + widthOf(tick.text) / 2 > right + 12 ? 'end' : 'middle';
  return [ticks.map(tick => [line(x(tick.value), top, x(tick.value), bottom, rule),
                             text(x(tick.value), bottom + 12, tick.text, anchor(tick), {fill: faint})]),
          line(left, bottom, right, bottom, faint),
          text((left + right) / 2, bottom + 31, fitted(title, right - left + 24), 'middle')];
}

// Makes a chart answer the pointer at the nearest of `spots`, each [x, y, item, head start in pixels].
// The chart's `mark(item)` puts a ring around an item's spots, at first those of `selected`.
function pointable(chart, spots, {tip: describe, onPick, selected}) {
  const rings = chart.appendChild(
    svg('g', {class: 'on-screen', fill: 'none', stroke: palette[1], 'stroke-width': 2.5}));
  chart.mark = item =>
    refill(rings, spots.filter(spot => spot[2] === item).map(([cx, cy]) => svg('circle', {cx, cy, r: 8})));
  chart.mark(selected);
  const ring = chart.appendChild(svg('circle', {class: 'on-screen', r: 0, fill: 'none', stroke: ink}));
  const nearest = event => {
    const box = chart.getBoundingClientRect();
    let best, least = 24;
    for (const spot of spots) {
      const distance = Math.hypot(spot[0] + box.left - event.clientX, spot[1] + box.top - event.clientY) -
                       (spot[3] ?? 0);
      if (distance <= least) [best, least] = [spot, distance];
    }
    return best;
  };
  const point = (event, spot) => {
    build(ring, spot ? {cx: spot[0], cy: spot[1], r: 6} : {r: 0}, []);
    chart.style.cursor = spot && onPick ? 'pointer' : '';
    showTip(event, spot && describe?.(spot[2]));
  };
  chart.addEventListener('pointermove', event => point(event, nearest(event)));
  chart.addEventListener('pointerleave', event => point(event));
  chart.addEventListener('click', event => {
    const spot = nearest(event);
    if (spot) onPick?.(spot[2]);
  });
  return chart;
}
)js";

}  // namespace dsekit::page
