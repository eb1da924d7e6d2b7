// Files coming in, the clipboard, and saved regions.

import { counted, download } from "../dom.js";
import { ask } from "../server.js";
import { open, replaceAll } from "./edits.js";
import { docs, say, session } from "./store.js";

const MOST_FILES = 500;
const MEANT =
  /\.(a?png|jpe?g|webp|avif|hei[cf]|tiff?|gif|bmp|pdf|mp4|m4v|mov|mkv|webm|avi|m?2?ts)$/i;

/** Runs an action, and tells the person if it fails. @param {() => Promise<unknown>} action */
export const attempt = (action) => action().catch((error) => say(error.message, true));

/** @param {File[]} files @param {number} others Files in folders that are no pictures. */
export function take(files, others = 0) {
  const most = session.settings?.mostBytes ?? 0;
  if (docs().length + files.length > MOST_FILES) {
    return say(`The page takes up to ${MOST_FILES} files. For more, use unsee hide.`, true);
  }
  open(files.filter(({ size }) => size <= most).map((file) => ({ file, name: file.name })));
  const large = files.filter(({ size }) => size > most).map(({ name }) => name);
  if (large.length) {
    say(`Over the limit of ${most / 2 ** 20} MiB: ${large.join(", ")}. Use unsee hide.`, true);
  } else if (others) say(`Left out: ${counted(others, "file")} of other kinds.`);
}

/** @param {FileSystemEntry} entry @returns {Promise<File[]>} */
async function filesIn(entry) {
  if (entry.isFile) {
    const own = /** @type {FileSystemFileEntry} */ (entry);
    return [await new Promise((resolve, reject) => own.file(resolve, reject))];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {FileSystemEntry[]} */
  const inside = [];
  for (let before = -1; inside.length > before; ) {
    before = inside.length;
    inside.push(...(await new Promise((resolve, reject) => reader.readEntries(resolve, reject))));
  }
  const shown = inside.filter(({ name }) => !name.startsWith("."));
  shown.sort((a, b) => a.name.localeCompare(b.name));
  return (await Promise.all(shown.map(filesIn))).flat();
}

/** Dropped or pasted. @param {DataTransfer} transfer */
export async function receive(transfer) {
  const items = [...transfer.items].filter(({ kind }) => kind === "file");
  const entries = items.map((item) => item.webkitGetAsEntry());
  const folders = entries.flatMap((entry) => (entry?.isDirectory ? [entry] : []));
  const named = items.flatMap((item, n) => (!entries[n]?.isDirectory && item.getAsFile()) || []);
  const inside = (await Promise.all(folders.map(filesIn))).flat();
  const meant = inside.filter(({ name }) => MEANT.test(name));
  if (folders.length && !meant.length && !named.length) {
    say("That folder holds no picture, PDF or clip.", true);
  } else take([...named, ...meant], inside.length - meant.length);
}

/** @param {Review} review */
export async function copy({ source, result }) {
  const options = { frame: source.frame, exact: true };
  const png = /** @type {Promise<Blob>} */ (ask("view", /** @type {Blob} */ (result), options));
  try {
    await navigator.clipboard.write([new ClipboardItem({ "image/png": png })]);
    say("The result is on the clipboard.");
  } catch {
    say(
      "The browser refused, so the clipboard was NOT changed. Download the result instead.",
      true,
    );
  }
}

/** @param {Review} review */
export function saveRegions({ source, saved }) {
  download(new Blob([saved], { type: "application/json" }), `${source.name}.regions.json`);
}

/** @param {Source} source @param {File} file */
export async function loadRegions(source, file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const saved = new TextDecoder(bytes[0] === 0xff ? "utf-16" : "utf-8").decode(bytes);
  const options = { saved, name: source.name, password: source.password };
  const things = /** @type {Thing[]} */ (
    await ask("load", /** @type {Blob} */ (source.file), options)
  );
  replaceAll(source, things);
  say(`Loaded ${counted(things.length, "region")}, in place of the search.`);
}
