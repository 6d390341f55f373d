// One chart. At rest Plotly draws it, so hover, zoom and export are Plotly's own.
// Until then, and during a drag, a canvas does.

import { axisOf, fitted, holds } from "./axes.js";
import { steer } from "./cursor.js";
import { element, setText } from "./dom.js";
import { Handle } from "./handle.js";
import { uncluttered } from "./labels.js";
import { paint } from "./paint.js";
import { Plotly } from "./plotly-loader.js";
import { Pointer } from "./pointer.js";
import { save } from "./save.js";

const TOOLS = ["zoom2d", "pan2d", "select2d", "lasso2d", "zoomIn2d", "zoomOut2d"];
const STEER = "Chart. The arrow keys move among its points or cells, and Enter selects one.";

export class Panel {
  constructor(input) {
    this.input = input;
    this.handles = [];
    this.title = element("b");
    this.note = element("span");
    this.problem = element("p", { className: "problem", role: "alert" });
    this.plot = element("div", { className: "plot" });
    this.canvas = element("canvas", { "aria-hidden": "true" });
    this.picture = element("img", { decoding: "sync" });
    this.grips = element("div");
    this.stage = element("div", { className: "stage" }, this.grips, this.plot, this.canvas);
    this.node = element("figure", {}, element("figcaption", {}, this.title, this.note), this.problem, this.picture, this.stage);
    this.observer = new ResizeObserver(() => {
      this.measure();
      input.redraw();
    });
    this.observer.observe(this.stage);
    this.pointer = new Pointer(this, input);
    this.stage.append(this.pointer.node);
    steer(this, (text) => setText(input.spoken, text));
    this.refit();
  }

  remove() {
    this.observer.disconnect();
    Plotly?.purge(this.plot);
    this.node.remove();
  }

  /** Forget the held axes and any zoom. */
  refit() {
    this.held = this.zoom = this.drawn = null;
  }

  axis(id) {
    return axisOf(this.layout, this.size, this.ranges, id);
  }

  describe(spec) {
    setText(this.title, spec.title);
    setText(this.note, spec.note ?? "");
    setText(this.problem, spec.problem ?? "");
    this.problem.hidden = !spec.problem;
    this.picture.hidden = !spec.picture;
    if (spec.picture && spec !== this.spec) Object.assign(this.picture, { src: spec.picture, alt: spec.title });
    this.stage.hidden = !spec.chart;
    this.node.ariaLabel = `${spec.title}. ${spec.note ?? spec.problem}`;
    this.node.style.setProperty("--wide", spec.wide ?? 1);
    this.node.style.setProperty("--high", spec.high ?? 1);
    this.node.classList.toggle("picture", Boolean(spec.picture));
    this.node.classList.toggle("dense", Boolean(spec.dense));
    this.node.classList.toggle("map", Boolean(spec.map));
    this.pointer.node.hidden = !spec.map;
    this.spec = spec;
  }

  measure() {
    this.size = [this.stage.clientWidth, this.stage.clientHeight];
  }

  /** Take a frame. If it differs from what Plotly has drawn, show it on the canvas, and be `behind` until `finish`. */
  sketch({ layout, wanted, traces, sources }, { moving, revision, theme }) {
    const { spec } = this;
    this.behind = false;
    if (!this.size[0]) return;
    const subject = `${layout.xaxis?.title?.text} ${layout.yaxis?.title?.text}`;
    if (revision !== this.revision) this.refit();
    if (spec.aside && subject !== this.subject) this.zoom = null;
    Object.assign(this, { revision, subject, layout, paintable: spec.paintable && !layout.xaxis.automargin });
    // Axes hold still while a control moves, and afterwards give way only to data that have left them.
    if (!spec.hold || !this.held || (!moving && !holds(fitted(layout, this.size, this.held), wanted)))
      this.held = wanted;
    this.ranges = fitted(layout, this.size, this.zoom ?? this.held);

    const { xaxis, yaxis, margin } = layout;
    const axes = JSON.stringify([this.size, theme, this.ranges, margin, xaxis?.title, yaxis?.title, xaxis?.tickvals]);
    const shifted = axes !== this.drawn?.axes;
    this.next = { axes, sources };
    this.behind = shifted || sources.some((source, k) => source !== this.drawn.sources[k]);
    const painted = this.behind && this.paintable;
    const axis = (id) => this.axis(id);
    if (this.behind) this.traces = this.paintable ? uncluttered(traces, axis, theme.font) : traces;
    if (painted) paint(this.canvas, this.size, this.traces, axis, theme, shifted);
    this.node.classList.toggle("painted", painted);
    this.node.classList.toggle("shifted", painted && shifted);

    if (spec.map) this.pointer.show(spec.map.cell);
    while (this.handles.length > spec.handles.length) this.handles.pop().node.remove();
    spec.handles.forEach((handle, k) => {
      if (!this.handles[k]) this.grips.append((this.handles[k] = new Handle(this, this.input)).node);
      this.handles[k].show(handle);
    });
  }

