// The page holds the files and their regions. The server does all finding and filling.

import { Editor } from "./editor.js";

const $ = (id) => document.getElementById(id);
const settings = await (await fetch("/page/settings")).json();
const editor = new Editor($("outlines"), $("regions"), $("add"), () => refresh(200));
let current, result;
let work = new AbortController();

function say(text, hasFailed = false) {
  $("status").textContent = text;
  $("status").classList.toggle("failed", hasFailed);
}

async function post(route, query, body, signal) {
  const token = $("token").value.trim();
  const headers = { "Content-Type": "application/octet-stream" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const url = `${route}?${new URLSearchParams(query)}`;
  const reply = await fetch(url, { method: "POST", headers, body, signal }).catch(() => {
    throw new Error("the server does not answer");
  });
  if (reply.status === 401) {
    $("locked").hidden = false;
    $("token").focus();
    throw new Error("enter this server's token");
  }
  if (!reply.ok) throw new Error((await reply.json()).detail);
  return reply;
}

function setPicture(image, blob) {
  URL.revokeObjectURL(image.src);
  if (!blob) return image.removeAttribute("src");
  image.src = URL.createObjectURL(blob);
  return image.decode();
}

async function showOriginal(picture, signal) {
  if ($("before").src && $("before").dataset.frame === String(picture.frame)) return;
  const reply = await post("/page/view", { frame: picture.frame }, picture.file, signal);
  await setPicture($("before"), await reply.blob());
  signal.throwIfAborted();
  picture.frames = Number(reply.headers.get("X-Unsee-Frames"));
  $("before").dataset.frame = picture.frame;
  $("paging").hidden = $("repeat").hidden = picture.frames === 1;
  Object.assign($("frame"), { max: picture.frames, value: picture.frame + 1 });
  $("work").hidden = false;
  outline(picture);
}

function outline(picture) {
  editor.show(picture.regions, picture.frame, [$("before").naturalWidth, $("before").naturalHeight]);
}

/** Only when the kinds have changed. What the person drew or moved by hand stays. */
async function find(picture, signal) {
  const kinds = [...$("kinds").querySelectorAll(":checked")].map((box) => box.value).join();
  if (kinds === picture.kinds) return;
  let found = [];
  if (kinds || settings.more.length) {
    const reply = await post(kinds ? "/v1/scan" : "/page/scan", { kinds }, picture.file, signal);
    found = (await reply.json()).regions;
  }
  signal.throwIfAborted();
  const own = picture.regions.filter((region) => !picture.found.includes(JSON.stringify(region)));
  picture.found = found.map((region) => JSON.stringify(region));
  Object.assign(picture, { kinds, regions: [...found, ...own] });
  outline(picture);
}

async function cover(picture, signal) {
  const fill = $("fill").value === "colour" ? $("colour").value : $("fill").value;
  const query = { regions: JSON.stringify(picture.regions), name: picture.name.slice(-200) };
  const reply = await post("/v1/hide", fill ? { ...query, fill } : query, picture.file, signal);
  const name = decodeURIComponent(reply.headers.get("Content-Disposition").split("UTF-8''")[1]);
  const file = await reply.blob();
  // What is shown is made from the very file that is downloaded.
  const view = await (await post("/page/view", { frame: picture.frame }, file, signal)).blob();
  await setPicture($("after"), view);
  signal.throwIfAborted();
  return { name, file, view };
}

function setResult(made) {
  result = made;
  $("download").disabled = $("copy").disabled = !made;
  $("after").classList.toggle("stale", !made);
}

async function refresh(pause = 0) {
  work.abort();
  const [picture, { signal }] = [current, (work = new AbortController())];
  $("colour").hidden = $("fill").value !== "colour";
  if (!picture) return;
  setResult(undefined);
  say("Working…");
  try {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (picture.file.size > settings.mostBytes) {
      throw new Error(`it is over the limit of ${settings.mostBytes / 2 ** 20} MiB`);
    }
    await showOriginal(picture, signal);
    await find(picture, signal);
    setResult(await cover(picture, signal));
    const count = picture.regions.length;
    const touched = new Set(picture.regions.map((region) => region.frame)).size;
    const frames = picture.frames > 1 ? ` in ${touched} of ${picture.frames} frames` : "";
    if (count) say(`${count} region${count > 1 ? "s" : ""} covered${frames}, and the metadata removed.`);
    else say("Nothing is covered. That does not mean that nothing is there. The metadata is removed.");
  } catch (error) {
    if (signal.aborted) return;
    setPicture($("after"));
    say(`${picture.name}: ${error.message}`, true);
  }
}

function select(picture) {
  current = picture;
  for (const tab of $("pictures").children) tab.setAttribute("aria-current", tab === picture.tab);
  $("empty").hidden = $("work").hidden = true;
  for (const id of ["before", "after"]) setPicture($(id));
  refresh();
}

function take(files) {
  const pictures = [...files].map((file) => {
    const tab = $("pictures").appendChild(document.createElement("button"));
    const picture = { file, tab, name: file.name || "picture", regions: [], found: [], frame: 0 };
    tab.textContent = picture.name;
    tab.onclick = () => select(picture);
    return picture;
  });
  if (pictures.length) select(pictures[0]);
}

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
for (const [name, title] of Object.entries(settings.available)) {
  const box = Object.assign(document.createElement("input"), { type: "checkbox", value: name });
  const label = document.createElement("label");
  box.checked = settings.kinds.includes(name);
  label.append(box, ` ${capitalised(title)}`);
  $("more").before(label);
}
for (const name of settings.fills) $("fill").lastElementChild.before(new Option(capitalised(name), name));
for (const id of ["kinds", "fill", "colour", "token"]) $(id).onchange = () => refresh();
$("frame").onchange = () => {
  current.frame = Math.min(Math.max(Math.round($("frame").value), 1), current.frames) - 1;
  refresh();
};
$("more").textContent = settings.more.map((name) => `+ ${name}`).join(" ");
if (settings.left.length) $("more").append(` Left on purpose: ${settings.left.join(", ")}.`);
$("repeat").onclick = () => {
  const drawn = current.regions.filter(({ kind, frame }) => kind === "region" && frame === current.frame);
  const known = new Set(current.regions.map((region) => JSON.stringify(region)));
  for (let frame = 0; frame < current.frames; frame++) {
    const copies = drawn.map((region) => ({ ...structuredClone(region), frame }));
    current.regions.push(...copies.filter((copy) => !known.has(JSON.stringify(copy))));
  }
  refresh();
};
$("choose").onclick = () => $("files").click();
$("files").onchange = () => {
  take($("files").files);
  $("files").value = "";
};
document.addEventListener("paste", (event) => take(event.clipboardData.files));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  take(event.dataTransfer.files);
});
$("download").onclick = () => {
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(result.file), download: result.name }).click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
};
$("copy").onclick = async () => {
  try {
    await navigator.clipboard.write([new ClipboardItem({ "image/png": result.view })]);
    say("The result is on the clipboard.");
  } catch {
    say("The browser refused, so the clipboard was NOT changed. Download the result instead.", true);
  }
};
document.body.dataset.ready = "";
