#pragma once

#include <string_view>

namespace dsekit::page {

/// Maps values to positions and colours.
inline constexpr std::string_view scales = R"js(
const ink = '#1c2430', faint = '#5b6675', rule = '#e4e7ec', grey = '#aab2bd';

// Okabe and Ito's colours, then three of Paul Tol's: both sets are made for colour-blind readers.
const palette = ['#0072b2', '#d55e00', '#009e73', '#e69f00', '#cc79a7', '#56b4e9', '#000000', '#882255',
                 '#999933', '#332288'];
const colourOf = index => palette[index % palette.length];

// Viridis, from 0 to 1, without its palest tenth.
function ramp(share) {
  const stops = [[68, 1, 84], [62, 74, 137], [38, 130, 142], [50, 182, 122], [189, 223, 38]];
  const place = Math.min(Math.max(share, 0), 1) * (stops.length - 1);
  const below = Math.min(Math.floor(place), stops.length - 2);
  const mix = (from, i) => Math.round(from + (place - below) * (stops[below + 1][i] - from));
  return `rgb(${stops[below].map(mix)})`;
}

// The least and the greatest of the finite values; [0, 1] if there are none.
function extent(values) {
  let low = Infinity, high = -Infinity;
  for (const value of values) {
    if (!Number.isFinite(value)) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  return low <= high ? [low, high] : [0, 1];
}

// Whether values are positive, and spread so widely that most would crowd at one end of a linear axis.
function suitsLog(values) {
  const sorted = Float64Array.from(values.filter(Number.isFinite)).sort();
  const [low, high] = extent(sorted);
  return low > 0 && high > 30 * low && sorted[sorted.length >> 1] - low < 0.12 * (high - low);
}

function linearTicks(low, high, count, integer) {
  const rough = Math.max((high - low) / count, integer ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= 0.8 * rough);
  const first = Math.ceil(low / step);
  return Array.from({length: Math.floor(high / step) - first + 1},
                    (_, i) => +((first + i) * step).toPrecision(14));
}

function logTicks(low, high, count) {
  const decades = Math.log10(high / low);
  if (decades < 1) return linearTicks(low, high, count);
  const powers = linearTicks(Math.floor(Math.log10(low)), Math.ceil(Math.log10(high)), count, true);
  const factors = 3 * decades <= count + 1 ? [1, 2, 5] : decades < 2.5 ? [1, 3] : [1];
  return powers.flatMap(power => factors.map(factor => +`${factor}e${power}`))
               .filter(tick => tick >= low && tick <= high);
}

// A function from values to positions, with `invert` and `ticks(count)`, which gives values with their text.
// `pad` is the share of the domain that is added at each end.
function scale([low, high], [from, to], {log = false, integer = false, pad = 0} = {}) {
  const [forth, back] = log ? [Math.log, Math.exp] : [value => value, value => value];
  const flat = high - low <= 1e-12 * Math.abs(high);
  const margin = flat ? (log || integer ? 1 : Math.abs(high) / 10 || 1) : pad * (forth(high) - forth(low));
  const start = forth(low) - margin, span = forth(high) + margin - start;
  const position = value => from + (forth(value) - start) / span * (to - from);
  position.invert = place => back(start + (place - from) / (to - from) * span);
  position.ticks = count => {
    const values = (log ? logTicks : linearTicks)(back(start), back(start + span), count, integer);
    const spell = values.some(value => format(value).includes('e')) ? scientific : format;
    return values.map(value => ({value, text: value === 0 ? '0' : spell(value, 13)}));
  };
  return position;
}
)js";

}  // namespace dsekit::page
