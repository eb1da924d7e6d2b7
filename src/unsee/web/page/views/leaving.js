// Before a file leaves: what a check says of it, and the ways out.

import { byId, capitalised, control, counted, element, listed, setText } from "../dom.js";
import { request } from "../model/delivery.js";
import { add, goTo } from "../model/edits.js";
import { attempt, copy, loadRegions, saveRegions } from "../model/files.js";
import { checkKey, unitOf } from "../model/review.js";
import { update } from "../model/store.js";
import { afterKey } from "../model/work.js";

const MOST_FINDINGS = 50;

/** @typedef {{finding: Finding, text: string}} Row */
const drawFindings = listed(
  byId("findings"),
  (/** @type {Row} */ row) => JSON.stringify(row),
  ({ finding: { polygon, frame, kind }, text }) => {
    const cover = () => {
      goTo(frame ?? 0);
      if (polygon) add(polygon, { label: kind });
    };
    const button = element("button", { onclick: cover, hidden: !polygon }, "Cover it");
    return [element("li", {}, element("span", {}, text), button)];
  },
);

/** @param {Check} check */
function verdict({ findings, failure, sought, missing }) {
  if (failure) return `The check could not finish: ${failure}.`;
  const found = findings.length
    ? `still finds ${counted(findings.length, "thing")}`
    : "finds nothing";
  const lacking = Object.keys(missing).join(" or ");
  const caveat = lacking && ` It could NOT look for ${lacking} on this server.`;
  return `The check ${found} in this very file. It looked for: ${[...sought, "metadata"].join("; ")}.${caveat}`;
}

/** @param {Check | undefined} original @param {Check | undefined} check */
function dropped(original, check) {
  if (!original || !check || original.failure || check.failure) return "";
  const kept = new Set(check.findings.map(({ kind }) => kind));
  const gone = [...new Set(original.findings.map(({ kind }) => kind)).difference(kept)];
  return gone.length
    ? `Dropped: ${gone.join(", ")}.`
    : "The original had no metadata that the check knows of.";
}

/** @param {Review} review @param {Info} info */
export function render(review, info) {
  const { source, result, check, plan, isSlow, isSearched } = review;
  const failure = source.answers.get(checkKey(review))?.error;
  const pending = failure ? `The check failed: ${failure}` : result ? "Checking the result…" : "";
  setText(byId("verdict"), check ? verdict(check) : pending || "The result will be checked here.");
  byId("verdict").classList.toggle(
    "fault",
    Boolean(failure || check?.failure || check?.findings.length),
  );
  const rows = [...(check?.findings ?? []), ...(check?.warnings ?? [])].map((finding) => {
    const { kind, place, frame } = finding;
    const where = frame !== null && info.times.length > 1 ? `${unitOf(info)} ${frame + 1}` : "";
    const start = check?.warnings.includes(finding) ? `Warning: ${kind}` : capitalised(kind);
    return { finding, text: [start, place, where].filter(Boolean).join(", ") };
  });
  drawFindings(rows.slice(0, MOST_FINDINGS));
  setText(byId("dropped"), dropped(source.answers.get("riders")?.value, check));

  const isExporting = isSlow && source.requested === plan && !result && !review.error;
  const isShown = Boolean(result && source.answers.get(afterKey(review))?.url);
  byId("export").hidden = !isSlow || Boolean(result) || isExporting;
  control("export").disabled = control("save-regions").disabled = !isSearched;
  byId("heard").hidden = info.form !== "clip" || review.doc.mute;
  byId("cancel").hidden = !isExporting;
  control("download").disabled = control("copy").disabled = !isShown;
  byId("copy").hidden = info.form === "clip";
  setText(byId("download"), source.local ? "Save" : "Download");
  /** @param {string} [requested] */
  const ask = (requested) => {
    source.requested = requested;
    update({ waiting: [] });
  };
  byId("export").onclick = () => ask(plan);
  byId("cancel").onclick = () => ask();
  byId("download").onclick = () => request([review.doc]);
  byId("copy").onclick = () => copy(review);
  byId("save-regions").onclick = () => saveRegions(review);
  byId("regions-file").onchange = () => {
    const file = control("regions-file").files?.[0];
    control("regions-file").value = "";
    if (file) attempt(() => loadRegions(source, file));
  };
}

byId("load-regions").onclick = () => byId("regions-file").click();
