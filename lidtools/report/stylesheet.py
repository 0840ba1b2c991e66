"""The report's CSS."""

STYLESHEET = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2329; background: #fff; max-width: 1200px; margin: 0 auto;
  padding: 1.5rem 1rem 4rem; }
h1 { font-size: 1.7rem; margin: 0 0 1rem; }
h2 { font-size: 1.25rem; margin: 1.2rem 0 .5rem; }
h3 { font-size: 1rem; margin: 1.2rem 0 .3rem; }
h1, h2, summary { overflow-wrap: anywhere; }
section { border-top: 2px solid #1d2329; margin-top: 2.5rem; }
a { color: #0064a0; }
.method, figcaption, small, details p { color: #59636e; }
.method { font-size: .88rem; max-width: 50rem; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .7rem; text-align: right; vertical-align: top; white-space: nowrap; }
th:first-child { text-align: left; position: sticky; left: 0; background: #fff; }
thead th { border-bottom: 1px solid #1d2329; font-size: .88rem; }
tbody th { font-weight: 500; }
.metrics th, .metrics td { padding: .25rem .55rem; }
.metrics tbody tr { border-bottom: 1px solid #e6e8eb; }
.metrics tbody tr:hover > * { background: #f3f6f9; }
small { display: block; font-size: .72rem; line-height: 1.1; }
figure { margin: 1.5rem 0; }
figcaption { font-size: .88rem; }
img { max-width: 100%; max-height: 640px; }
details { border-bottom: 1px solid #e6e8eb; padding: .25rem 0; }
summary { cursor: pointer; font-weight: 500; }
details p { font-size: .88rem; margin: .5rem 0 .2rem; }
.panels { display: grid; gap: .5rem 1.5rem; grid-template-columns: repeat(auto-fill, minmax(290px, 1fr));
  margin: .5rem 0; }
.panel text { font-size: 10.5px; fill: #39424c; text-anchor: middle; }
.panel .start { text-anchor: start; }
.panel .end { text-anchor: end; }
.panel polyline, .panel path { fill: none; stroke-width: 1.6; }
.panel .grid { stroke: #e4e4e4; stroke-width: 1; }
.panel .target { stroke: #0072b2; fill: #0072b240; }
.panel .nontarget { stroke: #d55e00; fill: #d55e0040; }
.panel .actual { stroke: #0072b2; }
.panel .least { stroke: #009e73; stroke-dasharray: 4 2; }
.panel .guide { stroke: #888; stroke-width: 1; }
.panel polyline.dotted { marker: url(#dot); }
.definitions { position: absolute; width: 0; height: 0; fill: #0072b2; }
.confusion { margin-bottom: .8rem; font-size: .85rem; }
.confusion td, .confusion thead th { text-align: center; min-width: 1.6rem; padding: .2rem .4rem; }
.confusion .hit { background: rgb(0 130 200 / calc(var(--share) * .6)); }
.confusion .miss { background: rgb(213 94 0 / calc(var(--share) * .8)); }
"""
