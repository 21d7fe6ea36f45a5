#pragma once

#include <string_view>

namespace dsekit::report_page {

/// Parallel coordinates, with a range to drag along each axis.
inline constexpr std::string_view parallel = R"js(
// An axis: `at(trial)` is from 0 to 1, or null where a parameter does not apply; `ticks` are {at, text}.
function parallelAxis(field, lines) {
  const values = lines.map(field.value).filter(value => value !== null);
  const levels = [...new Set(values)].sort((a, b) => a - b);
  let at, ticks;
  if (field.labels || field.stepped) {
    const places = new Map(levels.map((level, i) => [level, (i + 0.15) / (levels.length - 0.7)]));
    at = value => places.get(value);
    ticks = levels.filter((_, i) => i % Math.ceil(levels.length / 10) === 0)
                  .map(level => ({at: at(level), text: field.spell(level)}));
  } else {
    const kind = {log: field.log ?? suitsLog(values), integer: levels.every(Number.isInteger)};
    at = scale(extent(values), [0, 1], kind);
    ticks = at.ticks(4).map(tick => ({at: at(tick.value), text: tick.text}));
  }
  // Lines through one level are spread a little, to show how many there are.
  const spread = field.labels || field.stepped ? Math.min(0.06, 0.25 / levels.length) : 0;
  const offset = trial => spread * (trial.id * 0.618034 % 1 - 0.5);
  return {field, ticks, partial: values.length < lines.length,
          at: trial => field.value(trial) === null ? null : at(field.value(trial)) + offset(trial)};
}

function parallelSection() {
  const usable = ranked.filter(trial => trial.status === 'ok');
  if (usable.length < 2) return null;
  const mostLines = 600, batch = 10, top = 66, bottom = 300, absent = bottom + 22;
  const byShare = mostImportantFirst(batch);
  const batches = Array.from({length: Math.ceil(byShare.length / batch)},
                             (_, i) => byShare.slice(i * batch, (i + 1) * batch));
  const goals = objectives.map(field => parallelAxis(field, usable));
  const ranges = new Map(), caption = html('span');
  let axes, coloured = goals[0];
  const useBatch = i => {
    axes = [...(batches[i] ?? []).map(field => parallelAxis(field, usable)), ...goals];
  };
  const heightOf = at => at === null ? absent : bottom - at * (bottom - top);

  const brush = (axis, x) => {
    const [from, to] = ranges.get(axis) ?? [0, 0];
    const band = svg('rect', {x: x - 7, y: from, width: 14, height: to - from, fill: ink, opacity: 0.25});
    const onpointerdown = down => {
      const yOf = event => event.clientY - down.target.ownerSVGElement.getBoundingClientRect().top;
      const span = event => extent([yOf(down), yOf(event)]);
      down.target.setPointerCapture(down.pointerId);
      down.target.onpointermove = event =>
        build(band, {y: span(event)[0], height: span(event)[1] - span(event)[0]}, []);
      down.target.onpointerup = event => {
        if (span(event)[1] - span(event)[0] > 3) ranges.set(axis, span(event));
        else ranges.delete(axis);
        chart.redraw();
      };
    };
    return [band, svg('rect', {class: 'on-screen brush', x: x - 12, y: top - 8, width: 24,
                               height: absent - top + 16, opacity: 0, cursor: 'ns-resize',
                               style: 'touch-action: none', onpointerdown})];
  };

  const draw = available => {
    const pitch = Math.max(80, available / axes.length), xOf = i => (i + 0.5) * pitch;
    const passes = trial => [...ranges].every(([axis, [from, to]]) =>
      heightOf(axis.at(trial)) >= from && heightOf(axis.at(trial)) <= to);
    const matching = usable.filter(passes);
    const kinds = [true, false].map(wanted => matching.filter(trial => trial.front === wanted));
    const lines = [...kinds[1].slice(-Math.max(mostLines / 2, mostLines - kinds[0].length)),
                   ...kinds[0].slice(0, Math.max(mostLines / 2, mostLines - kinds[1].length))];
    const d = trial => `M${axes.map((axis, i) => place(xOf(i), heightOf(axis.at(trial)))).join('L')}`;
    const strand = trial => svg('path', {
      d: d(trial), stroke: ramp(coloured.at(trial)), cursor: 'pointer', onclick: () => select(trial),
      'stroke-width': trial.front && front.length < 100 ? 1.8 : 1,
      'stroke-opacity': (trial.front ? 0.9 : 0.7) / (lines.length > 150 ? 2 : 1),
      ...tipped(describe(trial))});
    const halo = {stroke: 'white', 'stroke-width': 3, 'paint-order': 'stroke', 'stroke-linejoin': 'round',
                  'font-size': 11, 'pointer-events': 'none'};
    const drawAxis = (axis, i) => {
      const [, group, name] = /^(.*\.(?=.))?(.*)$/s.exec(axis.field.label);
      const bold = goals.includes(axis) && 'bold';
      const ticks = [...axis.ticks, ...(axis.partial ? [{at: null, text: 'n/a'}] : [])];
      return [svg('g', tipped(axis.field.label),
                  group && text(xOf(i), top - 34, fitted(group, pitch - 6), 'middle', {fill: faint}),
                  text(xOf(i), top - 19, fitted(name, pitch - 8), 'middle', {'font-weight': bold})),
              line(xOf(i), top, xOf(i), bottom, ink),
              ticks.map(tick => shifted(xOf(i), heightOf(tick.at), line(-3, 0, 0, 0, ink),
                                        text(-5, 0, fitted(tick.text, pitch / 2 + 4), 'end', halo))),
              brush(axis, xOf(i))];
    };
    const [low, high] = extent(usable.map(coloured.field.value)).map(value => format(value));
    const highlight = svg('path', {class: 'on-screen', stroke: palette[1], 'stroke-width': 3});
    const whose = html('span');
    const mark = trial => {
      highlight.setAttribute('d', matching.includes(trial) ? d(trial) : '');
      refill(whose, matching.includes(trial) && ['In orange: ', trialLink(trial.id), '.']);
    };
    mark(selected);
    refill(caption, `${format(lines.length)} of ${counted(matching.length, 'trial')}`,
           ranges.size > 0 ? ' in the ranges. Click an axis to clear its range. '
                           : '. Drag along an axis to keep a range. ', whose);
    const drawn = sheet(pitch * axes.length, (axes.some(axis => axis.partial) ? absent : bottom) + 12,
                        rampLegend(coloured.field.label, low, high, available),
                        svg('g', {fill: 'none'}, lines.map(strand), highlight), axes.map(drawAxis));
    return Object.assign(drawn, {mark});
  };

  useBatch(0);
  const chart = followingFigure('parallel coordinates', draw, caption);
  const batchName = (some, i) => `${i * batch + 1} to ${i * batch + some.length} of ${byShare.length}`;
  const changeBatch = i => {
    for (const axis of ranges.keys()) if (!goals.includes(axis)) ranges.delete(axis);
    chart.redraw(useBatch(i));
  };
  const recolour = i => chart.redraw(coloured = goals[i]);
  const order = data.importance.some(conclusive) ? 'parameters, by importance' : 'parameters';
  const menus = controls(batches.length > 1 && picker(order, batches.map(batchName), 0, changeBatch),
                         goals.length > 1 && picker('colour', objectives.map(one => one.label), 0, recolour));
  return section('parallel', 'Parallel coordinates', menus, chart);
}
)js";

}  // namespace dsekit::report_page
