// The live view. It carries input to Python and shows what comes back; it holds no statistics.

import { Channel } from "./channel.js";
import { Controls } from "./controls.js";
import { Downloads } from "./downloads.js";
import { element, rememberFocus, restoreFocus, setBlocks, setMarkup, setText } from "./dom.js";
import { Panel } from "./panel.js";
import { loadPlotly, Plotly, unavailable } from "./plotly-loader.js";
import { Share } from "./share.js";

const QUIET_MS = 250; // after this long without a key, a keyboard drag is over
const SLIDE = [960, 540];
const views = new WeakMap();

/** Streamlit calls this on every rerun and on a change of theme. */
export function mount({ parentElement, data, setStateValue }) {
  if (!views.has(parentElement)) views.set(parentElement, new LiveView(parentElement));
  const view = views.get(parentElement);
  view.channel.throughStreamlit = setStateValue;
  view.channel.receive(data, true);
  view.theme = null;
  view.redraw();
  return () => {
    views.delete(parentElement);
    view.close();
  };
}

class LiveView {
  constructor(parent) {
    this.panels = [];
    this.share = new Share();
    this.controls = new Controls(this);
    const area = (className, ...children) => element("div", { className }, ...children);
    for (const name of ["quiz", "readouts", "notes", "charts", "below", "bar", "qr", "sidenotes"])
      this[name] = area(name === "quiz" ? "ask" : name);
    const tool = (label, onclick, className = "") => element("button", { onclick, className }, label);
    const tools = area(
      "tools",
      tool("Present", () => this.set("present", 1)),
      this.share.button,
      tool("Refit view", () => this.refit(), "refit"),
      tool("Chart tools", () => this.root.classList.toggle("with-tools"), "touch"),
    );
    const leave = tool("Exit", () => this.channel.set([["qr", ""], ["present", 0]]));
    leave.ariaKeyShortcuts = "Escape";
    const header = element("header", {}, this.bar, tool("QR code", () => this.set("qr", this.share.address)), leave);
    this.folded = element("details", { className: "folded" }, element("summary", {}, "Notes"), this.sidenotes);
    this.side = area("side", tools, this.share.node, this.quiz, this.readouts, this.notes, this.folded);
    const busy = element("div", { className: "busy", role: "status" }, "Working…");
    this.spoken = element("div", { className: "spoken", role: "status" });
    const body = area("body", this.controls.node, this.side, this.charts, this.below);
    this.root = area("live", this.qr, header, body, busy, this.spoken);
    this.zoom = 1;
    this.listening = new AbortController();
    addEventListener("keydown", (event) => this.pressByKey(event), { signal: this.listening.signal });
    addEventListener("resize", () => this.redraw(), { signal: this.listening.signal });
    this.root.dataset.frame = 0;
    this.root.onclick = ({ target }) => {
      const changes = target.closest("[data-set]")?.dataset.set;
      if (!changes) return;
      rememberFocus(target.closest("[data-set]"));
      this.channel.set(JSON.parse(changes));
    };
    parent.append(this.root);
    this.channel = new Channel(
      (parts, moving) => {
        Object.assign(this, { parts, moving, unpainted: true });
        if (!moving) this.root.dataset.state = "drawing";
        this.redraw();
      },
      (waiting, stage = "Working") => {
        this.root.classList.toggle("waiting", waiting);
        setText(busy, `${stage}…`);
      },
    );
    this.downloads = new Downloads(this.channel);
    body.append(this.downloads.node);
    this.observer = new ResizeObserver(() => this.redraw());
    this.observer.observe(document.body);
  }

  close() {
    this.channel.close();
    this.observer.disconnect();
    this.listening.abort();
    if (this.story) document.body.classList.remove("live-story");
    // Between two tabs of a presented page, the next view comes at once and the page around it must stay hidden.
    setTimeout(() => document.querySelector(".live.present") || document.body.classList.remove("live-present"), 1000);
    this.panels.forEach((panel) => panel.remove());
    this.root.remove();
  }

