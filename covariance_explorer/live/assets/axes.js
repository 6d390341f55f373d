// Where data land on the screen. It reads only public layout values, which is why paintable charts have fixed margins.

/** The axis "x", "y2", … of `layout` at the given size. `ranges` overrides the layout's own. */
export function axisOf(layout, [width, height], ranges, id) {
  const name = `${id[0]}axis${id.slice(1)}`;
  const { l, r, t, b } = layout.margin;
  const [start, length] = id[0] === "x" ? [l, width - l - r] : [height - b, t + b - height];
  const [from, to] = (layout[name].domain ?? [0, 1]).map((share) => start + share * length);
  const range = ranges[name] ?? layout[name].range;
  const slope = (to - from) / (range[1] - range[0]);
  return {
    range,
    spec: layout[name],
    from,
    to,
    slope,
    pixel: (value) => from + (value - range[0]) * slope,
    value: (pixel) => range[0] + (pixel - from) / slope,
  };
}

/** `ranges`, widened so that the axes have the scale ratio the layout asks for. */
export function fitted(layout, size, ranges) {
  if (!layout.yaxis?.scaleanchor) return ranges;
  const [x, y] = ["x", "y"].map((id) => axisOf(layout, size, ranges, id));
  const excess = (x.slope * layout.yaxis.scaleratio) / -y.slope;
  const widen = ([low, high], factor) => [-1, 1].map((side) => (low + high) / 2 + (side * factor * (high - low)) / 2);
  return { ...ranges, xaxis: widen(x.range, Math.max(excess, 1)), yaxis: widen(y.range, Math.max(1 / excess, 1)) };
}

/** Whether `inner` lies within `outer`, give or take the room that Python leaves round the data, and is not lost in it. */
export function holds(outer, inner) {
  const lost = Object.entries(inner).every(([name, [low, high]]) => 3 * (high - low) < outer[name][1] - outer[name][0]);
  return !lost && Object.entries(inner).every(([name, [low, high]]) => {
    const slack = 0.035 * (high - low);
    return outer[name][0] <= low + slack && high - slack <= outer[name][1];
  });
}
