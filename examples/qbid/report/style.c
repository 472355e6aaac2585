#include "report/style.h"

/* The series have Okabe and Ito's colours, which colour-blind readers can tell
 * apart. */
/* clang-format off */
#define AS_CARDS(table)                                                       \
    table " tbody," table "{display:block}"                                   \
    table " thead{display:none}"                                              \
    table " tr{display:grid;gap:.2em .8em;padding:.5em 0;"                    \
        "grid-template-columns:repeat(auto-fill,minmax(6.6em,1fr));"          \
        "border-bottom:1px solid var(--line)}"                                \
    table " td{padding:0;border:0;text-align:left;white-space:normal;"        \
        "align-self:end}"                                                     \
    table " td::before{content:attr(data-h);display:block;font-size:.8em;"    \
        "font-weight:400;color:var(--faint)}"                                 \
    table " td:first-child{grid-column:1/-1;font-weight:600}"                 \
    table " td:first-child::before{display:inline;margin-right:.5em}"

const char *const page_style[] = {
    ":root{color-scheme:light dark;--ink:#1b1f23;--faint:#555;--paper:#fff;"
        "--tile:#f1f4f7;--line:#e0e3e6;--c0:#0072b2;--c1:#d08c00;--c2:#009e73;"
        "--c3:#d55e00;--c4:#cc79a7;--c5:#56b4e9;--c6:#000;--c7:#9a8d00}"
    "@media screen and (prefers-color-scheme:dark){:root{--ink:#e6e9ed;"
        "--faint:#a9b1bb;--paper:#15181c;--tile:#232830;--line:#363c44;"
        "--c0:#3d9be0;--c1:#e69f00;--c2:#1fbf92;--c3:#f07a26;--c5:#a5daf7;"
        "--c6:#fff;--c7:#f0e442}}"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);"
        "background:var(--paper);max-width:1000px;margin:1.5em auto;"
        "padding:0 1em;overflow-wrap:break-word}"
    "h1{margin:0;font-size:1.6em;line-height:1.25}"
    "h2{margin:1.5em 0 .4em;font-size:1.25em;line-height:1.3;"
        "border-bottom:1px solid var(--line)}"
    "h3{margin:0;font-size:1em}"
    ".subject,figcaption,footer,.facts dt,.terms,.label{color:var(--faint)}"
    ".subject{margin:0 0 1em}"
    ".answer{font-size:1.15em;padding:.6em .9em;background:var(--tile);"
        "border-left:4px solid var(--c0)}"
    "footer{margin-top:2em;font-size:.85em}"
    ".facts{display:flex;flex-wrap:wrap;gap:.6em;margin:1em 0}"
    ".facts div{min-width:0;background:var(--tile);border-radius:6px;"
        "padding:.5em .9em}"
    ".facts dt{font-size:.85em}"
    ".facts dd{margin:0;font-size:1.25em;font-weight:600}"
    ".terms{font-size:.87em;margin:.5em 0 1em}"
    ".terms dt,.terms dd{display:inline;margin:0}"
    ".terms dt{font-weight:600;color:var(--ink)}",

    ".table{margin:.8em 0;overflow-x:auto}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
    "th,td{padding:.2em .5em;text-align:right;"
        "border-bottom:1px solid var(--line)}"
    "th{vertical-align:bottom;line-height:1.25}"
    "td{white-space:nowrap}"
    ".text{text-align:left;white-space:normal;unicode-bidi:isolate}"
    ".long{overflow-wrap:anywhere;min-width:8em}"
    "summary{cursor:pointer;color:var(--c0)}"
    "details:not([open])+table tr.more{display:none}"
    "@media (max-width:680px){" AS_CARDS(".medium") "}"
    "@media (max-width:1030px){" AS_CARDS(".wide") "}"
    AS_CARDS(".widest"),

    "figure{display:inline-block;vertical-align:top;width:100%;margin:.8em 0;"
        "container-type:inline-size}"
    "@media (min-width:800px){.half{width:48%;margin-right:1.5%}}"
    "figcaption,.legend,.label{font-size:.87em;margin:0}"
    ".label.under{text-align:center}"
    ".legend span{display:inline-block;max-width:100%;margin-right:1em}"
    ".legend i{display:inline-block;vertical-align:middle;margin-right:.4em;"
        "background:currentColor}"
    ".dot{width:8px;height:8px;border-radius:50%}"
    ".block{width:12px;height:12px}.rule{width:18px;height:3px}"
    ".legend .dashes{width:18px;background:none;border-top:2px dashed}"
    ".frame>svg{display:block;width:100%;font-size:12px}"
    "svg{overflow:visible}"
    "path{fill:none;stroke:currentColor;vector-effect:non-scaling-stroke}"
    "text{fill:var(--ink)}text.under{text-anchor:middle}"
    ".beside{text-anchor:end;dominant-baseline:middle}"
    ".category{paint-order:stroke;stroke:var(--paper);stroke-width:3px}"
    ".dense{display:none}"
    "@container (min-width:460px){.half .dense{display:inline}}"
    "@container (min-width:900px){.dense{display:inline}}"
    ".grid{color:var(--line)}.axis{color:var(--ink)}"
    ".line{stroke-width:2;stroke-linejoin:round}"
    ".use{stroke-width:1.2;fill:currentColor;fill-opacity:.15}"
    ".guide{stroke-width:1.5;stroke-dasharray:6 4}"
    ".points{stroke-width:4;stroke-linecap:round;opacity:.75}"
    ".bar{stroke-width:12}",
    0,
};
/* clang-format on */
