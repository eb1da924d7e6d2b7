// A choice of fill: a list, and a colour that goes with its last entry.

import { capitalised, control } from "../dom.js";
import { session } from "../model/store.js";

/** @param {string} id @param {(fill: string) => void} onChange @returns {(fill: string) => void} */
export function fillChoice(id, onChange) {
  const [list, colour] = [control(id), control(`${id}-colour`)];
  list.onchange = () => onChange(list.value === "colour" ? colour.value : list.value);
  colour.onchange = () => onChange(colour.value);
  return (given) => {
    if (list.childElementCount === 1) {
      const names = [...(session.settings?.fills ?? []), "colour"];
      list.append(...names.map((name) => new Option(capitalised(name), name)));
    }
    const fill = given.trim().toLowerCase();
    const digits = fill.match(/^#?([0-9a-f]{6})$/)?.[1];
    list.value = digits ? "colour" : fill;
    colour.hidden = !digits;
    if (digits && document.activeElement !== colour) colour.value = `#${digits}`;
  };
}
