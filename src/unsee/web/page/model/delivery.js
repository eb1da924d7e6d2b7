// Results going out, once they have been made and checked.

import { counted, download } from "../dom.js";
import { post } from "../server.js";
import { zipped } from "../zip.js";
import { attempt } from "./files.js";
import { doubtOf, isChecking, reviewOf } from "./review.js";
import { docs, say, session, update } from "./store.js";

/** @param {Source} source @param {string} mark */
const nameOf = ({ name }, mark = "") => name.replace(/(\.[^.]*)?$/, (end) => `${mark}.unsee${end}`);

/** An edit calls it off. @param {Doc[]} chosen */
export const request = (chosen) =>
  update({ waiting: chosen.map(({ source }) => source.id), skipsCheck: false });

/** @param {Review[]} reviews */
async function downloadAll(reviews) {
  /** @type {Map<string, Blob>} */
  const files = new Map();
  for (const { source, result } of reviews) {
    let name = nameOf(source);
    for (let number = 2; files.has(name); number++) name = nameOf(source, ` (${number})`);
    files.set(name, new Blob([result ?? ""], { type: "application/octet-stream" }));
  }
  const [[name, first]] = files;
  if (files.size > 1) download(await zipped([...files]), "unsee.zip");
  else download(first, name);
}

/** What cannot be saved is downloaded, so that no work is lost. @param {Review[]} reviews */
async function send(reviews) {
  const ready = reviews.filter(({ result }) => result);
  /** @type {[string[], Review[], string[]]} */
  const [saved, rest, faults] = [[], [], []];
  for (const review of ready) {
    const { local } = review.source;
    try {
      if (local) await post(`files/${local.number}/save`, review.result);
      if (local) saved.push(local.target);
      else rest.push(review);
    } catch (error) {
      faults.push(
        `NOT saved as ${local?.target}: ${/** @type {Error} */ (error).message.split(/[;.] /)[0]}.`,
      );
      rest.push(review);
    }
  }
  if (rest.length) await downloadAll(rest);
  for (const review of reviews) {
    const { source, result, plan } = review;
    if (result) source.delivered = plan;
    const doubt = result
      ? isChecking(review)
        ? "not checked"
        : doubtOf(review)
      : "FAILED, and left out";
    if (doubt) faults.push(`${source.name}: ${doubt}.`);
  }
  const done = [
    saved.length ? `Saved ${saved.length > 1 ? counted(saved.length, "file") : saved[0]}.` : "",
    rest.length ? `Downloaded ${counted(rest.length, "file")}.` : "",
  ];
  say([...done, ...faults].filter(Boolean).join(" "), faults.length > 0);
}

export function deliver() {
  const reviews = docs()
    .filter(({ source }) => session.waiting.includes(source.id))
    .map(reviewOf);
  for (const { source, plan, isSearched } of reviews) if (isSearched) source.requested = plan;
  const isSettled = (/** @type {Review} */ review) =>
    review.error || (review.result && (session.skipsCheck || !isChecking(review)));
  if (!reviews.length || !reviews.every(isSettled)) return;
  session.waiting = [];
  attempt(() => send(reviews));
}
