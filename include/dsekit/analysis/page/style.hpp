#pragma once

#include <string_view>

namespace dsekit::page {

/// The look of every page. Charts carry their own, so that they can be saved.
inline constexpr std::string_view style = R"css(
:root { --ink: #1c2430; --faint: #5b6675; --rule: #dfe3e9; --wash: #f4f6f9; --link: #0063a0; }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
html { scroll-padding-top: 56px; }
body { margin: 0; background: var(--wash); color: var(--ink); overflow-wrap: anywhere;
       font: 14px/1.45 'Segoe UI', Helvetica, Arial, sans-serif; font-variant-numeric: tabular-nums; }
main { max-width: 1360px; margin: 0 auto; padding: 16px 20px 48px; }
h1 { margin: 0; font-size: 22px; line-height: 1.25; }
h2 { margin: 0 0 4px; font-size: 16px; }
h3 { margin: 14px 0 4px; font-size: 13px; }
p { margin: 4px 0; }
a, .link { color: var(--link); }
pre { margin: 4px 0; padding: 8px; max-height: 360px; overflow: auto; border-radius: 4px;
      background: var(--wash); font-size: 12px; white-space: pre-wrap; }
summary { cursor: pointer; }
button, select, input { max-width: 100%; padding: 3px 8px; border: 1px solid #c3cad4; border-radius: 5px;
                        background: white; color: inherit; font: inherit; font-size: 13px; }
button:enabled { cursor: pointer; }
button:enabled:hover { border-color: var(--link); color: var(--link); }
button:disabled { opacity: 0.4; }
button.link { padding: 0; border: 0; background: none; color: var(--link); font-size: inherit;
              text-decoration: underline; }

header { display: flex; flex-wrap: wrap; gap: 8px 32px; justify-content: space-between; }
header > div:first-child { flex: 1 1 320px; }
.tiles { display: flex; flex-wrap: wrap; gap: 6px 28px; align-content: start; }
.tiles b { display: block; font-size: 20px; line-height: 1.3; }
.tiles span, .note { color: var(--faint); font-size: 12.5px; }
nav { position: sticky; top: 0; z-index: 1; display: flex; gap: 20px; padding: 9px 0; overflow-x: auto;
      background: var(--wash); white-space: nowrap; }
nav a { text-decoration: none; }
section { min-width: 0; margin-bottom: 14px; padding: 14px 16px; border: 1px solid var(--rule);
          border-radius: 8px; background: white; }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr));
           gap: 0 14px; }
section .columns { gap: 8px 36px; margin: 8px 0; }
.columns > * { min-width: 0; }
.controls { display: flex; flex-wrap: wrap; gap: 6px 14px; align-items: center; margin: 6px 0; }
.controls label { display: flex; gap: 5px; align-items: center; max-width: 100%; color: var(--faint);
                  font-size: 13px; white-space: nowrap; }
.controls select { min-width: 0; max-width: 220px; color: var(--ink); }

figure { margin: 6px 0 0; }
figure svg { display: block; }
figcaption { display: flex; flex-wrap: wrap; gap: 2px 12px; align-items: start; justify-content: end;
             margin-top: 4px; }
figcaption > span { flex: 1 1 200px; }
figcaption .controls { flex: none; margin: 0; }
figcaption > button { flex: none; font-size: 12px; }
.scroll { overflow-x: auto; }
.tip { position: fixed; z-index: 2; max-width: 300px; padding: 5px 8px; border-radius: 5px; color: white;
       background: var(--ink); font-size: 12px; white-space: pre-line; pointer-events: none; }

table { width: 100%; border-collapse: collapse; font-size: 13px; }
th, td { max-width: 420px; padding: 4px 10px; overflow: hidden; border-bottom: 1px solid var(--rule);
         text-align: left; text-overflow: ellipsis; white-space: nowrap; }
th button { padding: 0; border: 0; font-weight: 600; }
th[aria-sort=ascending] button::after { content: ' \25B2' / ''; font-size: 9px; }
th[aria-sort=descending] button::after { content: ' \25BC' / ''; font-size: 9px; }
.number { text-align: right; }
tr[tabindex] { cursor: pointer; }
tr[tabindex]:hover { background: var(--wash); }
tr.marked { background: #fdf0e4; }

@media (max-width: 600px) {
  main { padding: 12px 8px 32px; }
  section { padding: 12px 10px; }
  .tiles { gap: 6px 20px; }
  .tiles b { font-size: 17px; }
}
@media print { nav, figcaption button { display: none; } section { break-inside: avoid; } }
)css";

}  // namespace dsekit::page
