// Making and updating elements. Text is only ever set as text.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** For a button or a field. @param {string} id */
export const control = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A screen reader would repeat text that is set again. @param {Element} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {HTMLImageElement | HTMLVideoElement} node @param {string | undefined} url */
export function setSource(node, url) {
  if (!url) node.removeAttribute("src");
  else if (node.getAttribute("src") !== url) node.src = url;
  node.hidden = !url;
}

/**
 * Gives a parent one child for each value. A child lasts as long as its key, and so keeps the focus.
 * @template Value
 * @param {Element} parent
 * @param {(value: Value) => string} keyOf
 * @param {(value: Value) => [Element, ((value: Value) => void)?]} make The child, and its update.
 * @returns {(values: Value[]) => void}
 */
export function listed(parent, keyOf, make) {
  /** @type {Map<string, ReturnType<typeof make>>} */
  let rows = new Map();
  return (values) => {
    const before = rows;
    rows = new Map(values.map((value) => [keyOf(value), before.get(keyOf(value)) ?? make(value)]));
    for (const [key, [node]] of before) if (!rows.has(key)) node.remove();
    let next = parent.firstElementChild;
    for (const [node] of rows.values()) {
      if (node === next) next = next.nextElementSibling;
      else parent.insertBefore(node, next);
    }
    for (const value of values) rows.get(keyOf(value))?.[1]?.(value);
  };
}

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number} seconds */
export function clock(seconds) {
  const hundredths = Math.round(Math.max(seconds, 0) * 100);
  const rest = ((hundredths % 6000) / 100).toFixed(2).padStart(5, "0");
  return `${Math.floor(hundredths / 6000)}:${rest}`;
}

/** @param {Blob} blob @param {string} name */
export function download(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
