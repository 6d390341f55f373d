// Native inputs for the controls that Python lists.

import { element, setText } from "./dom.js";

const nearest = (stops, value) =>
  stops.reduce((best, stop, k) => (Math.abs(stop - value) < Math.abs(stops[best] - value) ? k : best), 0);

function slider(spec, input) {
  const { stops } = spec;
  const bounds = stops.length
    ? { min: 0, max: stops.length - 1, step: 1 }
    : { min: spec.min, max: spec.max, step: spec.step };
  const range = element("input", { type: "range", id: `live-${spec.key}`, ...bounds });
  const output = element("output", { "aria-hidden": "true" });
  const node = element("div", {}, element("label", { htmlFor: range.id }, spec.label), output, range);
  const send = () => input.move(spec.key, stops.length ? stops[range.value] : range.value);
  let playing = 0;
  const stop = () => {
    if (!playing) return;
    cancelAnimationFrame(playing);
    playing = 0;
    setText(play, "Play");
    input.release();
  };
  const start = () => {
    const from = range.valueAsNumber < bounds.max ? range.valueAsNumber : bounds.min;
    const began = performance.now();
    const advance = () => {
      range.value = from + ((performance.now() - began) / 1000 / spec.play) * (bounds.max - bounds.min);
      send();
      if (range.valueAsNumber >= bounds.max || !range.isConnected) stop();
      else playing = requestAnimationFrame(advance);
    };
    input.hold();
    setText(play, "Pause");
    playing = requestAnimationFrame(advance);
  };
  const play = element("button", { className: "main", onclick: () => (playing ? stop() : start()) }, "Play");
  range.oninput = () => {
    stop();
    send();
  };
  range.onpointerdown = () => {
    stop();
    input.hold();
  };
  range.onpointerup = range.onpointercancel = range.ontouchend = () => input.release();
  return {
    node: spec.play ? element("div", { className: "player" }, play, node) : node,
    show([value, text], settled) {
      setText(output, text);
      range.setAttribute("aria-valuetext", text);
      if (settled && !playing) range.value = stops.length ? nearest(stops, value) : value;
    },
  };
}

function select(spec, input) {
  const options = spec.options.map(([value, label]) => element("option", { value }, label));
  const menu = element(
    "select",
    { id: `live-${spec.key}`, onchange: () => input.set(spec.key, menu.value) },
    ...options,
  );
  return {
    node: element("div", {}, element("label", { htmlFor: menu.id }, spec.label), menu),
    show: (value, settled) => settled && (menu.value = value),
  };
}

function buttons(spec, input) {
  const all = spec.options.map(([value, label]) =>
    element("button", { value, onclick: () => input.set(spec.key, value) }, label),
  );
  return {
    node: element("div", { role: "group", "aria-label": spec.label }, ...all),
    show: (value) => all.forEach((button) => button.setAttribute("aria-pressed", button.value === value)),
  };
}

function toggle(spec, input) {
  const box = element("input", { type: "checkbox", onchange: () => input.set(spec.key, Number(box.checked)) });
  return {
    node: element("label", {}, box, spec.label),
    show: (value, settled) => settled && (box.checked = value),
  };
}

function checks(spec, input) {
  const chosen = () => boxes.filter((box) => box.checked).map((box) => encodeURIComponent(box.value));
  const onchange = (event) =>
    chosen().length ? input.set(spec.key, chosen().join(",")) : (event.target.checked = true);
  const boxes = spec.options.map(([value]) => element("input", { type: "checkbox", value, onchange }));
  const summary = element("summary");
  const list = element("div", {}, ...boxes.map((box) => element("label", {}, box, box.value)));
  return {
    node: element("details", {}, summary, list),
    show(values, settled) {
      setText(summary, `${spec.label} (${values.length})`);
      if (settled) boxes.forEach((box) => (box.checked = values.includes(box.value)));
    },
  };
}

function search(spec, input) {
  const field = element("input", { type: "search", id: `live-${spec.key}`, maxLength: 200 });
  field.oninput = () => input.set(spec.key, field.value);
  return {
    node: element("div", {}, element("label", { htmlFor: field.id }, spec.label), field),
    show: (value, settled) => settled && field.value !== value && (field.value = value),
  };
}

function closeLists(except) {
  for (const list of document.querySelectorAll(".live .checks[open]")) if (!list.contains(except)) list.open = false;
}
addEventListener("pointerdown", ({ target }) => closeLists(target), true);
addEventListener("focusin", ({ target }) => closeLists(target));
addEventListener("keydown", ({ key, target }) => {
  if (key !== "Escape") return;
  target.closest?.(".checks")?.firstChild.focus();
  closeLists(null);
});

const KINDS = { slider, select, buttons, toggle, checks, search };

export class Controls {
  constructor(input) {
    this.input = input;
    this.built = new Map();
    this.main = element("div", { className: "strip" });
    this.extra = element("div", { className: "strip", hidden: true });
    this.more = element("button", { className: "more", "aria-expanded": "false" }, "More");
    this.more.onclick = () => {
      this.extra.hidden = !this.extra.hidden;
      this.more.setAttribute("aria-expanded", !this.extra.hidden);
    };
    this.node = element("div", { className: "controls" }, this.main, this.more, this.extra);
  }

  update(specs, values) {
    if (specs !== this.specs) this.arrange((this.specs = specs));
    for (const [key, control] of this.built) control.show(values[key], this.input.settled(key));
  }

  // An unchanged control stays where it is, so that it keeps the focus and any drag in progress.
  arrange(specs) {
    const before = this.built;
    this.built = new Map();
    for (const spec of specs) {
      const signature = JSON.stringify(spec);
      let control = before.get(spec.key);
      if (control?.signature !== signature) {
        control = { ...KINDS[spec.kind](spec, this.input), signature, more: spec.more };
        control.node.classList.add(spec.kind);
      }
      this.built.set(spec.key, control);
    }
    for (const [key, control] of before) if (this.built.get(key) !== control) control.node.remove();
    for (const strip of [this.main, this.extra]) {
      const mine = [...this.built.values()].filter((control) => control.more === (strip === this.extra));
      mine.forEach(({ node }, k) => strip.children[k] !== node && strip.insertBefore(node, strip.children[k] ?? null));
    }
    this.more.hidden = !this.extra.children.length;
  }
}
