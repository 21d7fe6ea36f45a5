#pragma once

#include <string_view>

namespace dsekit::report_page {

/// The trials that are not ok, by cause.
inline constexpr std::string_view failures = R"js(
const finished = counts.evaluations + counts.imported;
const notOk = data.failures.reduce((sum, cause) => sum + cause.count, 0);

function failuresSection() {
  if (notOk === 0) return null;
  const causes = data.failures.toSorted((a, b) => b.count - a.count), charted = causes.slice(0, 10);
  const colours = {infeasible: palette[3], failed: palette[1], timeout: palette[5]};
  const textOf = cause => cause.text || 'no reason given';
  const keys = [...new Set(charted.map(cause => cause.status))].map(name => ({name, colour: colours[name]}));
  const rows = charted.map(cause => ({name: textOf(cause), value: cause.count, colour: colours[cause.status],
                                      example: trialById.get(cause.examples[0])}));
  const onPick = row => row.example && reveal(row.example);
  const chart = figure('failures', width => bars(width, {label: 'trials', integer: true, rows, keys, onPick}),
                       `${format(notOk)} of ${counted(finished, 'result')} are not ok.`);
  const examples = cause => cause.examples.map((id, i) => [i > 0 && ', ', trialLink(id)]);
  return section('failures', 'Failures', columns(chart, table({rows: causes, pageSize: 8, columns: [
    {name: 'status', value: cause => cause.status}, {name: 'cause', value: textOf},
    {name: 'trials', value: cause => cause.count},
    {name: 'such as', value: cause => `${cause.examples[0]}`, text: examples}]})));
}
)js";

}  // namespace dsekit::report_page
