// The page holds the files and their regions. The server does all finding and filling.

import { byId, control, setText } from "./dom.js";
import { deliver } from "./model/delivery.js";
import { close, open } from "./model/edits.js";
import { attempt, receive, take } from "./model/files.js";
import { reviewOf } from "./model/review.js";
import * as store from "./model/store.js";
import { advance, retry } from "./model/work.js";
import { access, post } from "./server.js";
import * as files from "./views/files.js";
import * as frames from "./views/frames.js";
import "./views/gestures.js";
import * as leaving from "./views/leaving.js";
import * as regions from "./views/regions.js";
import * as search from "./views/search.js";
import * as stage from "./views/stage.js";

const { session } = store;

function render() {
  const reviews = store.docs().map(reviewOf);
  const review = reviews.find(({ source }) => source.id === session.current);
  byId("empty").hidden = Boolean(review) || !session.settings;
  byId("work").hidden = !review?.info;
  byId("close").hidden = !review;
  control("choose").disabled = !session.settings;
  control("undo").disabled = !store.canUndo();
  control("redo").disabled = !store.canRedo();
  if (review?.info) {
    for (const view of [stage, frames, search, regions, leaving]) view.render(review, review.info);
  }
  files.render(reviews, review);
}

async function connect() {
  if (session.settings) return retry();
  /** @type {Settings} */
  const settings = await (await post("settings")).json();
  setText(byId("limit"), `${settings.mostBytes / 2 ** 20} MiB`);
  store.update({ settings });
  open(
    settings.files.map((local, number) => ({
      name: local.path.replace(/.*\//, ""),
      local: { ...local, number },
    })),
  );
  document.body.dataset.ready = "";
}

/** @param {string} id @param {(text: string) => void} use */
function asks(id, use) {
  byId(`${id}-form`).onsubmit = (event) => {
    event.preventDefault();
    use(control(id).value);
    control(id).value = "";
    attempt(connect);
  };
}

asks("token", (text) => {
  access.token = text.trim();
});
asks("password", (password) => Object.assign(store.currentDoc()?.source ?? {}, { password }));
byId("retry").onclick = () => attempt(connect);
byId("skip").onclick = () => store.update({ skipsCheck: true });
byId("undo").onclick = store.undo;
byId("redo").onclick = store.redo;
byId("close").onclick = close;
byId("choose").onclick = () => byId("chosen").click();
byId("chosen").onchange = () => {
  take([...(control("chosen").files ?? [])]);
  control("chosen").value = "";
};
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  const { dataTransfer } = event;
  if (dataTransfer && session.settings) attempt(() => receive(dataTransfer));
});
document.addEventListener("paste", ({ clipboardData }) => {
  if (clipboardData?.files.length && session.settings) attempt(() => receive(clipboardData));
});
document.addEventListener("keydown", (event) => {
  const isTyping = /** @type {Element} */ (event.target).matches("[type=text], [type=password]");
  const key = event.key.toLowerCase();
  if (isTyping || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
  event.preventDefault();
  (key === "y" || event.shiftKey ? store.redo : store.undo)();
});
addEventListener("beforeunload", (event) => {
  const isUnsaved = (/** @type {Review} */ { source, plan }) => source.delivered !== plan;
  if (store.docs().map(reviewOf).some(isUnsaved)) event.preventDefault();
});

for (const listener of [deliver, advance, render]) store.subscribe(listener);
attempt(connect);
