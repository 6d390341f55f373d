// Messages that the browser must give by itself, because the server cannot.

import { element, setText } from "./dom.js";

const box = element("div", { className: "live-alerts", role: "alert" });
const shown = new Map();

/** Show a message of some kind, or with no text take it away. */
export function alert(kind, text = "") {
  if (!text) {
    shown.get(kind)?.remove();
    shown.delete(kind);
    return;
  }
  if (!shown.has(kind)) shown.set(kind, box.appendChild(element("p", { onclick: () => alert(kind) })));
  setText(shown.get(kind), text);
  if (!box.isConnected) document.body.append(box);
}

const REFUSALS = {
  0: "the connection failed",
  403: "a proxy or the server forbade it",
  413: "it is larger than this server or its proxy takes",
};

// Streamlit shows a failed upload only as a red icon.
new PerformanceObserver((list) => {
  for (const { name, responseStatus: status } of list.getEntries()) {
    if (!name.includes("/upload_file/") || status === undefined) continue;
    const cause = REFUSALS[status] ?? `the server answered ${status}`;
    const remedy = "Try a smaller file, open the app in a tab of its own, or paste the cells on the Data page.";
    alert("upload", status >= 200 && status < 400 ? "" : `The file was not uploaded, because ${cause}. ${remedy}`);
  }
}).observe({ type: "resource" });
