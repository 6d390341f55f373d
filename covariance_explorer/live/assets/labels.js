// Moves a chart's labels off each other and off its marked points. Only the browser knows how large they are.

const ruler = new OffscreenCanvas(1, 1).getContext("2d");
const MOST_AVOIDED = 300;
const LEAST_SIZE = 10; // pixels
// Places to try, nearest first, in lines of text.
const MOVES = [0, -1, 1, -2, 2, -3, 3, -4, 4]
  .flatMap((down) => [0, 2, -2, 4, -4].map((across) => [across, down]))
  .sort((a, b) => Math.hypot(...a) - Math.hypot(...b));

export const unescaped = (text) => text.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];

/** `traces` with their labels moved. In a crowd of labels, one that finds no place is left to the hover text. */
export function uncluttered(traces, axis, font) {
  const axes = (trace) => [axis(trace.xaxis ?? "x"), axis(trace.yaxis ?? "y")];
  const taken = traces
    .filter((trace) => trace.mode === "markers" && !trace.customdata && trace.x.length <= MOST_AVOIDED)
    .flatMap((trace) => {
      const [[x, y], r] = [axes(trace), trace.name === "probe" ? 12 : trace.marker.size / 2];
      const square = (left, top) => [left - r, top - r, left + r, top + r];
      return Array.from(trace.x, (value, i) => square(x.pixel(value), y.pixel(trace.y[i])));
    });
  return traces.flatMap((trace) => {
    if (trace.mode !== "text" || trace.meta === "fixed") return [trace];
    return trace.meta === "cell" ? fitted(trace, ...axes(trace), font) : placed(trace, ...axes(trace), taken, font);
  });
}

/** Text that belongs to the rows or cells of a map stays in its place and shrinks. Illegible numbers are left out. */
function fitted(trace, x, y, font) {
  let size = Math.min(trace.textfont.size, Math.abs(y.slope) * 0.95);
  if (trace.textposition.endsWith("center")) {
    ruler.font = `${size}px ${font}`;
    const widest = Math.max(...trace.text.map((text) => ruler.measureText(text).width));
    size *= Math.min((0.9 * x.slope) / widest, 1);
    if (size < LEAST_SIZE) return [];
  }
  return [{ ...trace, textfont: { size: Math.floor(size) } }];
}

function placed(trace, x, y, taken, font) {
  const [vertical, horizontal] = trace.textposition.split(" ");
  const { size, color } = trace.textfont;
  ruler.font = `600 ${size}px ${font}`;
  const moved = { ...trace, x: Float64Array.from(trace.x), y: Float64Array.from(trace.y) };
  const leaders = { ...trace, mode: "lines", x: [], y: [], line: { color, width: 0.7 } };
  const inside = (box) => box[0] >= x.from - 1 && box[2] <= x.to + 1 && box[1] >= y.to - 1 && box[3] <= y.from + 1;
  trace.text.forEach((text, i) => {
    const [at, width] = [[x.pixel(trace.x[i]), y.pixel(trace.y[i])], ruler.measureText(unescaped(text)).width];
    if (!width || !inside([...at, ...at])) return;
    const left = at[0] - width * { left: 1, center: 0.5, right: 0 }[horizontal];
    const top = at[1] - size * { top: 1.1, middle: 0.5, bottom: -0.1 }[vertical];
    const box = ([across, down]) => {
      const corner = [left + across * size, top + down * size];
      return [...corner, corner[0] + width, corner[1] + size];
    };
    const move = MOVES.map((one) => [one, box(one)]).find(([, b]) => inside(b) && !taken.some((t) => overlap(b, t)))?.[0];
    const crowd = trace.text.length > 1;
    if (!move && crowd) return void (moved.x[i] = NaN);
    taken.push(box(move ?? [0, 0]));
    if (!move || !(move[0] || move[1])) return;
    [moved.x[i], moved.y[i]] = [x.value(at[0] + move[0] * size), y.value(at[1] + move[1] * size)];
    if (crowd && Math.hypot(...move) > 1) {
      leaders.x.push(trace.x[i], moved.x[i], NaN);
      leaders.y.push(trace.y[i], moved.y[i], NaN);
    }
  });
  return leaders.x.length ? [leaders, moved] : [moved];
}
