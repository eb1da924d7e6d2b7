// A brush's stroke as one polygon. It is a contour of the distance from the stroke, found by
// marching squares, so its edges never cross. A closed loop takes in all that it encloses.

import { boxOf, clamped } from "./geometry.js";

const MOST_CORNERS = 400;

/** @param {Point} point @param {Point} start @param {Point} end */
function distance([x, y], [a, b], [c, d]) {
  const length = (c - a) ** 2 + (d - b) ** 2 || 1;
  const share = clamped(((x - a) * (c - a) + (y - b) * (d - b)) / length, 0, 1);
  return Math.hypot(a + share * (c - a) - x, b + share * (d - b) - y);
}

/** @param {Point[]} stroke @param {number} radius @param {number} cell @returns {Polygon} */
function contour(stroke, radius, cell) {
  const [left, top] = boxOf(stroke).map((edge) => edge - radius - 2 * cell);
  /** @type {Map<string, number>} */
  const depths = new Map();
  /** How far a point of the grid lies inside the stroke. @param {Point} place */
  const depth = ([column, row]) => {
    const key = `${column} ${row}`;
    const to = (/** @type {Point} */ point, /** @type {number} */ index) =>
      distance([left + column * cell, top + row * cell], point, stroke[index + 1] ?? point);
    if (!depths.has(key)) depths.set(key, radius - Math.min(...stroke.map(to)));
    return depths.get(key) ?? 0;
  };
  // The walk follows a pair of neighbours, one inside and one outside, from the top round.
  const highest = stroke.reduce((best, point) => (point[1] < best[1] ? point : best));
  let [column, row, across, down] = [Math.round((highest[0] - left) / cell), 0, 0, -1];
  while (depth([column, row]) <= 0) row++;
  const start = String([column, row, across, down]);
  /** @type {Polygon} */
  const corners = [];
  do {
    const [inner, outer] = [depth([column, row]), depth([column + across, row + down])];
    const share = clamped(inner / (inner - outer), 0.1, 0.9);
    corners.push([left + (column + share * across) * cell, top + (row + share * down) * cell]);
    if (depth([column - down + across, row + across + down]) > 0) {
      [column, row, across, down] = [column - down + across, row + across + down, down, -across];
    } else if (depth([column - down, row + across]) > 0) {
      [column, row] = [column - down, row + across];
    } else [across, down] = [-down, across];
  } while (String([column, row, across, down]) !== start);
  return corners.map(([x, y]) => [Math.round(x * 100) / 100, Math.round(y * 100) / 100]);
}

/** A very long stroke comes out somewhat wider. @param {Point[]} stroke @param {number} radius */
export function outlineOf(stroke, radius) {
  for (let cell = radius / 3; ; cell *= 1.3) {
    const polygon = contour(stroke, Math.max(radius, 1.5 * cell), cell);
    if (polygon.length <= MOST_CORNERS) return polygon;
  }
}
