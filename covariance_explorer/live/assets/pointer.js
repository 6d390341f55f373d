// Pointing at the cells of a triangular map, by mouse, finger or arrow keys. Python says which cell to ring.

import { element } from "./dom.js";
import { ARROWS } from "./handle.js";

const LABEL = "Map of pairs. The arrow keys move among its cells, and Enter keeps one.";

export class Pointer {
  constructor(panel, input) {
    Object.assign(this, { panel, input, at: null });
    [this.row, this.column, this.ring] = ["band", "band", "ring"].map((className) => element("div", { className }));
    this.node = element("div", { className: "pointer", tabIndex: 0, role: "application", ariaLabel: LABEL, hidden: true });
    this.node.append(this.row, this.column, this.ring);
    const { stage } = panel;
    stage.addEventListener("pointermove", (event) => event.pointerType !== "touch" && this.point(this.under(event)));
    stage.addEventListener("pointerleave", () => this.point(null));
    stage.addEventListener("pointerdown", (event) => event.pointerType !== "touch" && this.pin(this.under(event)));
    stage.addEventListener("pointerup", (event) => event.pointerType === "touch" && this.tap(this.under(event)));
    this.node.onblur = () => this.point(null);
    this.node.onkeydown = (event) => this.press(event);
  }

  /** The cell, if there is one at this place below the diagonal. */
  cell(column, row) {
    const rows = this.panel.layout.yaxis.tickvals.length;
    return column >= 0 && column < row && row < rows ? [column, row] : null;
  }

  under({ clientX, clientY }) {
    if (!this.panel.spec.map || !this.panel.layout) return null;
    const { left, top } = this.panel.stage.getBoundingClientRect();
    const place = (id, pixels) => Math.round(this.panel.axis(id).value(pixels / this.input.zoom));
    return this.cell(place("x", clientX - left), place("y", clientY - top));
  }

  point(cell) {
    if (!this.panel.spec.map?.follows || String(cell) === String(this.at)) return;
    this.at = cell;
    this.input.move("point", cell ?? "");
  }

  pin(cell) {
    if (cell) this.input.set("pin", cell);
  }

  /** On a phone the pair's chart lies below the map, so it is brought into view. */
  tap(cell) {
    this.pin(cell);
    const aside = this.input.panels.find((panel) => panel.spec.aside);
    if (cell) aside?.node.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  press(event) {
    const [column, row] = this.at ?? this.panel.spec.map.cell ?? [0, 1];
    if (event.key in ARROWS) {
      const [across, down] = ARROWS[event.key];
      const next = this.cell(column + across, row + down) ?? [column, row];
      if (this.panel.spec.map.follows) this.point(next);
      else this.pin(next);
    } else if (event.key === "Enter" || event.key === " ") this.pin([column, row]);
    else return;
    event.preventDefault();
  }

  /** Ring a cell, with bands that lead to its two names. */
  show(cell) {
    for (const node of this.node.children) node.hidden = !cell;
    if (!cell) return;
    const [x, y] = [this.panel.axis("x"), this.panel.axis("y")];
    const cover = (node, left, top, across, down) => {
      node.style.translate = `${x.pixel(left - 0.5)}px ${y.pixel(top - 0.5)}px`;
      node.style.width = `${across * x.slope}px`;
      node.style.height = `${down * y.slope}px`;
    };
    const [column, row] = cell;
    cover(this.ring, column, row, 1, 1);
    this.row.hidden = this.column.hidden = row === column + 1;
    cover(this.row, column + 1, row, row - column - 1, 1);
    cover(this.column, column, column + 1, 1, row - column - 1);
  }
}
