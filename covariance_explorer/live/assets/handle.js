// A point on a chart that follows the mouse, a finger or the arrow keys.

import { element } from "./dom.js";

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const within = (pixel, { from, to }) => Math.min(Math.max(pixel, Math.min(from, to)), Math.max(from, to));

export class Handle {
  constructor(panel, input) {
    this.panel = panel;
    this.input = input;
    const node = (this.node = element("button", { className: "handle" }));
    const pointer = ({ clientX, clientY }) => [clientX / input.zoom, clientY / input.zoom];
    node.onpointerdown = (event) => {
      this.grip = pointer(event).map((place, k) => this.at[k] - place);
      document.body.classList.add("live-dragged");
      node.setPointerCapture(event.pointerId);
      input.hold();
    };
    node.onpointermove = (event) => this.grip && this.move(...pointer(event).map((place, k) => this.grip[k] + place));
    node.onlostpointercapture = () => {
      this.grip = null;
      input.release();
    };
    node.onkeydown = (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      this.move(...ARROWS[event.key].map((way, k) => this.at[k] + way * (event.shiftKey ? 25 : 5)));
    };
  }

  show(spec) {
    this.spec = spec;
    this.node.dataset.handle = spec.key;
    this.node.title = this.node.ariaLabel = `${spec.label}: drag, or use the arrow keys`;
    this.node.classList.toggle("sideways", spec.onlyX);
    this.node.style.color = spec.colour;
    if (!this.grip && this.input.settled(spec.key)) {
      this.place(this.panel.axis("x").pixel(spec.x), this.panel.axis("y").pixel(spec.y));
    }
  }

  place(left, top) {
    this.at = [within(left, this.panel.axis("x")), within(top, this.panel.axis("y"))];
    this.node.style.translate = `${this.at[0]}px ${this.at[1]}px`;
  }

  move(left, top) {
    this.place(left, this.spec.onlyX ? this.at[1] : top);
    // No more digits than a pixel is worth, which keeps links short.
    const point = ["x", "y"].map((id, k) => {
      const axis = this.panel.axis(id);
      const step = 10 ** Math.floor(Math.log10(0.5 / Math.abs(axis.slope)));
      return Number((Math.round(axis.value(this.at[k]) / step) * step).toPrecision(15));
    });
    this.input.move(this.spec.key, point.join(","));
  }
}
