// Getting about in a file: its pages down the side, or a slider with a clip's tracks.

import { byId, clock, control, element, listed, setSource, setText } from "../dom.js";
import { goTo, select } from "../model/edits.js";
import { isIn, reviewOf, unitOf } from "../model/review.js";
import { currentDoc, session } from "../model/store.js";

const [before, after] = ["before-clip", "after-clip"].map(
  (id) => /** @type {HTMLVideoElement} */ (byId(id)),
);
const slider = control("frame");
let count = 1;

/** @typedef {{page: number, review: Review}} Page */
const drawPages = listed(
  byId("pages"),
  (/** @type {Page} */ { page }) => String(page),
  ({ page }) => {
    const [image, caption] = [element("img", { alt: "" }), element("span")];
    const button = element("button", { onclick: () => goTo(page) }, image, caption);
    const update = (/** @type {Page} */ { review: { source, items, info } }) => {
      const covered = items.filter(
        (item) => !item.isVisible && info && isIn(item, info, page),
      ).length;
      setSource(image, source.answers.get(`thumbnail ${page}`)?.url);
      setText(caption, `Page ${page + 1}${covered ? `: ${covered} covered` : ""}`);
      button.ariaCurrent = String(page === source.frame);
    };
    return [button, update];
  },
);

const drawTracks = listed(
  byId("tracks"),
  (/** @type {Item} */ item) => item.key,
  () => {
    const [bar, name] = [element("i"), element("span")];
    const button = element("button", {}, bar, name);
    const update = (/** @type {Item} */ item) => {
      bar.style.left = `${(100 * item.first) / count}%`;
      bar.style.width = `${(100 * (item.last - item.first + 1)) / count}%`;
      setText(name, `${item.number} ${item.label}${item.isVisible ? ", left visible" : ""}`);
      button.classList.toggle("visible", item.isVisible);
      button.ariaCurrent = String(item.key === session.selected);
      button.onclick = () => select(item);
    };
    return [button, update];
  },
);

/** To the middle of a frame's time. @param {HTMLVideoElement} video @param {number[]} times @param {number} frame */
function seek(video, times, frame) {
  const [start, end] = [times[frame], times[frame + 1] ?? times[frame] + 0.004];
  const time = (start + end) / 2 - times[0];
  if (!video.hidden && video.paused && Math.abs(video.currentTime - time) > 0.0005) {
    video.currentTime = time;
  }
}

/** @type {VideoFrameRequestCallback} */
function played(_, { mediaTime }) {
  const doc = currentDoc();
  const times = doc && reviewOf(doc).info?.times;
  if (times && !before.paused) {
    goTo(times.findLastIndex((time) => time - times[0] <= mediaTime + 0.002));
  }
  before.requestVideoFrameCallback(played);
}
before.requestVideoFrameCallback(played);

/** @param {Review} review @param {Info} info */
export function render(review, info) {
  const { frame } = review.source;
  const [hasPages, isClip] = [unitOf(info) === "page", info.form === "clip"];
  count = info.times.length;
  byId("pages").hidden = !hasPages || count === 1;
  byId("timeline").hidden = hasPages;
  drawPages(byId("pages").hidden ? [] : info.times.map((_, page) => ({ page, review })));
  drawTracks(hasPages ? [] : review.items);
  Object.assign(slider, { max: count - 1, value: frame });
  const time = isClip ? `${clock(info.times[frame])}, ` : "";
  setText(byId("place"), `${time}frame ${frame + 1} of ${count}`);
  byId("tracks").style.setProperty("--now", `${(100 * (frame + 0.5)) / count}%`);
  byId("play").hidden = !isClip;
  setText(byId("play"), before.paused ? "Play" : "Pause");
  if (!isClip || before.hidden) before.pause();
  if (isClip) for (const video of [before, after]) seek(video, info.times, frame);
}

slider.oninput = () => {
  before.pause();
  goTo(slider.valueAsNumber);
};
byId("play").onclick = () => {
  if (!before.paused) return before.pause();
  if (slider.valueAsNumber === count - 1) goTo(0);
  for (const video of [before, after]) if (!video.hidden) video.play().catch(() => {});
};
before.onpause = () => {
  after.pause();
  if (currentDoc()) goTo(before.ended ? count - 1 : slider.valueAsNumber);
};
