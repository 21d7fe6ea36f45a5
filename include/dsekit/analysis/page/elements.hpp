#pragma once

#include <string_view>

namespace dsekit::page {

/// Builds a page's elements. Strings only ever become text nodes, never markup.
inline constexpr std::string_view elements = R"js(
const data = JSON.parse(document.getElementById('data').textContent);

// Children may be nested lists. A child or an attribute that is null, undefined or false is left out.
const given = value => value != null && value !== false;

function refill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (given(child)) element.append(child);
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice('on'.length), value);
    else if (given(value)) element.setAttribute(name, value);
  }
  return refill(element, children);
}

const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const note = (...text) => html('p', {class: 'note'}, text);
const columns = (...children) => html('div', {class: 'columns'}, children);
const controls = (...children) => html('div', {class: 'controls'}, children);
const section = (id, title, ...children) => html('section', {id}, html('h2', {}, title), children);

// A menu of `names`. `onChange` gets the index chosen.
const picker = (title, names, chosen, onChange) =>
  html('label', {}, title,
       html('select', {'aria-label': title, onchange: event => onChange(event.target.selectedIndex)},
            names.map((name, i) => html('option', {selected: i === chosen}, name))));

const toggle = (title, checked, onChange) =>
  html('label', {},
       html('input', {type: 'checkbox', checked, onchange: event => onChange(event.target.checked)}), title);

// Folded content, which is made when it is first opened.
function folded(title, make) {
  const details = html('details', {}, html('summary', {}, title));
  details.addEventListener('toggle', () => details.append(html('div', {}, make())), {once: true});
  return details;
}

// Fills the page, with a link to each section. `tiles` are pairs of a figure and what it is.
function showPage({title, subtitle, notes = [], tiles = []}, ...content) {
  document.title = `${title} · dsekit`;
  const nav = html('nav');
  const tile = ([value, meaning]) => html('div', {}, html('b', {}, value), html('span', {}, meaning));
  const main = refill(
    document.querySelector('main'),
    html('header', {},
         html('div', {}, html('h1', {}, title), html('p', {}, subtitle), notes.map(text => note(text))),
         html('div', {class: 'tiles'}, tiles.map(tile))),
    nav, content);
  refill(nav, [...main.querySelectorAll('section[id]')].map(
                part => html('a', {href: `#${part.id}`}, part.querySelector('h2').textContent)));
}

const tip = document.body.appendChild(html('div', {class: 'tip', hidden: true}));
addEventListener('scroll', () => showTip(), {passive: true});

// Shows `text` beside the pointer, or with no text hides what is shown.
function showTip(event, text) {
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = '0';
  const {clientX: x, clientY: y} = event;
  tip.style.left = `${Math.max(0, Math.min(x + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${y + 16 + tip.offsetHeight > innerHeight ? y - 10 - tip.offsetHeight : y + 16}px`;
}

// The attributes that give an element a tip.
const tipped = text => ({onpointermove: event => showTip(event, text), onpointerleave: () => showTip()});
)js";

}  // namespace dsekit::page
