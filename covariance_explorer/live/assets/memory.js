// What this browser tab keeps, so that it can find its session again or rebuild it. shell/keeping.py reads it.

const [navigation] = performance.getEntriesByType("navigation");
// Community Cloud's frame stands for the whole tab. Frames in a course page share the tab's storage, so each has a key.
export const embedded = window.parent !== window && !location.pathname.includes("/~/+");
const KEY = `covariance-explorer ${embedded ? navigation.name : new URL("..", import.meta.url).pathname}`;

let kept = null;
try {
  kept = JSON.parse(sessionStorage.getItem(KEY));
} catch {
  // Storage is blocked, as in a frame without third-party cookies. The view then lasts until the frame is reloaded.
}
// A link that was just followed says what to show. After a reload or a lost connection, or on the same view, the session does.
let same = embedded || navigation.type === "reload" || new URL(navigation.name).search.slice(1) === kept?.link;

export function remember(snapshot, link, isPrivate) {
  kept = { ...snapshot, link, private: isPrivate };
  same = true;
  try {
    sessionStorage.setItem(KEY, JSON.stringify(kept));
  } catch {
    // As above.
  }
}

/** The request for this tab's earlier session, unless it had none or that is the one with this secret. */
export function resumption(secret) {
  return kept && kept.secret !== secret ? JSON.stringify({ ...kept, same }) : null;
}
