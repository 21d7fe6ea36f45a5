#pragma once

#include <string_view>

namespace dsekit::report_page {

/// Puts the report's sections together.
inline constexpr std::string_view layout = R"js(
const total = finished + counts.pending;
const sentence = words => `${words.charAt(0).toUpperCase()}${words.slice(1)}`;

const thinned = trials.length < total &&
  `To keep this page small it shows ${format(trials.length)} of ${counted(total, 'trial')}: ` +
  (front.length === counts.front
     ? 'the whole front'
     : `a sample of ${format(front.length)} of the ${format(counts.front)} on the front`) +
  (bareFront.length > 0 ? ` (${format(bareFront.length)} without their designs)` : '') +
  ', the best in each objective, and a random sample. Counts and convergence are of every trial.';
const unfinished =
  counts.pending > 0 && `${counted(counts.pending, 'trial')} had no result when this was written.`;

const aims = Array.from(Map.groupBy(objectives, one => one.maximised ? 'maximise' : 'minimise'),
                        ([verb, some]) => `${verb} ${some.map(one => one.name).join(', ')}`);
const trends = [convergenceSection(), importanceSection()];

showPage({
  title: data.title,
  subtitle: [data.policy, `seed ${data.seed}`, ...data.settings, ...aims, ...data.limits].join(' · '),
  notes: [...data.notes.map(sentence), unfinished, thinned].filter(Boolean),
  tiles: [
    [format(counts.evaluations, 9),
     counts.evaluations < counts.budget ? `of ${counted(counts.budget, 'evaluation')}` : 'evaluations'],
    counts.imported > 0 && [format(counts.imported, 9), 'imported'],
    notOk > 0 && [format(notOk, 9), 'not ok'],
    objectives.length > 1 && [format(counts.front, 9), 'on the front'],
    ...data.bestSoFar.map((curve, k) => [format(curve.at(-1)[1]), `best ${objectives[k].label}`]),
  ].filter(Boolean),
}, html('div', {class: 'top'}, frontSection(), designSection()), insideSection(), pairsSection(),
   data.importance.some(conclusive) ? columns(trends) : trends, parallelSection(), failuresSection(),
   trialsSection(), reasoningSection());
)js";

}  // namespace dsekit::report_page
