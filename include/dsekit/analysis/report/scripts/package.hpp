#pragma once

#include <string_view>

namespace dsekit::report_page {

/// Draws crosslayer::picture_of.
inline constexpr std::string_view package = R"js(
const nodeColours = new Map([[7, '#b5dcf5'], [10, '#f7d9a0'], [14, '#b8e3d2']]);
const linkLook = {'stroke-width': 2.5};
const linkTip = link => `dies ${link.from} and ${link.to}: ${format(link.bytes_per_ns)} GB/s, carrying ` +
                        `${format(link.bytes)} bytes`;

const dieShape = (die, box) => svg('rect', {
  ...box, fill: nodeColours.get(die.node_nm), stroke: ink,
  ...tipped(`die ${die.index}: ${die.chiplet}\n${format(die.area_mm2)} mm², ${format(die.power_w)} W`)});

// The dies on the carrier from above, to scale, in a box `width` wide. Returns [elements, height].
function floorplan({dies, links, outline_mm: outline}, stack, width) {
  const zoom = Math.min((width - 34) / outline.width, 240 / outline.height);
  const [across, down] = [zoom * outline.width, zoom * outline.height];
  const boxOf = die => Object.fromEntries(Object.entries(die.place_mm).map(([key, mm]) => [key, zoom * mm]));
  const ground = dies.filter(die => die.level === 0);
  const label = die => {
    const {x, y, width: room, height} = boxOf(die), upright = room < 76 && height > room;
    const words = [`die ${die.index}`, die.chiplet, die === stack[0] && `under ${stack.length - 1} more`]
      .filter(said => said && widthOf(said) < (upright ? height : room))
      .slice(0, (upright ? room : height) / 14);
    return svg('g', {transform: `translate(${x + room / 2} ${y + height / 2}) rotate(${upright ? -90 : 0})`,
                     'pointer-events': 'none'},
               (words.length > 0 ? words : [`${die.index}`]).map((said, i, {length}) =>
                 text(0, 14 * i - 7 * (length - 1), said, 'middle', {'font-weight': i === 0 && 'bold'})));
  };
  // A link joins the nearest parts of two dies, and ends a little inside each.
  const wire = link => {
    const [a, b] = [dies[link.from], dies[link.to]].map(boxOf);
    const ends = (start, size) => {
      const low = Math.max(a[start], b[start]), high = Math.min(a[start] + a[size], b[start] + b[size]);
      const within = box => Math.min(Math.max((low + high) / 2, box[start] + 6), box[start] + box[size] - 6);
      return [within(a), within(b)];
    };
    const [xs, ys] = [ends('x', 'width'), ends('y', 'height')];
    return svg('g', tipped(linkTip(link)), line(xs[0], ys[0], xs[1], ys[1], palette[1], linkLook),
               marks([[xs[0], ys[0]], [xs[1], ys[1]]], {colour: palette[1], size: 3}));
  };
  return [[text(26 + across / 2, 8, 'from above', 'middle', {fill: faint}), shifted(
    26, 24, svg('rect', {x: -4, y: -4, width: across + 8, height: down + 8, rx: 3, fill: rule}),
    ground.map(die => dieShape(die, boxOf(die))), links.filter(link => !link.vertical).map(wire),
    ground.map(label),
    text(across / 2, down + 15, `${format(outline.width, 3)} mm`, 'middle', {fill: faint}),
    text(-down / 2, -16, `${format(outline.height, 3)} mm`, 'middle',
         {fill: faint, transform: 'rotate(-90)'}))], down + 50];
}

// The stack from the side, with widths as the square roots of the areas. Returns [elements, height].
function stackView({links}, stack, width) {
  const pitch = 42, middle = width / 2, base = 24 + pitch * (stack.length - 1);
  const widest = Math.sqrt(Math.max(...stack.map(die => die.area_mm2)));
  const layer = die => {
    const span = (width - 24) * Math.sqrt(die.area_mm2) / widest, y = base - pitch * die.level;
    const name = `die ${die.index}: ${die.chiplet}`;
    const pair = [die.index, stack[die.level - 1]?.index];
    const link = links.find(({from, to}) => pair.includes(from) && pair.includes(to));
    return [dieShape(die, {x: middle - span / 2, y, width: span, height: 22}),
            text(middle, y + 11, widthOf(name) < span - 4 ? name : `${die.index}`, 'middle',
                 {'pointer-events': 'none'}),
            link && svg('g', tipped(linkTip(link)),
                        line(middle, y + 22, middle, y + pitch, palette[1], linkLook),
                        text(middle + 7, y + 32, `${format(link.bytes_per_ns, 3)} GB/s`, 'start',
                             {fill: faint, 'font-size': 11}))];
  };
  return [[text(middle, 8, 'the stack, from the side', 'middle', {fill: faint}),
           svg('rect', {x: 4, y: base + 23, width: width - 8, height: 7, rx: 2, fill: rule}),
           stack.map(layer)], base + 38];
}

painters.set('package', (picture, whose) => {
  const {dies, links, load_balance: balance, latency_bound: bound} = picture;
  dies.forEach((die, index) => Object.assign(die, {index}));
  const upper = dies.filter(die => die.level > 0).sort((a, b) => a.level - b.level);
  const beneath = ({level, place_mm: {x, y}}) =>
    level === 0 && x === upper[0].place_mm.x && y === upper[0].place_mm.y;
  const stack = upper.length > 0 ? [dies.find(beneath), ...upper] : [];
  const draw = width => {
    const keys = legend([
      ...[...nodeColours].filter(([nm]) => dies.some(die => die.node_nm === nm))
                         .map(([nm, colour]) => ({name: `${nm} nm`, colour})),
      {name: 'carrier', colour: rule},
      ...(links.length > 0 ? [{name: 'link', colour: palette[1], line: true}] : []),
    ], width);
    const beside = stack.length > 0 && width >= 480, room = beside ? 0.56 * width : width;
    const [plan, planHeight] = floorplan(picture, stack, room);
    const [side, sideHeight] =
      stack.length > 0 ? stackView(picture, stack, beside ? width - room : width) : [[], 0];
    const top = keys.height + 4;
    return sheet(width, top + (beside ? Math.max(planHeight, sideHeight) : planHeight + sideHeight), keys,
                 shifted(0, top, plan, shifted(beside ? room : 0, beside ? 0 : planHeight, side)));
  };
  const {latency_ns, energy_pj, area_mm2, cost_usd} = picture;
  const share = (name, shares) =>
    ({name, value: die => shares[die.index], text: die => percent(shares[die.index])});
  return [
    columns(
      figure(`package of ${whose}`, draw,
             `The package of ${whose}. A die is named by its array's side, node (nm) and SRAM (KiB).`),
      figure(`breakdowns of ${whose}`,
             width => breakdowns(width, {latency_ns, energy_pj, area_mm2, cost_usd}),
             `Bound by ${bound.resource}: ${bound.place} is ${percent(bound.busy_fraction)} busy.`)),
    table({rows: dies, columns: [
      {name: 'die', value: die => die.index}, {name: 'chiplet', value: die => die.chiplet},
      ...['area_mm2', 'cost_usd', 'power_w', 'compute_ns', 'transfer_ns', 'tiles'].map(
        key => ({name: withUnit(key), value: die => die[key]})),
      share('busy', balance.busy_fraction), share('cells in use', balance.cell_utilisation)]})];
});
)js";

}  // namespace dsekit::report_page
