#pragma once

#include <string_view>

namespace dsekit::report_page {

/// Unpacks a report's data, and keeps which trial is selected.
inline constexpr std::string_view model = R"js(
const {counts} = data;

// In the order that C++ wanted them, so that any first few are the front and then a sample.
const ranked = data.trials.map(
  ([id, status, front, metrics, packed, summary, origin, rationale, reason, callsBefore]) =>
    ({id, status, front: front === 1, metrics, packed, summary, origin, rationale, reason, callsBefore}));
const bareFront = data.restOfFront.map(([id, ...metrics]) => ({id, status: 'ok', front: true, metrics}));
const trials = [...ranked, ...bareFront].sort((a, b) => a.id - b.id);
const trialById = new Map(trials.map(trial => [trial.id, trial]));

const cellsOf = trial =>
  trial.cells ??= trial.packed?.split(',').map(cell => cell === '' ? null : +cell) ?? [];

// What trials can be plotted and sorted by: {name, label, value(trial), text(trial)}. Objectives are the
// first metrics, and a parameter with labels has their index for its value.
const trialNumber = {name: 'trial', label: 'trial', integer: true, log: false, value: trial => trial.id,
                     text: trial => `${trial.id}`};
const metrics = data.metrics.map((name, i) => ({
  name, label: withUnit(name), maximised: data.maximised[i], value: trial => trial.metrics[i] ?? null,
  text: trial => format(trial.metrics[i], 6)}));
const objectives = metrics.slice(0, data.maximised.length);
const parameters = data.parameters.map((parameter, i) => {
  const value = trial => cellsOf(trial)[i] ?? null;
  const spell = cell => parameter.labels?.[cell] ?? (Number.isInteger(cell) ? `${cell}` : format(cell, 6));
  return {...parameter, index: i, label: withUnit(parameter.name), value, spell,
          text: trial => value(trial) === null ? '–' : spell(value(trial)),
          share: Math.max(0, ...data.importance.map(found => found.shares[i]))};
}).filter(parameter => ranked.some(trial => parameter.value(trial) !== null));

// As declared, if there are no more than `few`.
const mostImportantFirst = few =>
  parameters.length > few ? parameters.toSorted((a, b) => b.share - a.share) : parameters;

// Best first in the first objective.
const front = trials.filter(trial => trial.front).sort(
  (a, b) => (objectives[0].maximised ? -1 : 1) * (a.metrics[0] - b.metrics[0]));
const frontName = objectives.length === 1 ? 'best' : 'on the front';
const standingOf = trial => trial.front ? frontName : trial.status;

const describe = trial => [
  `trial ${trial.id}, ${standingOf(trial)}`,
  ...objectives.filter(one => one.value(trial) !== null).map(one => `${one.label}: ${one.text(trial)}`),
].join('\n');

const linkedTrial = () => trialById.get(+/^#trial-(\d+)$/.exec(location.hash)?.[1]);
let selected = linkedTrial() ?? ranked[0];
const selectionWatchers = [];
const onSelect = watcher => selectionWatchers.push(watcher);

function select(trial) {
  selected = trial;
  history.replaceState(null, '', `#trial-${trial.id}`);
  showTip();
  for (const watcher of selectionWatchers) watcher();
}

// Selects a trial, and brings its design into view.
function reveal(trial) {
  select(trial);
  document.getElementById('design').scrollIntoView({block: 'nearest'});
}

addEventListener('hashchange', () => linkedTrial() && reveal(linkedTrial()));

const trialLink = id => trialById.has(id)
  ? html('button', {class: 'link', onclick: () => reveal(trialById.get(id))}, `trial ${id}`) : `trial ${id}`;

// A figure whose sheets have `mark(trial)`, to show the selection.
function followingFigure(...parts) {
  const made = figure(...parts);
  onSelect(() => made.querySelector('svg')?.mark(selected));
  return made;
}

// By kind, the functions that draw a domain's picture.
const painters = new Map();
)js";

}  // namespace dsekit::report_page
