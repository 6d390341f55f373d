// The address bar and "Copy link". Python writes the query; this only puts it in place.

import { element, setText } from "./dom.js";
import { embedded } from "./memory.js";

export class Share {
  constructor() {
    this.button = element("button", { onclick: () => this.copy() }, "Copy link");
    this.field = element("input", { readOnly: true, "aria-label": "Link to this view" });
    this.status = element("p", { role: "status" });
    this.node = element("div", { className: "share", hidden: true }, this.field, this.status);
  }

  update(query, caveat, path) {
    this.caveat = caveat;
    if (query === this.query && (embedded || location.search.slice(1) === query)) return;
    this.query = query;
    this.node.hidden = true;
    // Streamlit may already be on its way to another page.
    if (!location.pathname.replace(/\/$/, "").endsWith(path)) return;
    if (!embedded) history.replaceState(history.state, "", location.pathname + (query && `?${query}`));
    // A host such as Community Cloud puts this in its own address bar. A link holds nothing private.
    if (window.parent !== window) {
      window.parent.postMessage({ stCommVersion: 1, type: "SET_QUERY_PARAM", queryParams: query && `?${query}` }, "*");
    }
  }

  /** Community Cloud shows the app in a frame under /~/+/. */
  get address() {
    return location.origin + location.pathname.replace("/~/+", "");
  }

  async copy() {
    this.field.value = this.address + (this.query && `?${this.query}`);
    this.node.hidden = false;
    this.field.select();
    // A classroom server on plain http has no clipboard API.
    const copied = await navigator.clipboard?.writeText(this.field.value).then(
      () => true,
      () => false,
    );
    const done = copied || document.execCommand("copy") ? "Copied." : "Copy the link above.";
    setText(this.status, `${done} ${this.caveat}`);
  }
}
