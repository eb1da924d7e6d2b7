// Polygons, in the picture's own pixels.

/** @param {Polygon} polygon @returns {Box} */
export function boxOf(polygon) {
  const [xs, ys] = [0, 1].map((axis) => polygon.map((point) => point[axis]));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/** @param {Box} box @returns {Polygon} */
export const cornersOf = ([left, top, right, bottom]) => [
  [left, top],
  [right, top],
  [right, bottom],
  [left, bottom],
];

/** @param {Polygon} polygon @returns {Point} */
export function middleOf(polygon) {
  const [left, top, right, bottom] = boxOf(polygon);
  return [(left + right) / 2, (top + bottom) / 2];
}

/** @param {number} value @param {number} low @param {number} high */
export const clamped = (value, low, high) => Math.max(Math.min(value, high), low);

/** Stretched so that its box becomes this one. @param {Polygon} polygon @param {Box} box */
export function fitted(polygon, box) {
  const old = boxOf(polygon);
  const along = (/** @type {number} */ value, /** @type {number} */ axis) =>
    box[axis] + ((value - old[axis]) * (box[axis + 2] - box[axis])) / (old[axis + 2] - old[axis]);
  return polygon.map(([x, y]) => /** @type {Point} */ ([along(x, 0), along(y, 1)]));
}

/** @param {Polygon} polygon @param {Point} point */
export function holds(polygon, [x, y]) {
  const crossings = polygon.filter(([a, b], index) => {
    const [c, d] = polygon[(index + 1) % polygon.length];
    return b > y !== d > y && x < a + ((c - a) * (y - b)) / (d - b);
  });
  return crossings.length % 2 === 1;
}

/** @param {Polygon} polygon @param {Point} size */
export function isInside(polygon, [width, height]) {
  const [left, top, right, bottom] = boxOf(polygon);
  if (right < 0 || bottom < 0 || left > width - 1 || top > height - 1) return false;
  const frame = cornersOf([-0.5, -0.5, width - 0.5, height - 0.5]);
  const crosses = left < 0 && right > width - 1 ? true : top < 0 && bottom > height - 1;
  return crosses || polygon.some((p) => holds(frame, p)) || frame.some((p) => holds(polygon, p));
}

/** Andrew's monotone chain. @param {Polygon} points */
function hull(points) {
  const half = (/** @type {Polygon} */ sorted) => {
    /** @type {Polygon} */
    const kept = [];
    for (const [x, y] of sorted) {
      while (kept.length > 1) {
        const [[a, b], [c, d]] = kept.slice(-2);
        if ((c - a) * (y - b) > (d - b) * (x - a)) break;
        kept.pop();
      }
      kept.push([x, y]);
    }
    return kept.slice(0, -1);
  };
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [...half(sorted), ...half(sorted.toReversed())];
}

/** As the server's `Lasting.at` works it out. @param {Pose[]} keyframes @param {number} time */
export function polygonAt(keyframes, time) {
  const index = keyframes.findLastIndex((one) => one.time <= time + 0.0005);
  const [before, after] = [keyframes[Math.max(index, 0)], keyframes[index + 1]];
  const isSame = !after || String(after.polygon) === String(before.polygon);
  if (isSame || time <= before.time + 0.0005) return before.polygon;
  const share = (time - before.time) / (after.time - before.time);
  const targets = hull(after.polygon);
  return hull(
    hull(before.polygon).flatMap(([x, y]) =>
      targets.map(([u, v]) => /** @type {Point} */ ([x + share * (u - x), y + share * (v - y)])),
    ),
  );
}