  // Input, for the controls, handles and charts to call.

  /** A control that uses the arrow keys keeps them. A clicker's Page keys always turn the page. */
  pressByKey(event) {
    const busy = event.defaultPrevented || (event.key.startsWith("Arrow") && event.target.matches?.("input, select, textarea"));
    if (busy || event.altKey || event.ctrlKey || event.metaKey || !/^\w+$/.test(event.key)) return;
    const button = [...this.root.querySelectorAll(`[aria-keyshortcuts~="${event.key}"]`)].find((one) => one.checkVisibility());
    if (!button) return;
    event.preventDefault();
    button.click();
  }

  set(key, value) {
    this.channel.set([[key, value]]);
  }

  hold() {
    this.holding = true;
    clearTimeout(this.quiet);
  }

  move(key, value) {
    this.active = key;
    this.channel.set([[key, value]], true);
    clearTimeout(this.quiet);
    if (!this.holding) this.quiet = setTimeout(() => this.release(), QUIET_MS);
  }

  release() {
    this.holding = false;
    this.active = null;
    if (this.channel.moving) this.channel.set([]);
  }

  /** Whether Python's value of a control is the latest, and may replace the browser's. */
  settled(key) {
    return key !== this.active && !this.channel.changes.has(key);
  }

  select(rows) {
    this.set("sel", [...new Set(rows)].join(","));
  }

  toggleRow(row, keepOthers) {
    const before = this.parts.get("selected");
    const others = before.filter((other) => other !== row);
    const kept = keepOthers ? others : [];
    this.select(others.length < before.length && (keepOthers || !others.length) ? kept : [...kept, row]);
  }

  refit() {
    this.panels.forEach((panel) => panel.refit());
    this.redraw();
  }

  // Output. Frames that arrive faster than the screen refreshes are skipped.

  redraw() {
    this.dirty = true;
    this.drawing ||= requestAnimationFrame(async () => {
      this.dirty = false;
      try {
        if (this.parts && this.root.isConnected) await this.draw();
      } finally {
        this.drawing = 0;
        if (this.dirty) this.redraw();
      }
    });
  }

  async draw() {
    const { parts, moving, unpainted, root } = this;
    const page = parts.get("page");
    const list = (name) => Array.from({ length: page[name] }, (_, k) => parts.get(name + k));
    this.unpainted = false;
    this.controls.update(parts.get("controls"), parts.get("values"));
    const asked = root.classList.contains("asking");
    setMarkup(this.quiz, parts.get("quiz"));
    const asking = root.classList.toggle("asking", Boolean(this.quiz.querySelector(".quiz")));
    if (asking && !asked && root.dataset.frame > 0) {
      // A side column that stays in view would show the question without its picture.
      if (root.classList.contains("with-aside")) this.controls.node.scrollIntoView({ block: "end" });
      this.quiz.scrollIntoView({ block: "nearest" });
    }
    for (const name of ["bar", "qr", "sidenotes"]) setMarkup(this[name], parts.get(name) ?? "");
    this.folded.hidden = !parts.get("sidenotes");
    setMarkup(this.notes, parts.get("notes"));
    setBlocks(this.readouts, list("side"));
    setBlocks(this.below, list("below"));
    this.readouts.ariaBusy = moving;
    if (!moving) restoreFocus(root);

    while (this.panels.length > page.panels) this.panels.pop().remove();
    while (this.panels.length < page.panels) this.panels.push(new Panel(this));
    this.panels.forEach((panel, k) => {
      panel.describe(parts.get(`panel${k}`));
      const home = panel.spec.aside ? this.side : this.charts; // those aside come last, so appending keeps the order
      if (panel.node.parentNode !== home) home.append(panel.node);
    });
    if (!moving) {
      this.share.update(parts.get("link"), parts.get("caveat"), parts.get("path"));
      this.downloads.update(parts.get("downloads"));
      this.arrange(page);
    }
    for (const panel of this.panels) if (!moving || !panel.size?.[0]) panel.measure();
    const theme = { ...(this.theme ??= this.readTheme()), zoom: this.zoom };
    const context = { moving, revision: page.revision, theme };
    const charts = this.panels.flatMap((panel, k) => (panel.spec.chart ? [[panel, chartOf(parts, k)]] : []));
    // The canvas shows every new frame at once. At rest Plotly then takes over, one chart at a time.
    for (const [panel, chart] of charts) panel.sketch(chart, context);
    if (unpainted) root.dataset.frame++;
    for (const [panel] of charts) {
      if (!panel.behind || unavailable || (moving && panel.paintable)) continue;
      if (!moving) await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
      if (!Plotly) return void loadPlotly().then(() => this.redraw());
      if (this.dirty && !moving) return;
      if (root.isConnected) await panel.finish(context.theme);
    }
    if (moving || !this.dirty) root.dataset.state = moving ? "moving" : "resting";
  }

