// What is looked for in the current file.

import { byId, capitalised, control, counted, element, listed, setText } from "../dom.js";
import { setKind, setLabel, setWord, useForAll } from "../model/edits.js";
import { change, docs, say, session } from "../model/store.js";
import { fillChoice } from "./fills.js";

/** @typedef {{name: string, text: string, isOn: boolean, isMixed?: boolean}} Switch */

/** @param {string} id @param {(name: string, isOn: boolean) => void} onChange */
const switches = (id, onChange) =>
  listed(
    byId(id),
    (/** @type {Switch} */ { name }) => name,
    ({ name }) => {
      const box = element("input", { type: "checkbox" });
      const caption = element("span");
      box.onchange = () => onChange(name, box.checked);
      const update = (/** @type {Switch} */ { text, isOn, isMixed = false }) => {
        Object.assign(box, { checked: isOn, indeterminate: isMixed });
        setText(caption, text);
      };
      return [element("label", {}, box, caption), update];
    },
  );

const [drawKinds, drawLabels] = [switches("kinds", setKind), switches("labels", setLabel)];
const drawWords = listed(
  byId("words"),
  (/** @type {{word: string, count?: number}} */ { word }) => word,
  ({ word }) => {
    const [title, onclick] = ["Stop looking for it", () => setWord(word, false)];
    const chip = element("button", { title, onclick });
    const update = (/** @type {{count?: number}} */ { count }) => {
      setText(chip, `${word} (${count === 0 ? "not found" : (count ?? "…")}) ×`);
      chip.classList.toggle("fault", count === 0);
    };
    return [chip, update];
  },
);
const drawFill = fillChoice("fill", (fill) => change(() => ({ fill })));

/** @param {string} label */
export const titleOf = (label) =>
  capitalised({ match: "your word", region: "drawn" }[label] ?? label);

/** @param {Review} review */
export function render({ doc, source, items, info }) {
  const { available, more, left, canRead, fill } = /** @type {Settings} */ (session.settings);
  setText(byId("search-title"), `Look for, in ${source.name}`);
  drawKinds(
    Object.entries(available).map(([name, title]) => ({
      name,
      text: capitalised(title),
      isOn: doc.kinds.includes(name),
    })),
  );
  const always = more.length ? `The server always looks for: ${more.join(", ")}. ` : "";
  setText(byId("more"), always + (left.length ? `Left on purpose: ${left.join(", ")}.` : ""));
  byId("word-form").hidden = !canRead;
  const found = (/** @type {string} */ word) => source.answers.get(`scan word ${word}`)?.value;
  drawWords(doc.words.map((word) => ({ word, count: found(word)?.length })));
  setText(byId("fill").children[0], fill ? `The server's: ${fill}` : "Each kind's own");
  drawFill(doc.fill);
  byId("sound").hidden = info?.form !== "clip";
  control("mute").checked = doc.mute;
  byId("for-all").hidden = docs().length === 1;
  setText(byId("for-all"), `Use these for all ${docs().length} files`);
  drawLabels(
    [...Map.groupBy(items, (item) => item.label)].map(([name, own]) => {
      const covered = own.filter((item) => !item.isVisible).length;
      const [isOn, isMixed] = [covered === own.length, covered > 0 && covered < own.length];
      const text = `${titleOf(name)} (${isMixed ? `${covered} of ` : ""}${own.length})`;
      return { name, text, isOn, isMixed };
    }),
  );
}

// A word that was typed counts, also if the person goes on without pressing Find.
byId("word-form").onsubmit = byId("word").onchange = (event) => {
  event.preventDefault();
  const word = control("word").value.trim();
  control("word").value = "";
  if (word) setWord(word, true);
};
byId("mute").onchange = () => change(() => ({ mute: control("mute").checked }));
byId("for-all").onclick = () => {
  useForAll();
  say(`${counted(docs().length, "file")} now have these kinds, words and fill.`);
};
