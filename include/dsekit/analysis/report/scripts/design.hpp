#pragma once

#include <string_view>

namespace dsekit::report_page {

/// The selected trial: its design, its reasons, and its evaluator's report.
inline constexpr std::string_view design = R"js(
const facts = (pairs, wide) => html('dl', {class: wide && 'wide'}, pairs.map(
  ([name, value]) => html('div', {}, html('dt', {}, name), html('dd', {}, value))));

function designCard(trial) {
  const {design} = data.details[trial.id] ?? {};
  const among = trial.front && front.length > 1 ? front : trials;
  const step = (by, sign, name) => {
    const next = among[among.indexOf(trial) + by];
    const title = `${name} ${among === front ? 'on the front' : 'trial'}`;
    return html('button', {title, 'aria-label': title, disabled: !next, onclick: () => select(next)}, sign);
  };
  const known = fields => fields.filter(field => field.value(trial) !== null);
  const badge = trial.front ? 'front' : trial.status !== 'ok' && 'not-ok';
  const longNames = parameters.some(parameter => parameter.name.length > 28);
  return [
    html('div', {class: 'heading'},
         html('h3', {}, `Trial ${trial.id}`,
              html('span', {class: `badge ${badge || ''}`}, standingOf(trial))),
         step(-1, '‹', 'Previous'), step(1, '›', 'Next')),
    trial.summary && html('p', {}, trial.summary),
    trial.reason && html('pre', {}, trial.reason),
    facts(known(metrics).map(metric => [metric.label, html('b', {}, metric.text(trial))])),
    trial.packed === undefined
      ? note('There was no room here for this design. dsekit export --front prints it.')
      : [note(`Proposed by ${trial.origin}${trial.rationale ? ':' : '.'}`),
         trial.rationale && html('blockquote', {}, trial.rationale),
         callsBehind(trial),
         html('h3', {}, 'Parameters'),
         facts(known(parameters).map(parameter => [parameter.name, parameter.text(trial)]), longNames),
         design && folded('As JSON, for dsekit evaluate', () => html('pre', {}, design))],
  ];
}

function designSection() {
  const card = html('div'), whole = section('design', 'Design', card);
  const show = () => {
    const pressed = card.contains(document.activeElement) && document.activeElement.title;
    refill(card, selected ? designCard(selected) : note('No trial has started yet.'));
    if (pressed) card.querySelector(`[title="${pressed}"]`)?.focus();
  };
  onSelect(show);
  show();
  return whole;
}

function inside(trial) {
  const {picture, report} = data.details[trial.id] ?? {}, whose = `trial ${trial.id}`;
  const asText = value => html('pre', {}, typeof value === 'string' ? value : JSON.stringify(value, null, 2));
  if (picture) return (painters.get(picture.kind) ?? asText)(picture, whose);
  if (report !== undefined) return [note(`What the evaluator reported of ${whose}:`), asText(report)];
  return note(`This page has the reports of ${counted(reported, 'trial')}, the front's first, and not that `,
              `of ${whose}. dsekit trace prints any that can be computed again.`);
}

const reported = Object.values(data.details).filter(detail => detail.picture || 'report' in detail).length;

function insideSection() {
  if (reported === 0) return null;
  const content = html('div', {}, inside(selected));
  onSelect(() => {
    // Figures are drawn a frame later, and the page must not jump meanwhile.
    content.style.minHeight = `${content.offsetHeight}px`;
    refill(content, inside(selected));
    setTimeout(() => content.style.minHeight = '', 200);
  });
  return section('inside', 'Inside the design', content);
}
)js";

}  // namespace dsekit::report_page
