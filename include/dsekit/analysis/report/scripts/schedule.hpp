#pragma once

#include <string_view>

namespace dsekit::report_page {

/// Draws soc::picture_of.
inline constexpr std::string_view schedule = R"js(
painters.set('schedule', (picture, whose) => {
  const nodes = picture.nodes.map(
    ([name, lane, start, end, transfer, queue]) => ({name, lane, start, end, transfer, queue}));
  const path = picture.critical.map(index => nodes[index]);
  for (const node of path) node.critical = true;
  const spans = nodes.map(node => ({
    ...node, colour: node.critical ? palette[1] : palette[5],
    tip: `${node.name}\n${format(node.end - node.start)} ms on ${picture.units[node.lane].name}, from ` +
         `${format(node.start)} ms\nwaited ${format(node.transfer)} ms for transfers and ` +
         `${format(node.queue)} ms for its unit`}));
  const transfers = picture.transfers.map(([from, to, time]) => (
    {from: [nodes[from].lane, nodes[from].end], to: [nodes[to].lane, nodes[from].end + time]}));
  const steps = path.slice(1).map((node, i) => (
    {from: [path[i].lane, path[i].end], to: [node.lane, node.start], critical: true}));
  const chart = timelineFigure(`schedule of ${whose}`, picture.latency_ms, {
    label: 'time (ms)', spans, links: [...transfers, ...steps.filter(step => step.from[0] !== step.to[0])],
    lanes: picture.units.map(unit => ({name: unit.name, after: `${percent(unit.busy)} busy`})),
    keys: [{name: 'critical path', colour: palette[1]}, {name: 'other nodes', colour: palette[5]},
           {name: 'critical hand-overs', colour: ink, line: true, weight: 1.5},
           {name: 'transfers', colour: grey, line: true, weight: 1}],
  }, `The schedule of ${whose}. Its critical path has ${path.length} of ${counted(nodes.length, 'node')}.`);

  const byUnit = value => Object.fromEntries(picture.units.map((unit, i) => [unit.name, value(unit, i)]));
  const computing = byUnit((_, lane) => path.reduce(
    (sum, node) => sum + (node.lane === lane ? node.end - node.start : 0), 0));
  const waiting = path.reduce((sum, node, i) => sum + node.start - (path[i - 1]?.end ?? 0), 0);
  const wholes = {'critical path_ms': {...computing, 'transfers and waits': waiting}};
  if ('shared_energy_j' in picture)
    wholes.energy_j = {...byUnit(unit => unit.energy_j), 'shared by all': picture.shared_energy_j};
  const longest = path.toSorted((a, b) => (b.end - b.start) - (a.end - a.start)).slice(0, 5).map(
    node => ({name: `${node.name} on ${picture.units[node.lane].name}`, value: node.end - node.start,
              colour: palette[1]}));
  return [chart, columns(
    figure(`breakdowns of ${whose}`, width => breakdowns(width, wholes), 'By unit.'),
    figure(`longest nodes of ${whose}`, width => bars(width, {label: 'time (ms)', rows: longest}),
           'The longest nodes on the critical path.'))];
});
)js";

}  // namespace dsekit::report_page
