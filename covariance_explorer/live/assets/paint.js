// Paints Plotly's scatter traces and maps on a canvas. During a drag this stands in for Plotly, which takes too long.

import { cells } from "./cells.js";
import { unescaped } from "./labels.js";
import { markers } from "./markers.js";

const DASHES = { dash: [9, 9], dot: [3, 3], dashdot: [9, 3, 3, 3] };
const FAR = 20000; // a dashed line that runs far off the canvas still costs its full length

function lines(pen, trace, x, y) {
  const near = (pixel) => Math.max(-FAR, Math.min(FAR, pixel));
  let lifted = true;
  pen.beginPath();
  for (let i = 0; i < trace.x.length; i++) {
    const [left, top] = [near(x.pixel(trace.x[i])), near(y.pixel(trace.y[i]))];
    const gap = Number.isNaN(left + top);
    if (!gap) pen[lifted ? "moveTo" : "lineTo"](left, top);
    lifted = gap;
  }
  if (trace.fill) {
    pen.fillStyle = trace.fillcolor;
    pen.fill();
  }
  if (!trace.line.width) return;
  pen.strokeStyle = trace.line.color;
  pen.lineWidth = trace.line.width;
  pen.setLineDash(DASHES[trace.line.dash] ?? []);
  pen.stroke();
}

function texts(pen, trace, x, y, scale, theme) {
  const [vertical, horizontal] = trace.textposition.split(" ");
  const { size, color = theme.ink, weight = 400 } = trace.textfont;
  pen.font = `${weight} ${size}px ${theme.font}`;
  pen.textAlign = { left: "right", center: "center", right: "left" }[horizontal];
  Object.assign(pen, { fillStyle: color, strokeStyle: theme.paper, lineWidth: 4, lineJoin: "round" });
  trace.text.forEach((escaped, i) => {
    if (Number.isNaN(trace.x[i])) return;
    const text = unescaped(escaped);
    const at = [x.pixel(trace.x[i]), y.pixel(trace.y[i]) + size * { top: -0.25, middle: 0.35, bottom: 1 }[vertical]];
    if (!trace.meta) pen.strokeText(text, ...at);
    pen.fillText(text, ...at);
  });
}

/** [value, label] pairs. */
function ticks({ range: [low, high], from, to, spec }) {
  if (spec.showticklabels === false && spec.showgrid === false) return [];
  if (spec.tickvals) return spec.tickvals.map((value, k) => [value, unescaped(spec.ticktext[k])]);
  const rough = (Math.abs(high - low) / Math.abs(to - from)) * (from < to ? 70 : 40);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = spec.dtick ?? power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  const label = (value) => (Math.abs(power) >= 1e5 && value ? value.toExponential() : String(value)).replace("-", "−");
  const values = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => (first + k) * step);
  return values.map((value) => [value, label(Number(value.toPrecision(14)))]);
}

function axes(pen, x, y, theme) {
  Object.assign(pen, { font: `13px ${theme.font}`, fillStyle: theme.ink, strokeStyle: theme.grid, lineWidth: 1 });
  const rule = (spec, ...ends) => {
    if (spec.showgrid === false) return;
    pen.moveTo(ends[0], ends[1]);
    pen.lineTo(ends[2], ends[3]);
  };
  pen.beginPath();
  pen.textAlign = "right";
  for (const [value, label] of ticks(y)) {
    rule(y.spec, x.from, y.pixel(value), x.to, y.pixel(value));
    pen.fillText(label, x.from - 1, y.pixel(value) + 4);
  }
  pen.textAlign = "center";
  for (const [value, label] of ticks(x)) {
    rule(x.spec, x.pixel(value), y.from, x.pixel(value), y.to);
    pen.fillText(label, x.pixel(value), y.from + 14);
  }
  pen.stroke();
  pen.font = `14px ${theme.font}`;
  pen.fillText(unescaped(x.spec.title.text), (x.from + x.to) / 2, y.from + 36);
  pen.save();
  pen.rotate(-Math.PI / 2);
  pen.fillText(unescaped(y.spec.title.text), -(y.from + y.to) / 2, 20);
  pen.restore();
}

/** `axis("x2")` gives that axis's range and pixels. `withAxes` is for axes that Plotly has not drawn yet. */
export function paint(canvas, [width, height], traces, axis, theme, withAxes) {
  const scale = window.devicePixelRatio * theme.zoom;
  const size = [Math.round(width * scale), Math.round(height * scale)];
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const pen = canvas.getContext("2d");
  pen.setTransform(scale, 0, 0, scale, 0, 0);
  pen.clearRect(0, 0, width, height);
  if (withAxes) axes(pen, axis("x"), axis("y"), theme);
  for (const trace of traces) {
    if (trace.x?.length === 0) continue;
    const [x, y] = [axis(trace.xaxis ?? "x"), axis(trace.yaxis ?? "y")];
    pen.save();
    pen.beginPath();
    pen.rect(Math.round(x.from), Math.round(y.to), Math.round(x.to - x.from), Math.round(y.from - y.to));
    if (trace.cliponaxis !== false) pen.clip();
    ({ markers, lines, text: texts, heatmap: cells })[trace.mode ?? trace.type](pen, trace, x, y, scale, theme);
    pen.restore();
  }
}
