// The thumbnails of a run of images.

import { fetchRun, getRunUrl, throttle } from "./api.js";
import { $, bindControls, clamp, createElement, createSpan, formatInteger, getFileName, syncChildren } from "./dom.js";
import { seekFrame, setState, state, subscribe } from "./state.js";

const THUMBNAIL_BATCH = 41;
const MAX_NAME_LENGTH = 14;

let scrolledIndex = null;
let thumbnailCount = THUMBNAIL_BATCH;

function createThumbnail(frame) {
  const { index, stored, source, doubt, error } = frame;
  const src = getRunUrl(`frames/${index}/overlay`, { stored, side: 240 }); // `stored` changes when it is superseded
  return createElement(
    "button",
    { title: `${source}\n${error || doubt}`.trim(), onclick: () => seekFrame(index), index },
    frame.overlay ? createElement("img", { loading: "lazy", alt: "", src }) : createSpan("blank"),
    createSpan("name"),
    (error || doubt) && createSpan(`flag ${error && "failed"}`, error ? "failed" : "doubtful"),
  );
}

/** Shorten each long name to the part at which it differs from the most similar other name. */
function shortenNames(names) {
  const sorted = [...new Set(names)].sort();
  const getCommonLength = (a, b = "") =>
    Math.max(
      [...a, null].findIndex((character, i) => character !== b[i]),
      0,
    );
  return names.map((name) => {
    const rank = sorted.indexOf(name);
    const commonLength = Math.max(getCommonLength(name, sorted[rank - 1]), getCommonLength(name, sorted[rank + 1]));
    const start = Math.min(commonLength - 7, name.length - MAX_NAME_LENGTH + 1);
    return name.length > MAX_NAME_LENGTH && start > 0 ? `…${name.slice(start)}` : name;
  });
}

function highlightThumbnail() {
  const strip = $("strip");
  for (const button of strip.children) {
    button.ariaCurrent = button.index === state.index;
    if (button.index !== state.index || scrolledIndex === state.index) continue;
    scrolledIndex = state.index;
    const { offsetLeft: left, offsetWidth: width } = button;
    strip.scrollLeft = clamp(strip.scrollLeft, left + 2 * width - strip.clientWidth, left - width);
  }
}

const updateStrip = throttle(async () => {
  const { run, index, name, flagged } = state;
  if (!run?.images) return;
  $("flagged-text").textContent = `Only doubtful or failed (${formatInteger(run.doubtful + run.failed)})`;
  const frames = await fetchRun("frames", { around: index, flagged, count: thumbnailCount });
  if (!frames) return;
  const { frame } = state;
  const current = frames.find(({ stored }) => stored === frame?.stored);
  if (current && current.source !== frame.source) setState({ frame: { ...frame, source: current.source } }); // renamed
  const sources = Map.groupBy(frames, ({ source }) => source);
  const isShared = (source) => sources.get(source).length > 1; // as in a movie
  const names = shortenNames(
    frames.map(({ source, index }) => (source && !isShared(source) ? getFileName(source) : `frame ${index}`)),
  );
  const anchor = [...$("strip").children].find((child) => child.offsetLeft >= $("strip").scrollLeft);
  const anchorOffset = anchor?.offsetLeft - $("strip").scrollLeft;
  syncChildren($("strip"), frames, ({ stored, source }) => JSON.stringify([name, stored, source]), createThumbnail);
  names.forEach((text, i) => ($("strip").children[i].children[1].textContent = text));
  if (anchor?.isConnected) $("strip").scrollLeft = anchor.offsetLeft - anchorOffset; // thumbnails may precede it now
  highlightThumbnail();
}, 200);

$("strip").onscroll = ({ target: { scrollLeft, scrollWidth, clientWidth, children } }) => {
  const isAtStart = scrollLeft < clientWidth / 2 && children[0]?.index > 0;
  const isAtEnd = scrollWidth - scrollLeft < 1.5 * clientWidth;
  if (children.length < thumbnailCount || !(isAtStart || isAtEnd)) return;
  thumbnailCount += THUMBNAIL_BATCH;
  updateStrip();
};
bindControls("flagged");

subscribe(["name", "flagged"], () => ([scrolledIndex, thumbnailCount] = [null, THUMBNAIL_BATCH]));
subscribe(["run", "index", "flagged"], updateStrip);
subscribe(["index"], highlightThumbnail);
