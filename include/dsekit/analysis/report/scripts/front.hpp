#pragma once

#include <string_view>

namespace dsekit::report_page {

/// The trials against any two quantities, with the front picked out.
inline constexpr std::string_view front = R"js(
const frontLook = {colour: palette[0], shape: 'circle', favours: trial => trial.packed !== undefined};

// The part of an axis to show if other trials lie so far off that the front would be a speck.
function aroundFront(field) {
  const [low, high] = extent(front.map(field.value));
  const spread = extent(trials.map(field.value)), range = high - low;
  return range > 0 && [Math.max(spread[0], low - range / 4), Math.min(spread[1], high + range / 4)];
}

function frontSection() {
  const fields = [...metrics, trialNumber, ...parameters.filter(parameter => !parameter.labels)];
  const single = objectives.length === 1;
  const title = single ? 'Results' : 'Front';
  const measured = trials.filter(trial => objectives.some(one => one.value(trial) !== null));
  if (measured.length === 0) return section('front', title, note('No trial has given its objectives yet.'));

  const axisOf = field => ({field, log: field.log ?? suitsLog(trials.map(field.value))});
  const view = {x: axisOf(single ? trialNumber : objectives[0]), y: axisOf(objectives[single ? 0 : 1])};
  const shareOfRange = field => {
    const [near, all] = [front, measured].map(some => extent(some.map(field.value)));
    return (near[1] - near[0]) / (all[1] - all[0]);
  };
  let near = front.length > 2 && [view.x, view.y].some(axis => !axis.log && shareOfRange(axis.field) < 0.2);
  const groups = Map.groupBy(measured, trial => trial.front ? 'front' : trial.status);
  const closeUp = new Map(objectives.map(field => [field, aroundFront(field)])), caption = html('span');

  const draw = width => {
    const {x: {field: x}, y: {field: y}} = view;
    const points = group => (groups.get(group) ?? []).map(trial => [x.value(trial), y.value(trial), trial]);
    const traded = x !== y && objectives.includes(x) && objectives.includes(y);
    const third = traded && objectives.find(one => one !== x && one !== y);
    const [low, high] = third ? extent(front.map(third.value)) : [];
    const many = measured.length > 2000;
    const staircase = () => {
      const sign = x.maximised ? -1 : 1;
      return points('front').sort((a, b) => sign * (a[0] - b[0])).map(([across, up]) => [across, up]);
    };
    const series = [
      {name: single ? 'other trials' : 'dominated', points: points('ok'), colour: grey, shape: 'circle',
       size: many ? 1.8 : 3, opacity: 0.75},
      {name: 'infeasible', points: points('infeasible'), colour: palette[3], shape: 'cross',
       size: many ? 2 : 3},
      {kind: 'steps', points: traded && !third && front.length < 500 ? staircase() : [], colour: palette[0],
       dash: null, weight: 1, opacity: 0.6},
      {name: !third && frontName, points: points('front'), ...frontLook, size: front.length > 500 ? 2 : 4.2,
       shade: third && (trial => (third.value(trial) - low) / (high - low || 1))},
    ].filter(one => one.points.length > 0);
    const axis = ({field, log}) => ({
      label: field.label + (field.maximised ? ', higher is better' : ''), integer: field.integer, log,
      domain: (near && closeUp.get(field)) || undefined});
    const hides = (field, trial) => {
      const [from, to] = (near && closeUp.get(field)) || [];
      return field.value(trial) < from || field.value(trial) > to;
    };
    const outside = measured.filter(trial => hides(x, trial) || hides(y, trial)).length;
    refill(caption, 'Click a point for its design. ',
           outside > 0 && `Out of view: ${counted(outside, 'trial')}.`);
    const key = third && {name: `front, by ${third.label}`, low: format(low), high: format(high)};
    return plot(width, {height: Math.min(310, width), x: axis(view.x), y: axis(view.y), series, selected,
                        key, tip: describe, onPick: reveal});
  };
  const chart = followingFigure('front', draw, caption);

  const bar = controls();
  const changed = () => {
    showControls();
    chart.redraw();
  };
  const axisControls = name => {
    const {field, log} = view[name];
    const choose = i => changed(view[name] = axisOf(fields[i]));
    return html('span', {class: 'pair'},
                picker(name, fields.map(one => one.label), fields.indexOf(field), choose),
                toggle('log', log, on => chart.redraw(view[name].log = on)));
  };
  const showControls = () => refill(
    bar, axisControls('x'), axisControls('y'),
    front.length > 2 && toggle('near the front', near, on => chart.redraw(near = on)));
  showControls();
  return section('front', title, bar, chart);
}
)js";

}  // namespace dsekit::report_page