  /** Let the charts fill the screen below the controls. */
  arrange(page) {
    // Present lays everything out for a small screen, and magnifies that: text, lines and points alike.
    const presented = Boolean(this.parts.get("bar"));
    this.zoom = presented ? Math.max(Math.min(innerWidth / SLIDE[0], innerHeight / SLIDE[1]), 1) : 1;
    this.root.style.setProperty("--zoom", this.zoom);
    this.root.classList.toggle("present", presented);
    this.root.classList.toggle("story", (this.story = page.story));
    document.body.classList.toggle("live-present", presented);
    document.body.classList.toggle("live-story", page.story);
    const inGrid = this.panels.filter((panel) => !panel.spec.aside);
    this.root.classList.toggle("with-aside", inGrid.length < this.panels.length);
    const cells = inGrid.reduce((sum, panel) => sum + (panel.spec.wide ?? 1) * (panel.spec.high ?? 1), 0);
    const across = Math.max(Math.min(page.across, cells), 1);
    const scrolled = this.root.closest(".stMain")?.scrollTop ?? 0;
    const top = Math.min(Math.round(this.charts.getBoundingClientRect().top + scrolled), 300);
    const style = { across, down: Math.ceil(cells / across), tall: page.tall, least: `${page.least}px`, top: `${top}px` };
    for (const [name, value] of Object.entries(style)) this.charts.style.setProperty(`--${name}`, value);
    this.charts.classList.toggle("small", page.small);
  }

  readTheme() {
    const style = getComputedStyle(this.root);
    const read = (name) => style.getPropertyValue(name).trim();
    const [red] = style.color.match(/\d+/);
    this.root.style.colorScheme = red > 128 ? "dark" : "light";
    return {
      ink: read("--st-text-color"),
      paper: read("--st-background-color"),
      font: style.fontFamily,
      grid: read("--grid"),
    };
  }
}

/** Chart `k` with its arrays in place. `sources` are the parts it was made from, to tell when it has changed. */
function chartOf(parts, k) {
  const sources = [parts.get(`layout${k}`), parts.get(`traces${k}`)];
  const traces = sources[1].map((trace) => {
    const filled = { ...trace };
    for (const [name, value] of Object.entries(trace)) {
      if (!value?.$) continue;
      const array = parts.get(value.$);
      sources.push(array);
      filled[name] = value.columns ? rowsOf(array, value.columns) : array;
    }
    if (filled.customdata) filled.customdata = Array.from(filled.customdata);
    return filled;
  });
  return { layout: sources[0], wanted: parts.get(`ranges${k}`), traces, sources };
}

function rowsOf(array, columns) {
  return Array.from({ length: array.length / columns }, (_, k) => array.subarray(k * columns, (k + 1) * columns));
}
