#pragma once

#include <string_view>

namespace dsekit::report_page {

/// What the policy said: its agents' calls, and its reason for each design.
inline constexpr std::string_view reasoning = R"js(
const {transcript} = data;

// Rounds of {calls, proposed}: the model calls since the last proposal, and the trials that followed.
const rounds = (() => {
  const reasoned = trials.filter(trial => trial.rationale || trial.callsBefore > 0);
  const groups = Map.groupBy(reasoned, trial => transcript.count > 0 ? trial.callsBefore : trial.id);
  const calls = [...transcript.calls];
  const all = Array.from(groups.values(), proposed => {
    const later = calls.findIndex(call => call.index >= proposed[0].callsBefore);
    return {calls: calls.splice(0, later < 0 ? calls.length : later), proposed};
  });
  return calls.length > 0 ? [...all, {calls, proposed: []}] : all;
})();

// Of a reply that is JSON, the `prose` is its strings of several words, and the `whole` is indented.
function readable(reply = '') {
  try {
    const said = [];
    const value = JSON.parse(reply, (_, part) => {
      if (typeof part === 'string' && part.includes(' ')) said.push(part);
      return part;
    });
    return {prose: said.join(' · ') || reply, whole: JSON.stringify(value, null, 2)};
  } catch {
    return {prose: reply, whole: reply};
  }
}

function callEntry({agent, sent, reply = {}, failure}) {
  const uses = (reply.tool_calls ?? []).map(use => `${use.name}(${use.arguments})`);
  const {prose, whole} = readable(reply.text);
  const gist = failure ? `failed: ${failure.message}` : uses.join(', ') || prose || 'said nothing';
  const part = (title, said) => said && [note(title), html('pre', {}, said)];
  const heard = (sent.messages ?? []).filter(message => message.role !== 'assistant');
  return folded([html('b', {}, agent), ' ', gist.slice(0, 240)], () => [
    sent.system && folded('Its instructions', () => html('pre', {}, sent.system)),
    heard.map(message => part(message.role === 'tool' ? 'A tool answered' : 'It was told', message.text)),
    part('It thought', reply.reasoning), part('It replied', whole),
    part('It called', uses.join('\n')), part('The call failed', failure?.message)]);
}

function callsBehind(trial) {
  const calls = rounds.find(round => round.proposed.includes(trial))?.calls ?? [];
  const title = note(`After ${counted(calls.length, 'model call')}:`);
  return calls.length > 0 && html('div', {class: 'round'}, title, calls.map(callEntry));
}

function reasoningSection() {
  if (rounds.length === 0) return null;
  const outcome = trial => describe(trial).split('\n').slice(1).join(', ');
  const proposal = trial => [
    html('p', {}, trialLink(trial.id), ` by ${trial.origin}: `, html('b', {}, standingOf(trial)), ' ',
         html('span', {class: 'note'}, outcome(trial))),
    trial.rationale && html('blockquote', {}, trial.rationale)];
  const list = html('div'), more = html('button', {onclick: () => extend(25)});
  function extend(count) {
    const next = rounds.slice(list.children.length, list.children.length + count);
    list.append(...next.map(
      round => html('div', {class: 'round'}, round.calls.map(callEntry), round.proposed.map(proposal))));
    more.hidden = list.children.length === rounds.length;
    more.textContent = `Show more (${format(rounds.length - list.children.length)} left)`;
  }
  extend(4);
  const column = (name, key) => ({name, value: account => account[key]});
  const priced = transcript.accounts.some(account => account.cost_usd > 0);
  const accounts = transcript.accounts.length > 0 && table({rows: transcript.accounts, columns: [
    column('agent', 'agent'), column('model', 'model'), column('calls', 'calls'),
    column('failed', 'failures'), column('tokens in', 'input'), column('tokens out', 'output'),
    ...(priced ? [column('cost (USD)', 'cost_usd')] : [])]});
  return section('reasoning', 'Reasoning', accounts,
                 transcript.calls.length < transcript.count &&
                   note(`The first and the last of ${counted(transcript.count, 'model call')} are shown, `,
                        `${format(transcript.calls.length)} in all. The journal has the rest.`),
                 list, more);
}
)js";

}  // namespace dsekit::report_page
