#pragma once

#include <string_view>

namespace dsekit::report_page {

/// Draws chiplet_array::picture_of.
inline constexpr std::string_view array = R"js(
function chipletGrid(width, {chiplets, columns: across, ports, ports_per_chip: portsEach, ...picture}) {
  const down = chiplets.length / across, margin = 36;
  const pitch = Math.min(96, (width - 2 * margin) / across, Math.max(24, 340 / down)), side = 0.82 * pitch;
  const keys = legend([{name: 'weight-stationary', colour: ink, shape: 'square'},
                       {name: 'output-stationary', colour: ink, shape: 'circle'},
                       {name: `mesh, ${picture.nop_gbps} GB/s`, colour: grey, line: true},
                       {name: `DRAM, ${picture.dram_gbps} GB/s each`, colour: rule}], width);
  const left = (width - pitch * across) / 2, right = left + pitch * across, top = keys.height + 28;
  const centre = i => [left + pitch * (i % across + 0.5), top + pitch * (Math.floor(i / across) + 0.5)];
  const wire = (from, to) => line(...from, ...to, grey, {'stroke-width': 2});
  const mesh = chiplets.map((_, i) => [i % across > 0 && wire(centre(i - 1), centre(i)),
                                       i >= across && wire(centre(i - across), centre(i))]);
  const memory = Array.from({length: ports.length / portsEach}, (_, chip) => {
    const served = ports.slice(chip * portsEach, (chip + 1) * portsEach).map(centre);
    const x = chip * portsEach < down ? left - 18 : right + 18;
    const y = served[0][1] - side / 2, height = served.at(-1)[1] + side / 2 - y;
    return [served.map(port => wire([x, port[1]], port)),
            svg('rect', {x: x - 10, y, width: 20, height, rx: 3, fill: rule}),
            text(-y - height / 2, x, 'DRAM', 'middle', {transform: 'rotate(-90)', fill: faint})];
  });
  const most = Math.max(...chiplets.map(chiplet => chiplet[1])), labelled = side >= 56;
  const chiplet = ([dataflow, macs, buffer, busy], i) => {
    const [x, y] = centre(i), fill = ramp(busy), lettering = {fill: inkOn(fill), 'font-size': 10.5};
    const size = labelled ? side : side * Math.max(0.35, Math.sqrt(macs / most));
    return svg('g', tipped(`chiplet ${i}: ${dataflow}, ${macs} K MACs, ${buffer} MiB\n${percent(busy)} busy`),
               svg('rect', {x: x - size / 2, y: y - size / 2, width: size, height: size, fill,
                            rx: dataflow === 'OS' ? size / 2 : 2}),
               labelled && [`${i}: ${dataflow}`, `${macs} K MACs`, `${buffer} MiB`].map(
                 (said, row) => text(x, y + 13 * (row - 1), said, 'middle', lettering)));
  };
  return sheet(width, top + pitch * down + 4, keys,
               shifted(0, keys.height, rampLegend('busy', '0%', '100%', width),
                       !labelled && text(216, 9, 'area shows MACs')),
               mesh, memory, chiplets.map(chiplet));
}

painters.set('array', (picture, whose) => {
  const {layers, groups, energy_pj, cost_usd} = picture;
  const colours = [...palette.slice(0, 5), grey];
  const spans = picture.bars.map(([lane, start, end, run, runs, critical]) => {
    const [name, group] = layers[run % layers.length];
    return {lane, start, end, name, critical: critical === 1, colour: colours[group],
            tip: `${name} of micro-batch ${Math.floor(run / layers.length)}` +
                 `${runs > 1 ? ` and ${counted(runs - 1, 'shorter run')}` : ''}\n` +
                 `${format(end - start)} cycles on chiplet ${lane}`};
  });
  const joined = picture.bars.some(bar => bar[4] > 1) ? 'Short runs are joined.' : '';
  return [
    columns(figure(`grid of ${whose}`, width => chipletGrid(width, picture), `The chiplets of ${whose}.`),
            figure(`breakdowns of ${whose}`, width => breakdowns(width, {energy_pj, cost_usd}),
                   `Diagnosis: ${picture.bottleneck}.`)),
    timelineFigure(`timeline of ${whose}`, picture.latency_cycles, {
      label: 'time (cycles)', spans,
      lanes: picture.chiplets.map((chiplet, i) => ({name: `chiplet ${i}`, after: percent(chiplet[3])})),
      keys: [...groups.map((name, i) => ({name, colour: colours[i]})),
             {name: 'critical path', colour: ink, line: true, weight: 3.5}],
    }, `A bar is a layer of a micro-batch, with its waits for data, which are not busy time. ${joined}`)];
});
)js";

}  // namespace dsekit::report_page
