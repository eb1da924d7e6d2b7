// From a file's edits and the server's answers to its regions, and to the plan of its output.
// The outlines, the list, the saved regions and the download are all made from this.

import { holds, isInside, middleOf, polygonAt } from "./geometry.js";
import { session } from "./store.js";

const MOST_QUICK_PAGES = 4;

/** @param {Info} info @param {number} frame */
export const sizeAt = (info, frame) => info.sizes[frame] ?? info.sizes[0];

/** A smaller page may lie outside it. @param {Thing} thing @param {Info} info @param {number} frame */
export const isIn = ({ first, last, keyframes }, info, frame) =>
  first <= frame &&
  frame <= last &&
  (info.form === "clip" || isInside(keyframes[0].polygon, sizeAt(info, frame)));

/** @param {Thing} thing @param {Info} info @param {number} frame */
export const outlineAt = (thing, info, frame) => polygonAt(thing.keyframes, info.times[frame]);

/** @param {Info} info */
export const unitOf = (info) => (["clip", "animation"].includes(info.form) ? "frame" : "page");

/** Each kind and word is searched for alone, so what it finds stays as others come and go. */
export function searchesOf(/** @type {Doc} */ doc) {
  /** @type {{key: string, kinds: string[], match: string[]}[]} */
  const own = session.settings?.more.length ? [{ key: "scan", kinds: [], match: [] }] : [];
  return [
    ...own,
    ...doc.kinds.map((kind) => ({ key: `scan kind ${kind}`, kinds: [kind], match: [] })),
    ...doc.words.map((word) => ({ key: `scan word ${word}`, kinds: [], match: [word] })),
  ];
}

/** @param {Doc} doc @param {string} key @returns {Thing[]} */
const foundBy = (doc, key) => doc.source.answers.get(key)?.value ?? [];

/** @param {Doc} doc @param {Edit} edit */
function isFoundAgain(doc, { thing, word }) {
  if (!thing || !word || !doc.words.includes(word)) return false;
  const middle = middleOf(thing.keyframes[0].polygon);
  return foundBy(doc, `scan word ${word}`).some(
    (one) =>
      one.first <= thing.first &&
      thing.last <= one.last &&
      one.keyframes.every(({ polygon }) => holds(polygon, middle)),
  );
}

/** @param {Doc} doc @returns {Item[]} */
function itemsOf(doc) {
  /** @type {Map<string, Thing>} */
  const things = new Map();
  for (const thing of searchesOf(doc).flatMap(({ key }) => foundBy(doc, key))) {
    things.set(`${thing.label} ${thing.first} ${thing.last} ${thing.keyframes[0].polygon}`, thing);
  }
  for (const [key, edit] of Object.entries(doc.edits)) {
    if (edit.thing && !isFoundAgain(doc, edit)) things.set(key, edit.thing);
  }
  return [...things].map(([key, thing], index) => {
    const { isOwn = false, fill = thing.fill, isVisible } = doc.edits[key] ?? {};
    const shown = isVisible ?? doc.off.includes(thing.label);
    return { ...thing, key, number: index + 1, isOwn, fill, isVisible: shown };
  });
}

/**
 * As saved regions of version 2 have them.
 * @param {Item} item @param {Doc} doc @param {Info} info @returns {object[]}
 */
function rowsOf(item, doc, info) {
  const { label: kind, note, first, last, keyframes } = item;
  const common = { kind, fill: item.fill || doc.fill || session.settings?.fill || null, note };
  if (info.form === "clip") {
    const [from, to] = [info.times[first], info.times[last]];
    return [{ track: item.number, ...common, from, to, keyframes }];
  }
  const { polygon } = keyframes[0];
  return Array.from({ length: last - first + 1 }, (_, step) => first + step)
    .filter((frame) => isIn(item, info, frame))
    .map((frame) => ({ ...common, frame, polygon }));
}

/** @param {Doc} doc @param {Info} info @param {Item[]} items */
function savedOf(doc, info, items) {
  const rows = items.filter((item) => !item.isVisible).flatMap((item) => rowsOf(item, doc, info));
  const file = JSON.stringify(doc.source.local?.path ?? doc.source.name);
  const [width, height] = info.size;
  return `{"format": "unsee-regions", "version": 2, "pictures": [
  {"file": ${file}, "width": ${width}, "height": ${height}, "regions": [${rows.map((row) => `\n    ${JSON.stringify(row)}`)}
  ]}
]}\n`;
}

/** @param {Review} review */
export const checkKey = ({ doc, plan }) =>
  `check ${JSON.stringify([doc.kinds, doc.words])} ${plan}`;

/** @param {Review} review */
export const isChecking = (review) =>
  !review.check && !review.source.answers.get(checkKey(review))?.error;

/** What speaks against sharing its result, if anything. @param {Review} review */
export function doubtOf(review) {
  const { check } = review;
  if (!review.result || isChecking(review)) return "";
  if (check?.findings.length) return `${check.findings.length} still found`;
  return !check || check.failure || Object.keys(check.missing).length ? "not fully checked" : "";
}

/** @type {WeakMap<Doc, [string, Pick<Review, "items" | "saved" | "plan">]>} */
const known = new WeakMap();

/** @param {Doc} doc @returns {Review} */
export function reviewOf(doc) {
  const { source } = doc;
  /** @type {Info | undefined} */
  const info = source.answers.get("open")?.value;
  const searches = searchesOf(doc).map(({ key }) => source.answers.get(key));
  const answered = String([info, ...searches.map((answer) => answer?.value)].map(Boolean));
  let [when, made] = known.get(doc) ?? [];
  if (!made || when !== answered) {
    const items = info ? itemsOf(doc) : [];
    const saved = info ? savedOf(doc, info, items) : "";
    made = { items, saved, plan: `${doc.mute} ${saved}` };
    known.set(doc, [answered, made]);
  }
  const isSearched = Boolean(info) && searches.every((answer) => answer?.value);
  const isSlow =
    info?.form === "clip" || (info?.form === "pdf" && info.sizes.length > MOST_QUICK_PAGES);
  const result = isSearched ? source.answers.get(`hide ${made.plan}`) : undefined;
  const needed = [source.answers.get("read"), source.answers.get("open"), ...searches, result];
  const error = needed.find((answer) => answer?.error)?.error;
  const review = { doc, source, info, ...made, isSearched, isSlow, result: result?.value, error };
  return { ...review, check: review.result && source.answers.get(checkKey(review))?.value };
}
