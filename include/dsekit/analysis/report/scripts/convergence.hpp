#pragma once

#include <string_view>

namespace dsekit::report_page {

/// How the front, and the best of each objective, improved.
inline constexpr std::string_view convergence = R"js(
function convergenceSection() {
  if (counts.front === 0) return null;
  const {volume} = data;
  const views = objectives.map((objective, k) => ({
    label: `best ${objective.label}`,
    points: data.bestSoFar[k].map(([after, value, id]) => [after, value, trialById.get(id)]),
    caption: 'Click a point for its design.'}));
  if (volume) {
    const reference = objectives.map((objective, k) => `${objective.name} ${format(volume.reference[k])}`);
    views.unshift({
      label: 'hypervolume (share of box)', points: volume.curve,
      caption: `The box runs from the best of each objective to ${reference.join(', ')}.` +
               (volume.probes > 0 ? ` Estimated from ${counted(volume.probes, 'random point')}.` : '')});
  }
  let log = counts.evaluations > 2000;
  const holder = html('div');
  const show = ({label, points, caption}) => refill(holder, figure('convergence', width => plot(width, {
    height: 290, x: {label: 'evaluations', integer: true, log},
    y: {label, log: suitsLog(points.map(point => point[1]))},
    series: [{kind: 'steps',
              points: [...points.map(point => point.slice(0, 2)), [counts.evaluations, points.at(-1)[1]]]},
             {points: points.filter(point => point[2]), ...frontLook, size: 3}],
    tip: describe, onPick: reveal}), caption));
  show(views[0]);
  const menu = views.length > 1 && picker('show', views.map(view => view.label), 0, i => show(views[i]));
  return section('convergence', 'Convergence',
                 controls(menu, toggle('log x', log, on => holder.firstChild.redraw(log = on))), holder);
}
)js";

}  // namespace dsekit::report_page
