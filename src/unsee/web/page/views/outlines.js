// The numbered outlines on the original, and the frame round the one that is selected.

import { byId, element, listed, setText } from "../dom.js";
import { boxOf } from "../model/geometry.js";
import { isIn, outlineAt, sizeAt } from "../model/review.js";
import { session } from "../model/store.js";

/** @typedef {{item: Item, polygon: Polygon}} Shown */

const SVG = "http://www.w3.org/2000/svg";
/** @type {Box} */
let view = [0, 0, 1, 1];
/** @type {Shown[]} */
export let shown = [];

/** From the stage's top left to the numbers of a polygon, which count a picture's pixels. */
export const origin = () => view[0];

/** @param {HTMLElement} node @param {Polygon} polygon */
function place(node, polygon) {
  const [left, top, right, bottom] = boxOf(polygon).map(
    (edge, n) => (edge - view[0]) / view[2 + (n % 2)],
  );
  const [x, y, width, height] = [left, top, right - left, bottom - top].map((n) => `${100 * n}%`);
  Object.assign(node.style, { left: x, top: y }, node.id ? { width, height } : {});
}

/** @param {Element} node @param {Polygon} polygon */
function trace(node, polygon) {
  if (node.getAttribute("points") !== String(polygon)) node.setAttribute("points", String(polygon));
}

const drawPolygons = listed(
  byId("polygons"),
  (/** @type {Shown} */ { item }) => item.key,
  () => {
    const node = document.createElementNS(SVG, "polygon");
    const update = (/** @type {Shown} */ { item, polygon }) => {
      trace(node, polygon);
      node.classList.toggle("visible", item.isVisible);
      node.classList.toggle("selected", item.key === session.selected);
    };
    return [node, update];
  },
);

const drawNumbers = listed(
  byId("numbers"),
  (/** @type {Shown} */ { item }) => item.key,
  () => {
    const node = element("span");
    const update = (/** @type {Shown} */ { item, polygon }) => {
      place(node, polygon);
      setText(node, String(item.number));
      node.classList.toggle("visible", item.isVisible);
    };
    return [node, update];
  },
);

const drawWords = listed(byId("word-outlines"), String, (/** @type {Polygon} */ polygon) => {
  const node = document.createElementNS(SVG, "polygon");
  trace(node, polygon);
  return [node];
});

/** @param {Review} review @returns {{text: string, polygon: Polygon}[]} */
export const wordsOf = ({ source }) =>
  (session.tool === "word" && source.answers.get(`words ${source.frame}`)?.value) || [];

/**
 * What is being dragged. It has a layer of its own, so that nothing else is painted again.
 * @param {Polygon} points @param {number} [width] Of a brush.
 */
export function sketch(points, width) {
  const [polygon, line] = byId("draft").children;
  trace(polygon, width ? [] : points);
  trace(line, width ? [...points, ...points.slice(-1)] : []);
  line.setAttribute("stroke-width", String(width ?? 0));
  byId("selection").classList.toggle("dragged", points.length > 0);
}

/** @param {Review} review @param {Info} info */
export function render(review, info) {
  const { frame } = review.source;
  const start = info.form === "pdf" ? 0 : -0.5;
  view = [start, start, ...sizeAt(info, frame)];
  for (const id of ["outlines", "draft"]) byId(id).setAttribute("viewBox", view.join(" "));
  shown = review.items
    .filter((item) => isIn(item, info, frame))
    .map((item) => ({ item, polygon: outlineAt(item, info, frame) }));
  drawPolygons(shown);
  drawNumbers(shown);
  drawWords(wordsOf(review).map(({ polygon }) => polygon));
  const selected = shown.find(({ item }) => item.key === session.selected);
  byId("selection").hidden = !selected || session.tool === "brush" || session.tool === "word";
  if (selected) place(byId("selection"), selected.polygon);
}
