// Drawing, selecting, moving and resizing, by mouse, touch and keyboard.

import { byId, control } from "../dom.js";
import { outlineOf } from "../model/brush.js";
import { add, erase, reshape, setVisible, stretched } from "../model/edits.js";
import { boxOf, clamped, cornersOf, holds } from "../model/geometry.js";
import { reviewOf, sizeAt } from "../model/review.js";
import { currentDoc, session, update } from "../model/store.js";
import * as outlines from "./outlines.js";
import * as viewport from "./viewport.js";
import { offerWord } from "./words.js";

/** @typedef {{move: (point: Point, event: PointerEvent) => void, end: () => void}} Drag */

const [pane, stage] = [byId("before-pane"), byId("stage")];
const SLOP = 5; // pixels of the screen that a click may move
/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {{drag?: Drag, from: PointerEvent, hasMoved: boolean, doc: Doc} | undefined} */
let held;

function here() {
  const review = reviewOf(/** @type {Doc} */ (currentDoc()));
  const info = /** @type {Info} */ (review.info);
  const isKeyframe = info.form === "clip" && control("keyframe").checked;
  return { review, size: sizeAt(info, review.source.frame), isKeyframe };
}

/** @param {PointerEvent} event @returns {Point} */
function pointOf(event) {
  const [x, y] = viewport.pointAt(event).map((value) => value + outlines.origin());
  const [width, height] = here().size;
  return [clamped(x, 0, width - 1), clamped(y, 0, height - 1)];
}

const selected = () => outlines.shown.find(({ item }) => item.key === session.selected);

/** The smallest, so that one inside another can be reached. @param {Point} point */
function under(point) {
  const area = (/** @type {Box} */ [left, top, right, bottom]) => (right - left) * (bottom - top);
  return outlines.shown
    .filter(({ polygon }) => holds(polygon, point))
    .sort((a, b) => area(boxOf(a.polygon)) - area(boxOf(b.polygon)))[0];
}

/** @param {Point} start @returns {Drag} */
function boxing(start) {
  let box = boxOf([start]);
  return {
    move(point) {
      box = /** @type {Box} */ (boxOf([start, point]).map(Math.round));
      outlines.sketch(cornersOf(box));
    },
    end: () => Math.min(box[2] - box[0], box[3] - box[1]) > 1 && add(cornersOf(box)),
  };
}

/** @param {Point} start @returns {Drag} */
function brushing(start) {
  const radius = Math.max(control("brush-size").valueAsNumber / 2 / viewport.scale(), 2);
  const stroke = [start];
  outlines.sketch(stroke, 2 * radius);
  return {
    move(point) {
      const [x, y] = stroke[stroke.length - 1];
      if (Math.hypot(point[0] - x, point[1] - y) > radius / 4) stroke.push(point);
      outlines.sketch(stroke, 2 * radius);
    },
    end: () => add(outlineOf(stroke, radius)),
  };
}

/** @param {Point} start @param {import("./outlines.js").Shown} own @param {string} edges @returns {Drag} */
function reshaping(start, { item, polygon }, edges) {
  /** @type {Box} */
  let by = [0, 0, 0, 0];
  return {
    move(point) {
      const step = (/** @type {string} */ edge, /** @type {number} */ n) =>
        edges.includes(edge) ? point[n % 2] - start[n % 2] : 0;
      by = /** @type {Box} */ (["left", "top", "right", "bottom"].map(step));
      outlines.sketch(stretched(polygon, by, here().size));
    },
    end() {
      session.selected = item.key;
      reshape(item, by, here());
    },
  };
}

/** @param {PointerEvent} from @returns {Drag} */
function panning(from) {
  const [left, top] = [pane.scrollLeft + from.clientX, pane.scrollTop + from.clientY];
  return { move: (_, event) => pane.scrollTo(left - event.clientX, top - event.clientY), end() {} };
}

/** A finger scrolls, unless it is on the selected region or a drawing tool is chosen. */
function dragOf(/** @type {PointerEvent} */ event) {
  const [point, own] = [pointOf(event), selected()];
  const edges = /** @type {HTMLElement} */ (event.target).dataset.edges;
  const isTouch = event.pointerType === "touch";
  if (event.button === 1) return panning(event);
  if (session.tool === "brush") return brushing(point);
  const isBeside = event.target === byId("selection") && own && !holds(own.polygon, point);
  if (edges && own && !(isBeside && session.tool === "box")) return reshaping(point, own, edges);
  const other = session.tool === "select" && !isTouch && under(point);
  if (other) return reshaping(point, other, "left top right bottom");
  if (session.tool === "box") return boxing(point);
  return isTouch ? undefined : panning(event);
}

/** @param {Point} point */
function clicked(point) {
  if (session.tool !== "word") return update({ selected: under(point)?.item.key ?? "" });
  const word = outlines.wordsOf(here().review).find(({ polygon }) => holds(polygon, point));
  if (word) offerWord(word);
}

function release() {
  held = undefined;
  outlines.sketch([]);
}

stage.addEventListener("pointerdown", (event) => {
  const doc = currentDoc();
  if (!event.isPrimary) return release(); // a second finger begins a pinch
  if (event.button > 1 || !doc) return;
  /** @type {HTMLVideoElement} */ (byId("before-clip")).pause();
  held = { drag: dragOf(event), from: event, hasMoved: false, doc };
  stage.setPointerCapture(event.pointerId);
});
stage.addEventListener("pointermove", (event) => {
  if (held?.from.pointerId !== event.pointerId) return;
  const { clientX, clientY } = held.from;
  held.hasMoved ||= Math.hypot(event.clientX - clientX, event.clientY - clientY) > SLOP;
  if (held.hasMoved) held.drag?.move(pointOf(event), event);
});
stage.addEventListener("pointerup", (event) => {
  if (held?.from.pointerId !== event.pointerId) return;
  const { drag, hasMoved, doc } = held;
  release();
  if (doc !== currentDoc()) return; // a key has undone something meanwhile
  if (hasMoved || session.tool === "brush") drag?.end();
  else clicked(pointOf(event));
});
stage.addEventListener("pointercancel", release);

/** @param {KeyboardEvent} event */
function pressed(event) {
  const [own, arrow] = [selected(), ARROWS[event.key]];
  if (event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") {
    release();
    update({ selected: "" });
  } else if ("+=-0".includes(event.key)) viewport.zoomBy({ "-": 1 / 1.5, 0: 0 }[event.key] ?? 1.5);
  else if (own && arrow) {
    const [x, y] = arrow.map((sign) => sign * Math.ceil(4 / viewport.scale()));
    const by = /** @type {Box} */ (event.shiftKey ? [0, 0, x, y] : [x, y, x, y]);
    reshape(own.item, by, { ...here(), amends: event.repeat });
  } else if (own && ["Delete", "Backspace"].includes(event.key)) {
    if (own.item.isOwn) erase(own.item);
    else setVisible(own.item, true);
  } else return;
  event.preventDefault();
}
pane.addEventListener("keydown", pressed);

byId("add").onclick = () => {
  const { size } = here();
  const reach = Math.max(Math.min(50 / viewport.scale(), Math.min(...size) / 4), 2);
  const [x, y] = viewport.middle().map((value, axis) => clamped(value, 0, size[axis] - 1));
  add(cornersOf(/** @type {Box} */ ([x - reach, y - reach, x + reach, y + reach].map(Math.round))));
  pane.focus();
};
