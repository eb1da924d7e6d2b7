// The one state, with its history. Every change is followed by one drawing of the whole page.

/** @type {Doc[][]} */
const past = [];
/** @type {Doc[][]} */
const future = [];
/** @type {Doc[]} */
let present = [];
/** @type {(() => void)[]} */
const listeners = [];

/** What undo does not bring back. */
export const session = {
  /** @type {Settings | undefined} */
  settings: undefined,
  current: 0,
  selected: "",
  /** @type {Tool} */
  tool: matchMedia("(pointer: coarse)").matches ? "select" : "box",
  /** The outcome of the last action, until the next. */
  notice: { text: "", isFault: false },
  /** The files that are to be downloaded or saved once they are ready. @type {number[]} */
  waiting: [],
  skipsCheck: false,
};

export const docs = () => present;
export const currentDoc = () => present.find((doc) => doc.source.id === session.current);
export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;

/** @param {() => void} listener */
export const subscribe = (listener) => listeners.push(listener);

export function changed() {
  if (!currentDoc()) session.current = present.at(-1)?.source.id ?? 0;
  for (const listener of listeners) listener();
}

/** @param {Partial<typeof session>} changes */
export function update(changes) {
  Object.assign(session, { notice: { text: "", isFault: false } }, changes);
  changed();
}

/** @param {string} text */
export const say = (text, isFault = false) => update({ notice: { text, isFault } });

/** @param {Doc[]} next @param {boolean} amends It is part of the last step, as a held key is. */
export function commit(next, amends = false) {
  const text = (/** @type {Doc} */ doc) => JSON.stringify({ ...doc, source: doc.source.id });
  const isSame = (/** @type {Doc} */ doc, /** @type {number} */ n) =>
    doc === present[n] || text(doc) === text(present[n]);
  if (next.length !== present.length || !next.every(isSame)) {
    if (!amends) past.push(present);
    future.length = 0;
    present = next;
  }
  const calledOff = session.waiting.length
    ? "Nothing was downloaded, since you made a change."
    : "";
  update({ waiting: [], notice: { text: calledOff, isFault: true } });
}

/** To the current file. @param {(doc: Doc) => Partial<Doc>} changes */
export function change(changes, amends = false) {
  const doc = currentDoc();
  commit(
    present.map((one) => (one === doc ? { ...doc, ...changes(doc) } : one)),
    amends,
  );
}

/** It shows a file that the step changes, so that nothing changes unseen. */
function travel(/** @type {Doc[][]} */ from, /** @type {Doc[][]} */ to) {
  const next = from.pop();
  if (!next) return;
  const touched = next.filter((doc) => !present.includes(doc)).map((doc) => doc.source.id);
  to.push(present);
  present = next;
  const stays = !touched.length || touched.includes(session.current);
  update({ waiting: [], current: stays ? session.current : touched[0] });
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);
