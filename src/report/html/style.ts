export const LIGHT = `--ground:#fdfdfb;--panel:#f4f4f0;--ink:#1d232a;--soft:#59626c;--rule:#dddfdc;--accent:#1f5fa8;--wash:#e4edf8;
--good:#14663f;--good-wash:#dff2e6;--bad:#a8271d;--bad-wash:#fbe6e2;--unsure:#7a5200;--unsure-wash:#faefd0;
--odd:#683aa6;--odd-wash:#eee6fa`;
export const DARK = `--ground:#14171b;--panel:#1d2127;--ink:#e3e6ea;--soft:#9ea7b2;--rule:#30363e;--accent:#85b8f5;--wash:#1c2c41;
--good:#7fd6a5;--good-wash:#16322a;--bad:#ffa197;--bad-wash:#3f2020;--unsure:#ebc565;--unsure-wash:#372e14;
--odd:#c9acf7;--odd-wash:#2e2444`;

/** Colors, type and the parts in this folder. Every pair of ink and ground has a contrast of 4.5 or more. */
export const BASE_STYLE = `
:root{${LIGHT};--mono:ui-monospace,SFMono-Regular,Menlo,Consolas,"DejaVu Sans Mono",monospace}
@media (prefers-color-scheme:dark){
:root{${DARK}}}
*{box-sizing:border-box}
body{margin:0;background:var(--ground);color:var(--ink);overflow-wrap:anywhere;
font:.9375rem/1.55 system-ui,-apple-system,"Segoe UI",Roboto,sans-serif}
h1,h2,h3,h4{line-height:1.25;font-weight:600}
h1{font-size:1.75rem;letter-spacing:-.015em;margin:2.25rem 0 .5rem}
h2{font-size:1.25rem;margin:2.75rem 0 .5rem}
h3{font-size:1rem;margin:1.75rem 0 .5rem}
h4{font-size:.875rem;margin:1.25rem 0 .4rem}
p{margin:.5rem 0;max-width:50rem}
b{font-weight:600}
a{color:var(--accent);text-underline-offset:.15em}
:focus-visible{outline:2px solid var(--accent);outline-offset:2px}
code{font:.8125rem/1.5 var(--mono)}
pre{margin:0;padding:.4rem .65rem;background:var(--panel);border-radius:6px;white-space:pre-wrap;tab-size:4;line-height:1.25}
details{margin:.6rem 0}
summary{cursor:pointer;font-size:.875rem;font-weight:600}
small{font-size:.75rem}
small,.soft,.note,dt{color:var(--soft)}
.note{font-size:.875rem}
.good{--tone:var(--good);--tint:var(--good-wash)}
.bad{--tone:var(--bad);--tint:var(--bad-wash)}
.unsure{--tone:var(--unsure);--tint:var(--unsure-wash)}
.odd{--tone:var(--odd);--tint:var(--odd-wash)}
.none{--tone:var(--soft);--tint:var(--panel)}
.tag{padding:.1rem .45rem;border-radius:4px;font-size:.75rem;color:var(--tone);background:var(--tint)}
.facts{display:grid;grid-template-columns:max-content minmax(0,1fr);gap:.35rem 1rem;align-items:baseline;margin:.5rem 0;font-size:.875rem}
dd{margin:0}
.items{list-style:none;margin:.4rem 0;padding:0;font-size:.875rem}
.items li{margin:.45rem 0}
.answers{display:flex;flex-wrap:wrap;gap:.25rem 1.75rem;margin:.6rem 0;font-size:.875rem}
.answers div{display:flex;gap:.4rem}
.answers dd{font-weight:600;color:var(--tone)}
.diff{padding:.4rem 0;overflow:auto;white-space:pre;max-height:40rem}
.diff code{display:block;width:max-content;min-width:100%}
.diff span{display:block;padding:0 .65rem}
.diff .file{color:var(--soft)}
.diff .hunk{color:var(--accent)}
.diff .add{color:var(--good);background:var(--good-wash)}
.diff .del{color:var(--bad);background:var(--bad-wash)}
.scroll{position:relative;overflow-x:auto;margin:.75rem 0}
table{width:100%;border-collapse:separate;border-spacing:0;font-size:.875rem;font-variant-numeric:tabular-nums;overflow-wrap:normal}
th,td{padding:.5rem .7rem;text-align:left;vertical-align:top;border-bottom:1px solid var(--rule)}
th{font-weight:500}
thead th{font-size:.75rem;color:var(--soft);vertical-align:bottom;border-color:var(--soft)}
tr>:first-child{padding-left:0}
.unseen{position:absolute;width:1px;height:1px;overflow:hidden;clip-path:inset(50%)}
@media (max-width:40rem){h1{font-size:1.4rem;margin-top:1.5rem}
.facts{grid-template-columns:minmax(0,1fr);gap:.1rem}.facts dd{margin-bottom:.4rem}}
`;
