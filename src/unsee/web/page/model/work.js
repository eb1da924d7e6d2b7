// Asking the server for whatever the state needs. An answer is filed under a key that names all
// that it depends on, so one that comes late is never taken for another's.

import { ask, pause, post } from "../server.js";
import { checkKey, reviewOf, searchesOf } from "./review.js";
import { changed, currentDoc, docs, session } from "./store.js";

const AT_ONCE = 2;
const THUMBNAIL = 160;
const PAGES_AROUND = 10;
/** These are large, or stand for edits that are past. */
const PASSING = /^(hide|check|after|view) /;

/**
 * @typedef {object} Task
 * @property {string} key
 * @property {(signal: AbortSignal, ticket: string) => Promise<unknown>} run
 * @property {boolean} [isSpare] It may take one place only, so that an edit is answered soon.
 */

/** @type {Map<Answer, Task>} */
const running = new Map();
/** @type {Set<Source>} */
let sources = new Set();

/** A clip has one copy to play, for all its frames. @param {Review} review */
export const shownOf = ({ info, source }) => (info?.form === "clip" ? 0 : source.frame);

/** @param {Review} review */
export const afterKey = (review) => `after ${shownOf(review)} ${review.plan}`;

/** The most urgent first. @param {Review} review @param {boolean} isCurrent @returns {Generator<Task>} */
function* tasksOf(review, isCurrent) {
  const { doc, source, info, plan, result } = review;
  /**
   * @param {string} key @param {string} step @param {Parameters<typeof ask>[2]} options
   * @param {Blob} [file] @param {number} [delay] For a person who is still editing.
   * @returns {Task}
   */
  const task = (key, step, options, file = source.file, delay = 0) => ({
    key,
    run: async (signal, ticket) => {
      await pause(delay);
      const all = { ...options, ticket, password: source.password };
      return ask(step, /** @type {Blob} */ (file), all, signal);
    },
  });
  if (!source.file) {
    const run = async (/** @type {AbortSignal} */ signal) => {
      source.file = await (await post(`files/${source.local?.number}`, null, signal)).blob();
      return true;
    };
    return yield { key: "read", run };
  }
  if (!info) return yield task("open", "open", {});
  const frame = shownOf(review);
  if (isCurrent) yield task(`view ${frame}`, "view", { frame });
  for (const { key, ...options } of searchesOf(doc)) yield task(key, "scan", options);
  if (isCurrent && session.tool === "word") {
    yield task(`words ${source.frame}`, "words", { frame: source.frame });
  }
  if (review.isSearched && (!review.isSlow || source.requested === plan)) {
    yield task(`hide ${plan}`, "hide", { saved: review.saved, mute: doc.mute }, source.file, 120);
  }
  if (result && isCurrent) yield task(afterKey(review), "view", { frame }, result);
  const count = isCurrent && ["pdf", "picture"].includes(info.form) ? info.sizes.length : 1;
  for (let page = 0; page < count; page++) {
    if (page && Math.abs(page - frame) > PAGES_AROUND) continue;
    yield task(`thumbnail ${page}`, "view", { frame: page, longest: THUMBNAIL });
  }
  if (!result) return;
  const check = task(
    checkKey(review),
    "check",
    { kinds: doc.kinds, match: doc.words },
    result,
    500,
  );
  yield { ...check, isSpare: true };
  if (isCurrent) yield { ...task("riders", "riders", {}), isSpare: true };
}

/** @param {Answer} answer @param {string} ticket */
async function watch(answer, ticket) {
  for (await pause(700); answer.controller; await pause(700)) {
    const share = await post(`progress?ticket=${ticket}`).then((reply) => reply.json(), Number);
    if (answer.controller && share) {
      answer.share = share;
      changed();
    }
  }
}

/** @param {Source} source @param {Task} task */
async function start(source, task) {
  const controller = new AbortController();
  /** @type {Answer} */
  const answer = { controller };
  const ticket = crypto.getRandomValues(new Uint32Array(2)).join("-");
  source.answers.set(task.key, answer);
  running.set(answer, task);
  watch(answer, ticket);
  try {
    const value = await task.run(controller.signal, ticket);
    const isShown = value instanceof Blob && !task.key.startsWith("hide");
    if (isShown && !controller.signal.aborted) answer.url = URL.createObjectURL(value);
    answer.value = value;
  } catch (error) {
    answer.error = /** @type {Error} */ (error).message;
  }
  answer.controller = undefined;
  running.delete(answer);
  changed();
}

/** @param {Source} source @param {(key: string, answer: Answer) => unknown} isOver */
function forget(source, isOver) {
  for (const [key, answer] of source.answers) {
    if (!isOver(key, answer)) continue;
    answer.controller?.abort();
    URL.revokeObjectURL(answer.url ?? "");
    source.answers.delete(key);
  }
}

export function advance() {
  const all = docs().toSorted((a, b) => Number(b === currentDoc()) - Number(a === currentDoc()));
  const wanted = all.map((doc) => [...tasksOf(reviewOf(doc), doc === currentDoc())]);
  const keys = new Map(all.map((doc, n) => [doc.source, new Set(wanted[n].map(({ key }) => key))]));
  for (const source of new Set([...sources, ...keys.keys()])) {
    forget(source, (key, answer) => {
      const mayGo = answer.controller || answer.error || PASSING.test(key);
      return mayGo && !keys.get(source)?.has(key);
    });
  }
  sources = new Set(keys.keys());
  for (const [index, { source }] of all.entries()) {
    for (const task of wanted[index].filter(({ key }) => !source.answers.has(key))) {
      const others = [...running.values()];
      const isFree = task.isSpare
        ? !others.some((other) => other.isSpare)
        : others.filter((other) => !other.isSpare).length < AT_ONCE;
      if (isFree) start(source, task);
    }
  }
}

export function retry() {
  for (const source of sources) forget(source, (_, answer) => answer.error);
  changed();
}
