// The list of regions, and what can be done to the selected one.

import { byId, clock, element, listed, setText } from "../dom.js";
import { erase, select, setFill, setFrames, setVisible } from "../model/edits.js";
import { searchesOf, unitOf } from "../model/review.js";
import { session } from "../model/store.js";
import { fillChoice } from "./fills.js";
import { titleOf } from "./search.js";

/** @type {Item | undefined} */
let selected;

/** @param {Item} item @param {Info} info */
function when({ first, last }, info) {
  const unit = unitOf(info);
  if (info.times.length === 1) return "";
  if (last - first + 1 === info.times.length) return `every ${unit}`;
  if (info.form === "clip") return `${clock(info.times[first])}–${clock(info.times[last])}`;
  return first === last ? `${unit} ${first + 1}` : `${unit}s ${first + 1}–${last + 1}`;
}

// Each button sets a state and none moves a row, so a double click does what one click does.
const drawRows = listed(
  byId("regions"),
  (/** @type {{item: Item, info: Info}} */ { item }) => item.key,
  () => {
    const [number, name, time] = [element("b"), element("span"), element("small")];
    const title = element("button", { className: "title" }, number, name, time);
    const choices = ["Cover", "Leave visible"].map((text) => element("button", {}, text));
    const row = element("li", {}, title, element("span", { className: "choice" }, ...choices));
    const update = (/** @type {{item: Item, info: Info}} */ { item, info }) => {
      setText(number, String(item.number));
      setText(name, ` ${titleOf(item.label)} `);
      setText(time, when(item, info));
      title.ariaCurrent = String(item.key === session.selected);
      title.onclick = ({ detail }) => {
        select(item);
        if (!detail) byId("before-pane").focus(); // it was pressed by a key
      };
      row.classList.toggle("visible", item.isVisible);
      for (const [index, choice] of choices.entries()) {
        choice.ariaPressed = String(item.isVisible === Boolean(index));
        choice.ariaLabel = `${choice.textContent} ${item.number}`;
        choice.onclick = () => setVisible(item, Boolean(index));
      }
    };
    return [row, update];
  },
);
const drawFill = fillChoice("own-fill", (fill) => selected && setFill(selected, fill));

/** @param {Review} review @param {Info} info */
export function render({ doc, items, source: { frame }, isSearched }, info) {
  const earlier = selected?.key;
  drawRows(items.map((item) => ({ item, info })));
  byId("no-regions").hidden = items.length > 0 || !isSearched;
  const state = searchesOf(doc).length ? "Nothing was found" : "Nothing is being looked for";
  setText(byId("no-regions"), `${state}. Draw over whatever should go.`);
  selected = items.find(({ key }) => key === session.selected);
  byId("selected").hidden = !selected;
  if (!selected) return;
  const [item, list] = [selected, byId("regions")];
  if (item.key !== earlier) {
    const { offsetTop, offsetHeight } = /** @type {HTMLElement} */ (list.children[item.number - 1]);
    const least = offsetTop + offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, least), offsetTop);
  }
  setText(byId("selected-title"), `Region ${item.number}`);
  drawFill(item.fill);
  byId("erase").hidden = !item.isOwn;
  byId("erase").onclick = () => erase(item);
  byId("span").hidden = info.times.length === 1;
  byId("moment").hidden = info.form !== "clip";
  /** @type {[string, string, number, number][]} */
  const spans = [
    ["from-here", "Start here", frame, Math.max(item.last, frame)],
    ["to-here", "End here", Math.min(item.first, frame), frame],
    ["only-here", `This ${unitOf(info)} only`, frame, frame],
    ["throughout", `Every ${unitOf(info)}`, 0, info.times.length - 1],
  ];
  for (const [id, text, first, last] of spans) {
    setText(byId(id), text);
    byId(id).onclick = () => setFrames(item, first, last);
  }
}
