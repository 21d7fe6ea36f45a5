#pragma once

#include <string_view>

namespace dsekit::page {

/// A table that sorts by any column, and shows one page of its rows at a time.
inline constexpr std::string_view table = R"js(
const collator = new Intl.Collator('en', {numeric: true});

// A column is {name, value(row)}, with `text(row)` if the value is not what is shown. Rows without a value
// sort last. The element has `setRows(rows)`, and `redraw()` for when `marked(row)` has changed.
function table({columns: fields, rows, pageSize = 20, onPick, marked}) {
  const holder = html('div', {class: 'scroll'}), pager = controls();
  let sorted, numeric, by = null, direction = 1, first = 0;

  const missing = value => value == null || Number.isNaN(value);
  const compare = ([a], [b]) => missing(a) || missing(b)
    ? missing(a) - missing(b)
    : direction * (typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(a, b));
  const setRows = fresh => {
    rows = fresh;
    sorted = by ? rows.map(row => [by.value(row), row]).sort(compare).map(pair => pair[1]) : rows;
    const sample = rows.slice(0, 200);
    numeric = fields.map(field => sample.some(row => typeof field.value(row) === 'number') && 'number');
    turnTo(0);
  };
  const sortBy = field => {
    [by, direction] = [field, by === field ? -direction : 1];
    setRows(rows);
    holder.querySelector('[aria-sort] button').focus();
  };
  const heading = (field, i) =>
    html('th', {class: numeric[i], 'aria-sort': by === field && (direction > 0 ? 'ascending' : 'descending')},
         html('button', {onclick: () => sortBy(field)}, field.name));
  const cell = (row, field, i) => {
    const value = field.value(row);
    const shown = field.text?.(row) ?? (typeof value === 'string' ? value : format(value, 5));
    return html('td', {class: numeric[i], title: shown.length > 50 && shown}, shown);
  };
  const acts = row => onPick && {tabindex: 0, onclick: () => onPick(row),
                                 onkeydown: event => event.key === 'Enter' && onPick(row)};
  const rowOf = row => html('tr', {class: marked?.(row) && 'marked', ...acts(row)},
                            fields.map((field, i) => cell(row, field, i)));

  const back = html('button', {onclick: () => turnTo(first - pageSize)}, 'Previous');
  const forth = html('button', {onclick: () => turnTo(first + pageSize)}, 'Next');
  const where = html('span', {class: 'note'});
  function turnTo(start) {
    first = start;
    const end = Math.min(first + pageSize, sorted.length), scrolled = holder.scrollLeft;
    refill(holder, html('table', {}, html('thead', {}, html('tr', {}, fields.map(heading))),
                        html('tbody', {}, sorted.slice(first, end).map(rowOf)))).scrollLeft = scrolled;
    pager.hidden = rows.length <= pageSize;
    [back.disabled, forth.disabled] = [first === 0, end === rows.length];
    refill(where, `${format(first + 1)} to ${format(end)} of ${format(rows.length)}`);
  }

  setRows(rows);
  return Object.assign(html('div', {}, holder, refill(pager, back, forth, where)),
                       {setRows, redraw: () => turnTo(first)});
}
)js";

}  // namespace dsekit::page
