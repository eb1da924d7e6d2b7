// The question that a click on a word asks.

import { byId, setText } from "../dom.js";
import { add } from "../model/edits.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("word-dialog"));

/** @param {{text: string, polygon: Polygon}} word */
export function offerWord({ text, polygon }) {
  const plain = text.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, "");
  setText(byId("word-title"), `Cover “${plain || text}”`);
  byId("word-everywhere").hidden = !plain;
  /** @param {string} [word] */
  const cover = (word) => {
    dialog.close();
    add(polygon, { label: "match", word });
  };
  byId("word-here").onclick = () => cover();
  byId("word-everywhere").onclick = () => cover(plain);
  setTimeout(() => dialog.showModal(), 50); // or the end of a tap would press a button of it
}

byId("word-cancel").onclick = () => dialog.close();
