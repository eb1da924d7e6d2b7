// The tools, and the two pictures.

import { byId, control, setSource, setText } from "../dom.js";
import { sizeAt } from "../model/review.js";
import { session, update } from "../model/store.js";
import { afterKey, shownOf } from "../model/work.js";
import * as outlines from "./outlines.js";
import * as viewport from "./viewport.js";

const HINTS = {
  select: "Drag or pinch to look around. Choose a region to move or resize it.",
  box: "Drag to cover a box. Click a region to move or resize it.",
  brush: "Paint over what you want covered. A closed loop covers all that is inside it.",
  word: "Click a word to cover it.",
};
const tools = [...byId("tools").querySelectorAll("button")];
for (const tool of tools) tool.onclick = () => update({ tool: /** @type {Tool} */ (tool.value) });

/** @param {string} side @param {Answer | undefined} answer @param {boolean} isClip @param {string} wait */
function showSide(side, answer, isClip, wait) {
  setSource(/** @type {HTMLImageElement} */ (byId(side)), isClip ? undefined : answer?.url);
  setSource(
    /** @type {HTMLVideoElement} */ (byId(`${side}-clip`)),
    isClip ? answer?.url : undefined,
  );
  setText(byId(`${side}-note`), answer?.url ? "" : answer?.error ? "It cannot be shown." : wait);
}

/** @param {Review} review @param {Info} info */
export function render(review, info) {
  const { source, isSlow, plan, error } = review;
  const before = source.answers.get(`view ${shownOf(review)}`);
  const after = review.result && source.answers.get(afterKey(review));
  source.wasSeen ||= Boolean(after?.url);
  const waits = isSlow && source.requested !== plan;
  showSide("before", before, info.form === "clip", "Opening…");
  const wait = error
    ? "There is no result."
    : waits
      ? "Press Export to see the result."
      : "Working…";
  showSide("after", after, info.form === "clip", wait);
  byId("stage").inert = !before?.url;
  byId("before-pane").dataset.tool = session.tool;
  for (const tool of tools) tool.ariaPressed = String(tool.value === session.tool);
  control("word-tool").hidden = !session.settings?.canRead;
  byId("brush").hidden = session.tool !== "brush";
  const words = session.tool === "word" ? source.answers.get(`words ${source.frame}`) : undefined;
  const reading = words?.value?.length === 0 ? "No word could be read here." : words?.error;
  setText(
    byId("hint"),
    words?.controller ? "Reading the words…" : (reading ?? HINTS[session.tool]),
  );
  viewport.show(sizeAt(info, source.frame), String(source.id));
  outlines.render(review, info);
}
