// What a person can do to the current file. Each is one step of the history.

import { boxOf, clamped, fitted } from "./geometry.js";
import { outlineAt, reviewOf, sizeAt, unitOf } from "./review.js";
import { change, commit, currentDoc, docs, session, update } from "./store.js";

const LEAST_SIDE = 3;
let count = 0;

/** @param {Doc} doc @param {string} key @param {Edit} edit */
const edited = (doc, key, edit) => ({
  edits: { ...doc.edits, [key]: { ...doc.edits[key], ...edit } },
});

/** @param {string[]} list @param {string} name @param {boolean} isIn */
const toggled = (list, name, isIn) =>
  isIn ? [...new Set([...list, name])] : list.filter((other) => other !== name);

/** @param {Item} item @returns {Thing} */
const thingOf = ({ label, note, fill, first, last, keyframes }) => ({
  ...{ label, note, fill },
  ...{ first, last, keyframes },
});

/** A new word is covered, even if the earlier ones were switched off. @param {Doc} doc @param {string} word */
function withWord(doc, word) {
  const edits = { ...doc.edits };
  for (const { key, label, isVisible } of reviewOf(doc).items) {
    if (label === "match" && isVisible) edits[key] = { ...edits[key], isVisible };
  }
  return {
    ...doc,
    edits,
    words: toggled(doc.words, word, true),
    off: toggled(doc.off, "match", false),
  };
}

/**
 * In a clip or an animation it covers every frame, and elsewhere the page that is shown.
 * @param {Polygon} polygon
 * @param {{label?: string, word?: string, frame?: number}} about
 */
export function add(polygon, { label = "region", word, frame } = {}) {
  const key = `own ${++count}`;
  session.selected = key;
  change((doc) => {
    const info = /** @type {Info} */ (reviewOf(doc).info);
    const page = frame ?? doc.source.frame;
    const [first, last] = unitOf(info) === "frame" ? [0, info.times.length - 1] : [page, page];
    const keyframes = [{ time: info.times[page], polygon }];
    const thing = { label, fill: "", first, last, keyframes };
    const next = word ? withWord(doc, word) : doc;
    return { ...next, ...edited(next, key, { thing, word, isOwn: true, isVisible: false }) };
  });
}

/** @param {Item} item @param {boolean} isVisible */
export const setVisible = (item, isVisible) =>
  isVisible === item.isVisible || change((doc) => edited(doc, item.key, { isVisible }));

/** @param {Item} item @param {string} fill */
export const setFill = (item, fill) => change((doc) => edited(doc, item.key, { fill }));

/** @param {Item} item */
export const erase = (item) => change(({ edits: { [item.key]: _, ...edits } }) => ({ edits }));

/** @param {Item} item @param {number} first @param {number} last */
export const setFrames = (item, first, last) =>
  change((doc) => edited(doc, item.key, { thing: { ...thingOf(item), first, last } }));

/**
 * Its edges moved by these amounts. It keeps an area, and stays in the picture.
 * @param {Polygon} polygon @param {Box} by @param {Point} size
 */
export function stretched(polygon, by, size) {
  const old = boxOf(polygon);
  const box = /** @type {Box} */ ([...old]);
  for (const axis of [0, 1]) {
    const [low, high, end] = [old[axis], old[axis + 2], size[axis] - 1];
    const [first, second] = [by[axis], by[axis + 2]].map(Math.round);
    if (first === second) {
      const middle = (low + high) / 2;
      const step = first && Math.trunc(clamped(first, -middle, end - middle));
      [box[axis], box[axis + 2]] = [low + step, high + step];
    } else {
      if (first)
        box[axis] = clamped(low + first, Math.min(low, 0), Math.min(high, end) - LEAST_SIDE);
      if (second) {
        const least = Math.max(box[axis], 0) + LEAST_SIDE;
        box[axis + 2] = clamped(high + second, least, Math.max(high, end));
      }
    }
  }
  return fitted(polygon, box);
}

/**
 * @param {Item} item @param {Box} by
 * @param {{isKeyframe: boolean, amends?: boolean}} how A keyframe changes only the time around it.
 */
export function reshape(item, by, { isKeyframe, amends }) {
  change((doc) => {
    const info = /** @type {Info} */ (reviewOf(doc).info);
    const { frame } = doc.source;
    const moved = (/** @type {Pose} */ { time, polygon }) => ({
      time,
      polygon: stretched(polygon, by, sizeAt(info, frame)),
    });
    const here = { time: info.times[frame], polygon: outlineAt(item, info, frame) };
    const others = item.keyframes.filter(({ time }) => Math.abs(time - here.time) > 0.0005);
    const keyframes = isKeyframe
      ? [...others, moved(here)].sort((a, b) => a.time - b.time)
      : item.keyframes.map(moved);
    return edited(doc, item.key, { thing: { ...thingOf(item), keyframes }, word: undefined });
  }, amends);
}

/** It overrules what was said of single regions. @param {string} label @param {boolean} isCovered */
export function setLabel(label, isCovered) {
  change((doc) => {
    const edits = { ...doc.edits };
    for (const { key } of reviewOf(doc).items.filter((item) => item.label === label)) {
      if (edits[key]) edits[key] = { ...edits[key], isVisible: undefined };
    }
    return { edits, off: toggled(doc.off, label, !isCovered) };
  });
}

/** @param {string} kind @param {boolean} isSought */
export const setKind = (kind, isSought) =>
  change((doc) => ({ kinds: toggled(doc.kinds, kind, isSought) }));

/** @param {string} word @param {boolean} isSought */
export const setWord = (word, isSought) =>
  change((doc) => (isSought ? withWord(doc, word) : { words: toggled(doc.words, word, false) }));

/** What is left visible is never passed on, since the person has not seen it there. */
export function useForAll() {
  const { kinds, words, fill } = /** @type {Doc} */ (currentDoc());
  commit(docs().map((doc) => ({ ...doc, kinds, words, fill })));
}

/** Exactly these, as with `hide --regions`. @param {Source} source @param {Thing[]} things */
export function replaceAll(source, things) {
  const own = things.map((thing) => [`own ${++count}`, { thing, isOwn: true }]);
  const fresh = { kinds: [], words: [], off: [], fill: "", edits: Object.fromEntries(own) };
  commit(docs().map((doc) => (doc.source === source ? { ...doc, ...fresh } : doc)));
}

/** They get the server's kinds and the current file's. @param {Pick<Source, "name" | "file" | "local">[]} files */
export function open(files) {
  const { kinds: own = [], words = [], fill = "" } = currentDoc() ?? {};
  const kinds = [...new Set([...(session.settings?.kinds ?? []), ...own])];
  const added = files.map((file) => ({
    source: { ...file, id: ++count, password: "", frame: 0, answers: new Map() },
    ...{ kinds, words, fill, off: [], mute: false, edits: {} },
  }));
  if (!added.length) return;
  Object.assign(session, { current: added[0].source.id, selected: "" });
  commit([...docs(), ...added]);
}

export const close = () => commit(docs().filter((doc) => doc !== currentDoc()));

/** @param {number} frame @param {Partial<typeof session>} [more] */
export function goTo(frame, more = {}) {
  const doc = /** @type {Doc} */ (currentDoc());
  const last = (reviewOf(doc).info?.times.length ?? 1) - 1;
  doc.source.frame = clamped(Math.round(frame) || 0, 0, last);
  update(more);
}

/** And show a frame that it is in. @param {Item} item */
export const select = (item) =>
  goTo(clamped(currentDoc()?.source.frame ?? 0, item.first, item.last), { selected: item.key });