  async finish(theme) {
    const { traces } = this;
    const layout = structuredClone(this.layout);
    for (const [name, range] of Object.entries(this.ranges)) layout[name].range = [...range];
    const flat = !layout.scene;
    // On a touch screen a swipe scrolls the page, until a tool is picked from the chart's bar.
    this.tool ??= matchMedia("(pointer: coarse)").matches ? false : "zoom";
    Object.assign(layout, {
      width: this.size[0],
      height: this.size[1],
      font: { family: theme.font, color: theme.ink, size: 13 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      modebar: { bgcolor: theme.paper, color: "#858b96", activecolor: theme.ink },
      hoverlabel: { bgcolor: theme.paper, bordercolor: "#858b96", font: { color: theme.ink } },
      dragmode: flat ? !this.input.story && this.tool : "turntable",
      uirevision: flat ? undefined : this.revision,
    });
    const savers = ["png", "svg"].map((format) => ({
      name: `Download as ${format.toUpperCase()}`,
      icon: {
        svg: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 16"><text y="13" font-size="14">${format.toUpperCase()}</text></svg>`,
      },
      click: () => save(this.plot, this.spec, this.size, format),
    }));
    const rows = traces.some((trace) => trace.customdata);
    const steered = flat && !this.input.story && (rows || this.spec.click);
    if (steered) Object.assign(this.plot, { tabIndex: 0, role: "application", ariaLabel: STEER });
    else for (const name of ["tabindex", "role", "aria-label"]) this.plot.removeAttribute(name);
    const tools =
      this.spec.paintable && !this.spec.map && !this.node.closest(".small") && !this.input.story
        ? TOOLS.filter((tool) => rows || !/select|lasso/.test(tool))
        : [];
    const key = tools.join();
    if (this.config?.key !== key) {
      const config = { displaylogo: false, showSendToCloud: false, showTips: false, doubleClick: false };
      this.config = { key, config: { ...config, modeBarButtons: [[...tools, ...savers]] } };
    }
    const first = !this.plot.layout;
    this.drawn = this.next;
    await Plotly.react(this.plot, traces, layout, this.config.config);
    this.node.classList.remove("painted", "shifted");
    if (first) this.listen();
  }

  listen() {
    const { plot, input } = this;
    plot.on("plotly_relayout", (change) => {
      if ("dragmode" in change) this.tool = change.dragmode;
      if (!Object.keys(change).some((key) => /axis\d*\.range/.test(key))) return;
      const axes = Object.keys(this.layout).filter((name) => /^[xy]axis/.test(name));
      this.zoom = Object.fromEntries(axes.map((name) => [name, [...plot.layout[name].range]]));
      input.redraw();
    });
    plot.on("plotly_doubleclick", () => {
      this.refit();
      input.redraw();
    });
    plot.on("plotly_selected", (event) => {
      if (!event?.range && !event?.lassoPoints) return;
      this.drawn = null;
      input.select(event.points.map((point) => point.customdata).filter(Number.isFinite));
    });
    plot.on("plotly_deselect", () => input.select([]));
    plot.on("plotly_click", ({ points: [point], event }) => this.pick(point, event?.shiftKey));
  }

  pick(point, keepOthers) {
    if (this.spec.click) this.input.set(this.spec.click, `${point.x},${point.y}`);
    else if (Number.isFinite(point.customdata) && !this.input.story) this.input.toggleRow(point.customdata, keepOthers);
  }
}
