// The keyboard's way to a chart's points and cells: the arrows move among them, and Enter does what a click would.

import { Plotly } from "./plotly-loader.js";

const ARROWS = { ArrowLeft: ["x", -1], ArrowRight: ["x", 1], ArrowUp: ["y", 1], ArrowDown: ["y", -1] };

/** What can be clicked: `hover` says where it is to Plotly, and x and y put it in order. */
function targets({ plot, spec }) {
  return plot.data.flatMap((trace, curveNumber) => {
    if (spec.click && trace.type === "heatmap") {
      return trace.z.flatMap((line, row) => line.map((_, x) => ({ x, y: -row, row, hover: { xval: x, yval: row } })));
    }
    if (spec.click || !trace.customdata || (trace.xaxis ?? "x") !== (plot.data.find((t) => t.customdata).xaxis ?? "x")) return [];
    const point = (customdata, pointNumber) => {
      const [x, y] = [trace.x[pointNumber], trace.y[pointNumber]];
      return { x, y, customdata, hover: [{ curveNumber, pointNumber }] };
    };
    return trace.customdata.map(point).filter(({ x, y }) => Number.isFinite(x + y));
  });
}

export function steer(panel, announce) {
  let at = null;
  panel.plot.onblur = () => panel.plot.data && Plotly.Fx.unhover(panel.plot);
  panel.plot.onkeydown = (event) => {
    if (event.target !== panel.plot || !panel.plot.data) return;
    if (at && (event.key === "Enter" || event.key === " ")) {
      event.preventDefault();
      return panel.pick({ ...at, y: at.row }, event.shiftKey);
    }
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const [along, way] = ARROWS[event.key];
    const other = along === "x" ? "y" : "x";
    const [first, second] = panel.spec.click ? [other, along] : [along, other];
    const all = targets(panel).sort((a, b) => a[first] - b[first] || a[second] - b[second] || a.customdata - b.customdata);
    const same = (one) => (panel.spec.click ? one.x === at.x && one.y === at.y : one.customdata === at.customdata);
    const from = at ? all.findIndex(same) : -1;
    // The first press goes to the end that the arrow points at, where the outliers are.
    at = all.at(from < 0 ? -(way > 0) : (from + way) % all.length);
    if (!at) return;
    Plotly.Fx.hover(panel.plot, at.hover, at.hover[0] && (panel.plot.data[at.hover[0].curveNumber].xaxis ?? "x") + (panel.plot.data[at.hover[0].curveNumber].yaxis ?? "y"));
    setTimeout(() => announce(panel.plot.querySelector(".hovertext")?.textContent ?? ""), 100);
  };
}
