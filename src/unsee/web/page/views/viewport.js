// Zoom and scroll. The original and the result always show the same part.

import { byId, setText } from "../dom.js";
import { clamped } from "../model/geometry.js";

const panes = [byId("before-pane"), byId("after-pane")];
const TALL = 2.2;
/** @type {Point} */
let size = [1, 1];
let [zoom, shown] = [1, ""];

/** A tall screenshot fills the width. @param {HTMLElement} pane */
function fitting(pane = panes[0]) {
  const [across, down] = [pane.clientWidth / size[0], pane.clientHeight / size[1]];
  return size[1] > TALL * size[0] ? Math.min(across, 1) : Math.min(across, down, 4);
}

/** Pixels of the screen in one of the picture. */
export const scale = () => fitting() * zoom || 1;

function lay() {
  const factor = scale();
  byId("panes").style.setProperty("--width", `${Math.floor(size[0] * factor)}px`);
  byId("panes").style.setProperty("--height", `${Math.floor(size[1] * factor)}px`);
  byId("panes").classList.toggle("close", factor > 3);
  setText(byId("zoom"), `${Math.round(100 * factor)}%`);
}

/** @param {Point} own @param {string} key The zoom is kept for as long as this is the same. */
export function show(own, key) {
  if (key === shown && String(own) === String(size)) return;
  if (key !== shown) {
    zoom = 1;
    for (const pane of panes) pane.scrollTo(0, 0);
  }
  [size, shown] = [own, key];
  lay();
}

/** From the screen to the picture. @param {{clientX: number, clientY: number}} at @returns {Point} */
export function pointAt({ clientX, clientY }, pane = panes[0]) {
  const { x, y, width, height } = pane.children[0].getBoundingClientRect();
  return [((clientX - x) * size[0]) / width, ((clientY - y) * size[1]) / height];
}

/** @param {HTMLElement} pane */
function middleOf(pane = panes[0]) {
  const { x, y, width, height } = pane.getBoundingClientRect();
  return { clientX: x + width / 2, clientY: y + height / 2 };
}

/** The place in the picture that is in the middle of the pane. */
export const middle = () => pointAt(middleOf());

/** What was at `from` on the screen comes to lie at `to`. @param {number} factor */
export function zoomBy(factor, pane = panes[0], from = middleOf(pane), to = from) {
  const held = pointAt(from, pane);
  zoom = clamped(zoom * factor, 1, Math.max(16 / fitting(), 1));
  lay();
  const now = pointAt(to, pane);
  pane.scrollBy((held[0] - now[0]) * scale(), (held[1] - now[1]) * scale());
}

/** @param {TouchEvent} event */
function pinchOf({ touches }) {
  if (touches.length !== 2) return undefined;
  const [a, b] = touches;
  const spread = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  return { clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2, spread };
}

for (const [index, pane] of panes.entries()) {
  const other = panes[1 - index];
  /** @type {ReturnType<typeof pinchOf>} */
  let last;
  pane.addEventListener("scroll", () => {
    const isEcho = pane.dataset.echo === String([pane.scrollLeft, pane.scrollTop]);
    pane.dataset.echo = "";
    if (isEcho) return;
    other.scrollTo(pane.scrollLeft, pane.scrollTop);
    other.dataset.echo = String([other.scrollLeft, other.scrollTop]);
  });
  pane.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-clamped(event.deltaY, -40, 40) / 150), pane, event);
  });
  pane.addEventListener("touchstart", (event) => {
    last = pinchOf(event);
  });
  pane.addEventListener("touchmove", (event) => {
    const now = pinchOf(event);
    if (now && event.cancelable) event.preventDefault();
    if (now && last) zoomBy(now.spread / last.spread, pane, last, now);
    last = now;
  });
}
new ResizeObserver(lay).observe(panes[0]);
byId("zoom-in").onclick = () => zoomBy(1.5);
byId("zoom-out").onclick = () => zoomBy(1 / 1.5);
byId("zoom").onclick = () => zoomBy(0);
