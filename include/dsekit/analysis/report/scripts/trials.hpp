#pragma once

#include <string_view>

namespace dsekit::report_page {

/// The table of trials.
inline constexpr std::string_view trials = R"js(
function trialsSection() {
  if (trials.length === 0) return null;
  const column = field => ({name: field.label, text: field.text, value: field.labels ? trial =>
    field.labels[field.value(trial)] : field.value});
  const words = (name, key) => ranked.some(trial => trial[key]) && {name, value: trial => trial[key] || null};
  const mostParameters = 40;
  const listed = mostImportantFirst(mostParameters).slice(0, mostParameters);
  const fields = [column(trialNumber), {name: 'status', value: standingOf},
                  ...metrics.slice(0, 40).map(column), words('proposed by', 'origin'),
                  words('design', 'summary'), ...listed.map(column), words('reason', 'reason'),
                  words('rationale', 'rationale')].filter(Boolean);
  const grid = table({columns: fields, rows: trials, pageSize: 15, onPick: reveal,
                      marked: trial => trial === selected});
  onSelect(grid.redraw);

  const standings = ['all', ...new Set(trials.map(standingOf))];
  let standing = 0, sought = '';
  const mentions = trial => [trial.origin, trial.summary, trial.reason, trial.rationale]
    .some(said => said?.toLowerCase().includes(sought));
  const filter = () => grid.setRows(trials.filter(
    trial => (standing === 0 || standingOf(trial) === standings[standing]) && (!sought || mentions(trial))));
  const search = html('input', {type: 'search', placeholder: 'Search reasons', 'aria-label': 'Search reasons',
                                oninput: event => filter(sought = event.target.value.toLowerCase())});
  return section('trials', 'Trials',
                 controls(picker('status', standings, 0, i => filter(standing = i)), search), grid,
                 listed.length < parameters.length &&
                   note(`With ${mostParameters} of ${counted(parameters.length, 'parameter')}. `,
                        'Click a row for all of them.'));
}
)js";

}  // namespace dsekit::report_page
