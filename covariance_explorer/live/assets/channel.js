// Carries changes to Python and frames back. live/wire.py describes the messages.

import { remember, resumption } from "./memory.js";
import { setLost, watch } from "./pulse.js";

const text = new TextDecoder();
const FRAMES_KEPT = 8;
const MOST_IN_FLIGHT = 4;
const FRAME_MS = 14;
const SILENCE_MS = 4000; // the server speaks five times a second while it works

// One socket serves every view of this tab. Until it opens, or if it cannot, requests go through Streamlit.
let socket = null;
let lastAttempt = -Infinity;
let listener = null;
let lastHeard = 0;

function connect() {
  if (socket || performance.now() - lastAttempt < 5000) return;
  lastAttempt = performance.now();
  socket = new WebSocket(new URL("../socket", import.meta.url).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => {
    lastHeard = performance.now();
    if (typeof data === "string") listener?.onBusy(true, data);
    else listener?.receive(new Uint8Array(data));
  };
  socket.onclose = abandon;
}

/** A stalled socket may take minutes to close, so nothing waits for that. */
function abandon() {
  if (socket) socket.onclose = socket.onmessage = null;
  socket?.close();
  socket = null;
  listener?.retry();
}

function decode(name, bytes) {
  if (/^f\d/.test(name)) return new Float64Array(bytes.slice().buffer);
  if (!/^q\d/.test(name)) return JSON.parse(text.decode(bytes));
  const { buffer } = bytes.slice();
  const [offset, step] = new Float64Array(buffer, 0, 2);
  const codes = new Uint16Array(buffer, 16);
  const values = new Float64Array(codes.length);
  for (let i = 0; i < codes.length; i++) values[i] = codes[i] === 65535 ? NaN : offset + step * codes[i];
  return values;
}

export class Channel {
  constructor(onFrame, onBusy) {
    this.onFrame = onFrame;
    this.onBusy = onBusy;
    this.client = Math.random().toString(36).slice(2, 8);
    this.frames = new Map();
    this.latest = null;
    this.changes = new Map(); // key -> [number of the request that first carried it, text]
    this.inFlight = new Map(); // number -> when it was sent
    this.seq = 0;
    this.wanted = false;
    this.moving = false;
    this.trips = [];
    this.notBefore = 0;
    this.lastSent = 0;
    listener = this;
    watch(this);
    connect();
  }

  close() {
    clearTimeout(this.timer);
    clearTimeout(this.watchdog);
    if (listener === this) listener = null;
  }

  /** Change settings. The latest value of each wins, and `moving` says that more will follow. */
  set(pairs, moving = false) {
    for (const [key, value] of pairs) {
      this.changes.delete(key);
      this.changes.set(key, [this.seq + 1, String(value)]);
    }
    if (pairs.length && pairs[0][0] !== "resume") this.private = this.latest?.private;
    this.moving = moving;
    this.wanted = true;
    this.pump();
  }

  /** Have Streamlit run the page again, which also brings a new session if the server has lost this one. */
  refresh() {
    if (listener !== this || performance.now() - this.lastSent < 1000) return;
    this.latest = { ...this.latest, stale: true };
    this.inFlight.clear();
    this.set([], this.moving);
  }

  /** Resolves once Python has every change. */
  async idle() {
    for (let tries = 0; this.changes.size && tries < 100; tries++) await new Promise((wake) => setTimeout(wake, 50));
  }

  retry() {
    if (!this.inFlight.size) return;
    this.inFlight.clear();
    this.set([], this.moving);
  }

  pump() {
    clearTimeout(this.timer);
    if (!this.wanted || !this.latest) return;
    // On a slow line several requests travel at once, evenly spaced, so that a drag stays smooth.
    const trip = this.trips.length ? Math.min(...this.trips) : 0;
    const direct = socket?.readyState === WebSocket.OPEN && !this.latest.stale;
    const room = direct ? Math.min(Math.max(Math.round(trip / 30), 1), MOST_IN_FLIGHT) : 1;
    if (this.inFlight.size >= room) return;
    const now = performance.now();
    const wait = Math.max(this.notBefore, this.lastSent + Math.max(FRAME_MS, room > 1 ? trip / room : 0)) - now;
    if (wait > 0) {
      this.timer = setTimeout(() => this.pump(), wait);
      return;
    }
    const request = {
      token: this.latest.token,
      client: this.client,
      seq: ++this.seq,
      base: this.frames.has(this.latest.id) ? this.latest.id : null,
      moving: this.moving,
      private: this.private,
      changes: [...this.changes].map(([key, change]) => [key, ...change]),
    };
    this.wanted = false;
    this.lastSent = now;
    this.inFlight.set(this.seq, now);
    if (direct) socket.send(JSON.stringify(request));
    else this.throughStreamlit("ask", request);
    this.awaitReply(direct);
    this.onBusy(true);
    connect();
  }

  awaitReply(direct) {
    clearTimeout(this.watchdog);
    const silent = () => (performance.now() - lastHeard < SILENCE_MS ? this.awaitReply(true) : abandon());
    this.watchdog = setTimeout(() => (direct ? silent() : this.retry()), direct ? SILENCE_MS : 3000);
  }

  /** `mounted` marks a frame that came through Streamlit, which alone decides which view and session this is. */
  receive(bytes, mounted = false) {
    let end = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
    const header = JSON.parse(text.decode(bytes.subarray(4, end)));
    if (mounted && header.token !== this.latest?.token) this.beginSession(header);
    if (header.token !== this.latest?.token || header.view !== this.latest.view) return;
    if (header.client === this.client) this.acknowledge(header, bytes.length);
    const base = header.base === null ? new Map() : this.frames.get(header.base);
    if (!base) {
      this.frames.clear();
      this.wanted = true;
    } else if (header.id >= this.latest.id && !this.frames.has(header.id)) {
      const parts = new Map(base);
      for (const [name, size] of Object.entries(header.sizes)) {
        parts.set(name, decode(name, bytes.subarray(end, (end += size))));
      }
      this.frames.set(header.id, parts);
      if (this.frames.size > FRAMES_KEPT) this.frames.delete(this.frames.keys().next().value);
      this.latest = header;
      this.wanted ||= header.stale || header.moving !== this.moving;
      if (this.isOurs(header, parts)) this.onFrame(parts, header.moving);
    }
    this.pump();
  }

  acknowledge(header, size) {
    const sent = this.inFlight.get(header.seq);
    if (sent !== undefined && header.moving) {
      this.trips = [...this.trips.slice(-30), performance.now() - sent];
      this.notBefore = this.lastSent + size * header.msPerByte;
    }
    for (const seq of this.inFlight.keys()) if (seq <= header.seq) this.inFlight.delete(seq);
    for (const [key, [seq]] of this.changes) if (seq <= header.seq) this.changes.delete(key);
    if (!this.inFlight.size) {
      clearTimeout(this.watchdog);
      this.onBusy(false);
    }
  }

  /** A new session's first frames are not shown to a tab that had a session before. It asks for that one instead. */
  isOurs(header, parts) {
    if (header.moving) return !this.resuming;
    const request = header.resumed ? null : resumption(parts.get("memory").secret);
    if (request && !this.changes.has("resume")) {
      const since = [...this.changes].map(([key, [, value]]) => [key, value]);
      this.changes.clear();
      this.set([["resume", request], ...since]);
    }
    this.resuming = Boolean(request) || (this.resuming && header.stale);
    if (this.resuming) return false;
    remember(parts.get("memory"), parts.get("link"), header.private);
    if (this.renewed) setLost((this.renewed = false));
    return true;
  }

  beginSession(header) {
    this.renewed = true;
    this.latest = header;
    this.frames.clear();
    this.inFlight.clear();
    lastAttempt = -Infinity;
  }
}
