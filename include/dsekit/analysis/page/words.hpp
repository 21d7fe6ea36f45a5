#pragma once

#include <string_view>

namespace dsekit::page {

/// Numbers, units and names as people read them.
inline constexpr std::string_view words = R"js(
const grouped = new Intl.NumberFormat('en-US', {maximumFractionDigits: 20});

const scientific = (number, digits) => number.toExponential(digits - 1).replace(/\.?0*e\+?/, 'e');

// To a few significant digits, with whole numbers below ten million in full. A dash stands for no number.
function format(number, digits = 4) {
  if (!Number.isFinite(number)) return '–';
  const size = Math.abs(number);
  if (size >= 1e7 || (size > 0 && size < 1e-3)) return scientific(number, digits);
  return grouped.format(size >= 10 ** (digits - 1) ? Math.round(number) : +number.toPrecision(digits));
}

const percent = share => `${+(100 * share).toFixed(Math.abs(share) < 0.095 ? 1 : 0)}%`;
const counted = (count, noun) => `${grouped.format(count)} ${noun}${count === 1 ? '' : 's'}`;

const units = new Map(Object.entries({
  s: 's', ms: 'ms', us: 'µs', ns: 'ns', ps: 'ps', cycles: 'cycles', j: 'J', mj: 'mJ', uj: 'µJ', nj: 'nJ',
  pj: 'pJ', w: 'W', mw: 'mW', uw: 'µW', mm: 'mm', mm2: 'mm²', um2: 'µm²', usd: 'USD', hz: 'Hz', mhz: 'MHz',
  ghz: 'GHz', bytes: 'bytes', kb: 'kB', kib: 'KiB', mib: 'MiB', gib: 'GiB',
}));

// "latency_ms" becomes "latency (ms)". A name that does not end in a known unit stays as it is.
function withUnit(name) {
  const [, quantity, suffix] = /^(.+)_([a-z2]+)$/s.exec(name) ?? [];
  return units.has(suffix) ? `${quantity} (${units.get(suffix)})` : name;
}

const chartFont = 'Helvetica, Arial, sans-serif';
const ruler = document.createElement('canvas').getContext('2d');
ruler.font = `12px ${chartFont}`;

// In pixels, as a chart sets it.
const widthOf = text => ruler.measureText(text).width;

// `text`, with its middle left out if it is wider than `width`.
function fitted(text, width) {
  const letters = [...text];
  let shown = text;
  for (let kept = Math.min(letters.length - 1, Math.floor(width / 3)); kept > 1; --kept) {
    if (widthOf(shown) <= width) break;
    shown = [...letters.slice(0, Math.ceil(kept / 2)), '…', ...letters.slice(-Math.floor(kept / 2))].join('');
  }
  return shown;
}
)js";

}  // namespace dsekit::page
