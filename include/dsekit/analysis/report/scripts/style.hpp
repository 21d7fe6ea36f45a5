#pragma once

#include <string_view>

namespace dsekit::report_page {

/// The look of the parts that only a report has.
inline constexpr std::string_view style = R"css(
.top { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); gap: 0 14px; }
#design { contain: size; overflow-y: auto;  /* the shadow shows while there is more below */
          background: linear-gradient(transparent, white 60%) bottom / 100% 40px no-repeat local,
                      linear-gradient(transparent, #1c243030) bottom / 100% 14px no-repeat scroll, white; }
.pair { display: flex; gap: 6px; max-width: 100%; }
.heading { display: flex; gap: 6px; align-items: center; }
.heading h3 { flex: 1; margin: 0; font-size: 14px; }
.badge { margin-left: 8px; padding: 1px 8px; border-radius: 9px; background: var(--wash); font-size: 12px;
         font-weight: normal; white-space: nowrap; }
.badge.front { background: #dcecf6; color: #00507d; }
.badge.not-ok { background: #fbe5d6; color: #963f00; }
dl { display: grid; grid-template-columns: repeat(auto-fill, minmax(200px, 1fr)); gap: 0 18px; margin: 6px 0;
     font-size: 13px; }
dl.wide { grid-template-columns: 1fr; }
dl div { display: flex; gap: 10px; justify-content: space-between; padding: 2px 0;
         border-bottom: 1px solid var(--rule); }
dt { color: var(--faint); }
dd { flex: none; max-width: 65%; margin: 0; text-align: right; }
blockquote { margin: 6px 0; padding-left: 10px; border-left: 3px solid var(--rule); white-space: pre-wrap; }
.round { padding: 8px 0; border-top: 1px solid var(--rule); }
.round summary { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.round details > div { margin: 4px 0 8px 16px; }
#failures td { white-space: normal; }
#failures td.number, #failures td:first-child { white-space: nowrap; }
@media (max-width: 900px) {
  .top { grid-template-columns: minmax(0, 1fr); }
  #design { contain: none; max-height: 440px; }
}
)css";

}  // namespace dsekit::report_page
