// Asks the server every second or two whether it is there, and still knows this tab.

import { alert } from "./alerts.js";

const EVERY_MS = 1500;
const PATIENCE_MS = 3000;
const address = new URL("../pulse", import.meta.url);
let watched = null;
let timer = 0;

/** While the connection is lost, Streamlit's own controls take no clicks, since those would be lost too. */
export function setLost(lost) {
  document.body.classList.toggle("live-lost", lost);
  alert("connection", lost ? "Connection lost. Trying to reconnect…" : "");
}

export function watch(channel) {
  watched = channel;
  timer ||= setTimeout(beat, EVERY_MS);
}

async function beat() {
  const token = watched.latest?.token ?? "";
  let reply = null;
  try {
    const response = await fetch(address, { headers: { "X-Token": token }, signal: AbortSignal.timeout(PATIENCE_MS) });
    reply = await response.json();
  } catch {
    // No answer in time.
  }
  const connected = document.querySelector("[data-test-connection-state=CONNECTED]");
  const well = Boolean(reply?.known && connected);
  if (token === watched.latest?.token) {
    setLost(!well);
    if (reply && connected && (!reply.known || reply.stale)) watched.refresh();
  }
  timer = setTimeout(beat, well ? EVERY_MS : 300);
}
