#pragma once

#include <string_view>

namespace dsekit::report_page {

/// The parameters that each objective depends on most.
inline constexpr std::string_view importance = R"js(
const conclusive = found => found.explained >= 0.2 && found.shares.some(share => share > 0);

function importanceSection() {
  if (counts.front === 0) return null;
  const holder = html('div'), most = parameters.length > 12 ? 11 : 12;
  const show = k => {
    const {shares, explained, logarithmic, trials: used} = data.importance[k];
    const all = parameters.map(({name, index}) => ({name, value: 100 * shares[index]}))
                          .sort((a, b) => b.value - a.value);
    if (!conclusive(data.importance[k])) {
      return refill(holder, note(`${counted(used, 'usable trial')} cannot show which of `,
                                 `${counted(all.length, 'parameter')} matter to ${objectives[k].name}.`));
    }
    const rows = all.slice(0, most), rest = all.slice(most);
    if (rest.length > 0) {
      rows.push({name: `the other ${format(rest.length)}`, colour: grey,
                 value: rest.reduce((sum, row) => sum + row.value, 0)});
    }
    const label = `share of the variance of ${logarithmic ? 'log ' : ''}${objectives[k].name} (%)`;
    const caption = `From ${counted(used, 'trial')}, by a model that explains ${percent(explained)} on ` +
                    'held-out ones. An effect that several parameters could equally explain is left out.';
    const labelled = rows.map(row => ({...row, text: percent(row.value / 100)}));
    refill(holder, figure('importance', width => bars(width, {label, rows: labelled}), caption));
  };
  const first = Math.max(0, data.importance.findIndex(conclusive));
  show(first);
  const menu = objectives.length > 1 && picker('for', objectives.map(one => one.label), first, show);
  return section('importance', 'Parameter importance', controls(menu), holder);
}
)js";

}  // namespace dsekit::report_page
