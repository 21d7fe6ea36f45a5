#pragma once

#include <string_view>

namespace dsekit::comparison {

inline constexpr std::string_view style = R"css(
.verdict { margin: 8px 0; font-weight: 600; }
.note { white-space: pre-line; }
details { margin-top: 8px; }
.pairs table { width: auto; }
.pairs td { text-align: right; }
.pairs .wins { background: #d9ebf7; font-weight: 600; }
.pairs .level { color: var(--faint); }
)css";

/// Draws the JSON of a comparison, to which each problem's digest has been added.
inline constexpr std::string_view script = R"js(
const lookOfPolicy = policy => lookOf(data.policies.indexOf(policy));

// A digest's cells are text. `keys` gives the numbers that a column sorts by, for each row.
function digestTable({rows: [header, ...rows]}, keys) {
  const column = (name, i) =>
    ({name, text: row => rows[row][i], value: row => name === 'policy' ? rows[row][i] : keys(name, row)});
  return table({columns: header.map(column), rows: rows.map((_, row) => row), pageSize: 50});
}

const findings = ({method, verdict}) => [note(method.join(' ')), html('p', {class: 'verdict'}, verdict)];

const figureOfColumn = {
  'rank': 'rank', 'median': 'score', 'quartiles': 'score_q1', 'beaten by': 'beaten_by', 'gap': 'distance',
  'IGD+': 'distance', 'to target': 'to_target', 'policy time': 'policy_s', 'evaluator time': 'evaluator_s',
  'tokens in': 'tokens_in', 'tokens out': 'tokens_out', 'cost ($)': 'cost_usd'};

const testOf = (problem, a, b) =>
  problem.tests.find(({better, worse}) => (better === a && worse === b) || (better === b && worse === a));

const scoreLabel = problem => problem.reference.length > 0
  ? `Share of the ${problem.optimum_known ? 'true' : 'best known'} hypervolume`
  : `Best ${withUnit(Object.keys(problem.objectives)[0])}`;

const titled = (title, chart, ...more) =>
  Object.assign(html('div', {}, html('h3', {}, title), chart, more), {redraw: chart.redraw});

const reachedByAny = problem => problem.standings.some(standing => standing.reached > 0);

// It begins at the last starting design, since up to there all policies are the same.
function anytimeFigure(problem, shown) {
  const several = problem.reference.length > 0;
  const steps = problem.checkpoints.map((at, i) => [at, i]).filter(([at]) => at >= problem.starts);
  const medians = problem.standings.flatMap(({curve}) => steps.map(([, i]) => curve.median[i])).filter(given);
  const logs = {x: data.budget > 300, y: !several && suitsLog(medians)};
  const seriesOf = ({policy, curve}) => ({
    name: policy, kind: 'steps', ...lookOfPolicy(policy),
    points: steps.map(([at, i]) => [at, curve.median[i], {policy, at, curve, i}]),
    band: steps.map(([at, i]) => [at, curve.q1[i], curve.q3[i]])});
  const chart = figure(`${problem.problem} anytime`, width => plot(width, {
    x: {label: 'Evaluations', integer: true, log: logs.x}, y: {label: scoreLabel(problem), log: logs.y},
    series: shown().map(seriesOf), rules: reachedByAny(problem) ? [{y: problem.target, name: 'target'}] : [],
    tip: ({policy, at, curve, i}) => `${policy} after ${counted(at, 'evaluation')}\n` +
      `median ${format(curve.median[i])}\nquartiles ${format(curve.q1[i])} to ${format(curve.q3[i])}`,
  }), 'The median over seeds, with the quartiles shaded.');
  const logToggle = (axis, title) => toggle(title, logs[axis], on => { logs[axis] = on; chart.redraw(); });
  const positive = !several && medians.every(value => value > 0);
  return titled('Score so far', chart,
                controls(logToggle('x', 'Log evaluations'), positive && logToggle('y', 'Log score')));
}

function finalFigure(problem, shown) {
  const rowOf = ({policy, score, score_q1: low, score_q3: high}) =>
    ({name: policy, value: score, low, high, colour: lookOfPolicy(policy).colour});
  const draw = width => bars(width, {label: scoreLabel(problem), rows: shown().map(rowOf)});
  return titled('Final score', figure(`${problem.problem} final`, draw,
                                      'The median, with the quartiles. No run reached the target.'));
}

function targetFigure(problem, shown) {
  const seriesOf = ({policy, runs}) => {
    const arrivals = runs.map(run => run.to_target).filter(Number.isFinite);
    const share = at => 100 * arrivals.filter(arrival => arrival <= at).length / runs.length;
    const counts = [...new Set([1, ...arrivals, data.budget])].sort((a, b) => a - b);
    const point = at => [at, share(at), `${policy}: ${format(share(at))}% by evaluation ${at}`];
    return {name: policy, kind: 'steps', ...lookOfPolicy(policy), points: counts.map(point)};
  };
  const chart = figure(`${problem.problem} target`, width => plot(width, {
    x: {label: 'Evaluations', integer: true, log: data.budget > 300},
    y: {label: 'Runs at the target (%)', domain: [0, 100]}, series: shown().map(seriesOf), tip: item => item,
  }), `The target is a score of ${format(problem.target, 5)}.`);
  return titled('Runs that have reached the target', chart);
}

function pairsTable(problem) {
  const names = problem.standings.map(standing => standing.policy);
  const cell = (row, column) => {
    const test = row !== column && testOf(problem, row, column);
    if (!test) return html('td');
    const outcome = !test.significant ? 'level' : test.better === row ? 'wins' : 'loses';
    const effect = `${test.better} wins ${percent(test.effect)} of the pairs of runs`;
    return html('td', {class: outcome, ...tipped(effect)},
                test.significant && `${outcome}, `, format(test.corrected_p, 2));
  };
  const rowOf = row => html('tr', {}, html('th', {}, row), names.map(column => cell(row, column)));
  return [note('Each row against each column, with the corrected p-value of their final scores.'),
          html('div', {class: 'scroll pairs'}, html('table', {},
               html('tr', {}, html('th'), names.map(name => html('th', {class: 'number'}, name))),
               names.map(rowOf)))];
}

function runsTable(problem) {
  const fields = {'policy': 'policy', 'seed': 'seed', 'score': 'score', 'to target': 'to_target',
                  'evaluations': 'evaluations', 'not ok': 'not_ok', 'policy (s)': 'policy_s',
                  'evaluator (s)': 'evaluator_s', 'stopped': 'stopped', 'folder': 'folder'};
  const column = ([name, key]) =>
    ({name, value: run => run[key], text: key.endsWith('_s') ? run => format(run[key], 3) : undefined});
  return [note('Each is an ordinary run: give its folder to dsekit report or dsekit export.'),
          table({columns: Object.entries(fields).map(column),
                 rows: problem.standings.flatMap(({policy, runs}) => runs.map(run => ({policy, ...run})))})];
}

function chartsOf(problem) {
  const hidden = new Set();
  const shown = () => problem.standings.filter(standing => !hidden.has(standing.policy));
  const second = reachedByAny(problem) ? targetFigure : finalFigure;
  const charts = [anytimeFigure(problem, shown), second(problem, shown)];
  const choice = ({policy}) => toggle(policy, true, on => {
    if (on) hidden.delete(policy); else hidden.add(policy);
    charts.forEach(chart => chart.redraw());
  });
  return [columns(charts),
          problem.standings.length > 2 && controls(note('Show'), problem.standings.map(choice))];
}

function problemSection(problem, index) {
  const {digest, standings} = problem;
  const keys = (name, row) => name in figureOfColumn
    ? standings[row][figureOfColumn[name]] ?? Number.MAX_VALUE
    : testOf(problem, standings[0].policy, standings[row].policy)?.corrected_p;
  const scored = standings.length > 0;
  return section(`problem-${index}`, digest.title, findings(digest), scored && digestTable(digest, keys),
                 digest.notes.map(remark => note(remark)), scored && chartsOf(problem),
                 standings.length > 1 && folded('Every pair of policies', () => pairsTable(problem)),
                 scored && folded('Every run', () => runsTable(problem)));
}

function overallSection({digest, standings}) {
  const keys = (name, row) => standings[row][name.replace(' ', '_')];
  const rows = standings.map(({policy, mean_rank: value}) =>
    ({name: policy, value, colour: lookOfPolicy(policy).colour, text: format(value, 3)}));
  return section(
    'overall', digest.title, findings(digest),
    columns(digestTable(digest, keys),
            figure('mean ranks', width => bars(width, {label: 'Mean rank (1 is best)', rows}), '')));
}

const tileOf = (count, one, many) => [format(count), count === 1 ? one : many];

showPage({
  title: 'Comparison of policies',
  subtitle: data.policies.join(', '),
  notes: ['"Beaten by" counts the policies that are significantly better. ' +
          '"To target" is the median of the evaluations needed, with how many runs got there. ' +
          'Times are medians, for one run.',
          ...(data.unfinished > 0 ? [`Not finished: ${counted(data.unfinished, 'run')}.`] : [])],
  tiles: [tileOf(data.problems.length, 'problem', 'problems'),
          tileOf(data.policies.length, 'policy', 'policies'),
          tileOf(data.seeds, 'seed', 'seeds'), tileOf(data.budget, 'evaluation a run', 'evaluations a run')],
}, data.overall.digest && overallSection(data.overall), data.problems.map(problemSection));
)js";

}  // namespace dsekit::comparison
