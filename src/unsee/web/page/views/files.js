// The strip of files, and the line that says how the current one stands.

import { byId, capitalised, counted, element, listed, setSource, setText } from "../dom.js";
import { request } from "../model/delivery.js";
import { doubtOf, isIn, unitOf } from "../model/review.js";
import { docs, session, update } from "../model/store.js";
import { access } from "../server.js";

/** @param {Review} review */
function stateOf(review) {
  const { source, error, isSearched, isSlow, plan, result, items } = review;
  if (error) return "Failed";
  if (isSearched && isSlow && source.requested !== plan) return "Not exported";
  if (!result) return "Working…";
  const left = doubtOf(review) ? `, ${doubtOf(review)}` : source.wasSeen ? "" : ", not seen";
  if (source.delivered === plan) return (source.local ? "Saved" : "Downloaded") + left;
  return `${items.filter((item) => !item.isVisible).length} covered${left}`;
}

const drawFiles = listed(
  byId("files"),
  (/** @type {Review} */ { source }) => String(source.id),
  ({ source }) => {
    const [image, state] = [element("img", { alt: "" }), element("small")];
    const caption = element("span", {}, element("b", {}, source.name), state);
    const onclick = () => update({ current: source.id, selected: "" });
    const button = element("button", { onclick }, image, caption);
    const show = (/** @type {Review} */ review) => {
      setSource(image, source.answers.get("thumbnail 0")?.url);
      setText(state, stateOf(review));
      state.classList.toggle("fault", Boolean(review.error || doubtOf(review)));
      button.ariaCurrent = String(source.id === session.current);
    };
    return [button, show];
  },
);

/** @param {Review} review */
function summary({ info, items, isSearched, isSlow, result, source, plan }) {
  if (!info) return "Opening…";
  if (!isSearched) return "Searching…";
  if (!result && !(isSlow && source.requested !== plan)) return isSlow ? "Exporting…" : "Working…";
  const covered = items.filter((item) => !item.isVisible);
  const left = items.length - covered.length;
  const visible = left ? ` ${counted(left, "region")} left visible.` : "";
  if (!covered.length)
    return `Nothing is covered. That does not mean that nothing is there.${visible}`;
  const count = info.times.length;
  const touched = info.times.filter((_, frame) =>
    covered.some((item) => isIn(item, info, frame)),
  ).length;
  const where = count > 1 ? ` in ${touched} of ${count} ${unitOf(info)}s` : "";
  return `${counted(covered.length, "region")} ${result ? "" : "to be "}covered${where}.${visible}`;
}

/** The server words its errors for the command line. @param {string} error */
const reworded = (error) =>
  error
    .replace("; give it with --password-file", ". Enter it here")
    .replace(/^pattern 1\b/, "your word")
    .replace(/\.?$/, ".");

/** @param {Review[]} reviews @param {Review | undefined} review The current one. */
export function render(reviews, review) {
  drawFiles(reviews);
  const answers = [...(review?.source.answers.values() ?? [])];
  const error = review?.error ?? answers.find((answer) => answer.error)?.error;
  const fault = error && `${review?.source.name}: ${reworded(error)}`;
  const waiting = session.waiting.length ? "Waiting for the result and its check…" : "";
  const notice = fault && !session.notice.isFault ? "" : session.notice.text;
  const usual = fault || waiting || (review ? summary(review) : "");
  setText(byId("status"), capitalised(notice) || usual);
  byId("status").classList.toggle("fault", notice ? session.notice.isFault : !!fault);
  byId("retry").hidden = access.isRefused || (!error && Boolean(session.settings));
  byId("skip").hidden = !waiting || session.skipsCheck;
  byId("token-form").hidden = !access.isRefused;
  byId("password-form").hidden = !review?.error?.includes("password");
  const share = answers.find((answer) => answer.controller && answer.share)?.share;
  Object.assign(byId("progress"), { hidden: !share, value: share ?? 0 });
  byId("download-all").hidden = reviews.length < 2;
  const isLocal = reviews.every(({ source }) => source.local);
  setText(byId("download-all"), isLocal ? "Save all" : "Download all");
}

byId("download-all").onclick = () => request(docs());
