#pragma once

#include <string_view>

namespace dsekit::report_page {

/// The front in each pair of three or more objectives.
inline constexpr std::string_view pairs = R"js(
function pairsSection() {
  if (objectives.length < 3 || front.length < 2) return null;
  const shown = objectives.slice(0, 8).map(({label, value}) => {
    const log = suitsLog(front.map(value));
    return {value, log, domain: extent(front.map(value)), label: label + (log ? ', log' : '')};
  });
  const count = shown.length - 1;
  const sample = front.length > 1500 ? ranked.filter(trial => trial.front).slice(0, 1500) : front;
  const draw = available => {
    const left = 76, gap = 14, across = Math.max(110, Math.min(620, (available - left) / count));
    const up = Math.min(across, count > 3 ? 130 : 190), spots = [];
    const scaleOf = (field, range) => scale(field.domain, range, {pad: 0.06, log: field.log});
    const cell = (column, row) => {
      const [a, b] = [shown[column], shown[row + 1]];
      const box = {left: left + column * across, right: left + (column + 1) * across - gap,
                   top: 4 + row * up, bottom: 4 + (row + 1) * up - gap};
      const x = scaleOf(a, [box.left, box.right]), y = scaleOf(b, [box.bottom, box.top]);
      const places = sample.map(trial => [x(a.value(trial)), y(b.value(trial)), trial]);
      spots.push(places);
      return [
        row === count - 1 && bottomAxis(x, {...box, top: box.bottom}, a.label),
        column === 0 && [
          y.ticks(3).map(tick => text(left - 6, y(tick.value), tick.text, 'end', {fill: faint})),
          text(-(box.top + box.bottom) / 2, 9, fitted(b.label, up), 'middle', {transform: 'rotate(-90)'})],
        svg('rect', {x: box.left, y: box.top, width: across - gap, height: up - gap, fill: 'none',
                     stroke: grey}),
        marks(places, {...frontLook, size: sample.length > 300 ? 1.3 : 2.8, opacity: 0.8})];
    };
    const cells = shown.slice(1).map((_, row) => shown.slice(0, row + 1).map((_, i) => cell(i, row)));
    return pointable(sheet(left + count * across, count * up + 34, cells), spots.flat(),
                     {tip: describe, onPick: reveal, selected});
  };
  const which = sample.length < counts.front ? `${format(sample.length)} of the ` : 'The ';
  const caption = `${which}${format(counts.front)} designs on the front. Click one for its design.`;
  return section('pairs', 'Pairs of objectives', followingFigure('pairs of objectives', draw, caption));
}
)js";

}  // namespace dsekit::report_page
