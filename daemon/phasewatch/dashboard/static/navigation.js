// Selecting the current frame: following, seeking and playback.

import { fetchRun, throttle } from "./api.js";
import { $, formatCount, formatInteger, formatNumber, getFileName, joinParts, showMessage } from "./dom.js";
import { getColumnName, seekFrame, setState, state, subscribe } from "./state.js";

const MAX_PLAYBACK_STEPS = 400; // a longer run is played with a stride
let playbackTimer = null;
let supersededCount = 0;

const fetchFrame = throttle(async () => {
  const { index } = state;
  if (state.follow) return;
  const frame = await fetchRun(`frames/${index}`, {
    binary: true,
    points: state.points,
    column: getColumnName(),
  });
  if (frame && !state.follow) setState({ frame });
  else if (!frame && state.frame && state.index === index) setState({ index: state.frame.index }); // the frame that is drawn
});

function setPlaying(isPlaying) {
  clearInterval(playbackTimer);
  playbackTimer = isPlaying ? setInterval(advancePlayback, 80) : null;
  $("play").ariaPressed = isPlaying;
  $("play").textContent = isPlaying ? "Pause" : "Play";
  if (isPlaying) seekFrame(state.index >= state.run.frames - 1 ? 0 : state.index);
}

function advancePlayback() {
  const { run, follow, index, frame } = state;
  if (!run || follow || index >= run.frames - 1) setPlaying(false);
  else if (frame?.index === index) seekFrame(index + Math.ceil(run.frames / MAX_PLAYBACK_STEPS));
}

/** Seek to the first of `frames` after the current one, or before it if `direction` is -1. */
function seekNext(frames, direction) {
  seekFrame(frames.toSorted((a, b) => direction * (a - b)).find((frame) => direction * (frame - state.index) > 0));
}

function updateControls() {
  const { run, index, follow } = state;
  if (!run) return;
  $("timeline").max = $("index").max = Math.max(run.frames - 1, index);
  $("timeline").value = index;
  if (document.activeElement !== $("index")) $("index").value = index;
  $("follow").ariaPressed = follow;
  $("follow").textContent = run.state === "complete" ? "Last frame" : "Follow live";
}

function updateFrameInfo() {
  const { frame, run } = state;
  const parts = frame && [
    frame.step !== null && `step ${formatInteger(frame.step)}`,
    frame.time !== null && `time ${formatNumber(frame.time, 7)}${frame.unit && " s"}`,
    formatCount(frame.particles, "particle"),
    !frame.unit && getFileName(frame.source),
  ];
  $("frame-info").textContent = joinParts(parts ?? []);
  $("frame-info").dataset.frame = frame?.index ?? "";
  let note = run?.labels_only ? "This run stores labels only, so it has no map or positions." : "";
  if (run && !run.frames && !frame) note = "This run has no frames yet.";
  if (frame?.error) note = `Frame ${frame.index} failed: ${frame.error}`;
  showMessage($("note"), note);
}

async function stepFrame(direction) {
  if (!state.flagged) return seekFrame(state.index + direction);
  const frames = await fetchRun("frames", { around: state.index, flagged: true, count: 3 });
  seekNext(frames?.map(({ index }) => index) ?? [], direction);
}

const listOnsets = () => state.run.events.map((event) => event.onset);
const SHORTCUTS = {
  ",": () => stepFrame(-1),
  ".": () => stepFrame(1),
  "[": () => seekNext(listOnsets(), -1),
  "]": () => seekNext(listOnsets(), 1),
  f: () => setState({ follow: !state.follow }),
  p: () => setPlaying(!playbackTimer),
};
addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("select, input[type=number]");
  if (state.run && !isTyping && !event.ctrlKey && !event.metaKey) SHORTCUTS[event.key.toLowerCase()]?.();
});
for (const [id, key] of Object.entries({ previous: ",", next: ".", follow: "f", play: "p" }))
  $(id).onclick = SHORTCUTS[key];
$("timeline").oninput = $("index").onchange = ({ target }) => {
  seekFrame(target.valueAsNumber);
  target.value = state.index; // the request may have been clamped or ignored
};

subscribe(["name", "index", "follow", "points", "coloring", "offline"], fetchFrame);
subscribe(["run"], () => {
  if (state.run?.frames && !state.follow) seekFrame(state.index); // clamps the index of a link
  if (state.run?.superseded !== supersededCount) fetchFrame(); // the current frame may have been replaced
  supersededCount = state.run?.superseded;
});
subscribe(["run", "index", "follow"], updateControls);
subscribe(["index"], () => state.follow || ($("index").value = state.index));
subscribe(["run", "frame"], updateFrameInfo);
