// The current image or stack, with its detections.

import { getRunUrl, throttle } from "./api.js";
import { drawAxes, drawPolyline, drawScaleBar, getFont, resizeCanvas } from "./canvas.js";
import { $, bindControls, clamp, formatNumber, getFileName, showMessage } from "./dom.js";
import { saveCanvases, saveUrl } from "./download.js";
import { bindGestures } from "./gestures.js";
import { drawMarkers, listDiscs } from "./markers.js";
import { fetchPicture, layOutPanes } from "./sections.js";
import { createViewState, setState, state, subscribe } from "./state.js";

const canvas = $("overlay-canvas");

let picture = null; // replaced only when all of its pixels have arrived, so that the markers always match them
let layout = null;

const getSlices = () => [0, 1, 2].map((axis) => picture.sections.find(({ normal }) => normal === axis).slice);
const isStack = () => picture?.sections.length > 1;

function drawLayers(context, { section, fromFraction }) {
  for (const { bitmap, window } of section.layers) {
    const [left, top, right, bottom] = window.map((fraction, i) => fromFraction(i % 2, fraction));
    context.imageSmoothingEnabled = Math.min((right - left) / bitmap.width, (bottom - top) / bitmap.height) < 8;
    context.drawImage(bitmap, left, top, right - left, bottom - top);
  }
}

/** Outline the region of interest, and show where the other sections of a stack cross this one. */
function drawGuides(context, { section, x, y, origin, size }) {
  const { region, voxel } = picture;
  if (region && section.name === "xy") {
    const [left, top] = [x((region[0] - 0.5) * voxel[0]), y((region[1] - 0.5) * voxel[1])];
    Object.assign(context, { strokeStyle: "white", lineWidth: 1 });
    context.strokeRect(left, top, region[2] * voxel[0] * layout.scale, region[3] * voxel[1] * layout.scale);
  }
  if (!isStack()) return;
  const [crossX, crossY] = section.axes.map((axis, i) => [x, y][i](getSlices()[axis] * voxel[axis]));
  const points = [
    [crossX, origin[1]],
    [crossX, origin[1] + size[1]],
    [null, null],
    [origin[0], crossY],
    [origin[0] + size[0], crossY],
  ];
  drawPolyline({ context, x: Number, y: Number }, points, "#ffffff90", 0.8, [4, 4]);
}

function drawPane(context, pane) {
  const { frame, voxel } = picture;
  const { section, origin, size } = pane;
  context.save();
  context.beginPath();
  context.rect(...origin, ...size);
  context.clip();
  drawLayers(context, pane);
  if (frame.has_pixels && state.markers !== "none") {
    drawGuides(context, pane);
    drawMarkers(context, picture, pane, layout.scale);
  }
  const [right, bottom] = [origin[0] + size[0], origin[1] + size[1]];
  // A bar in pixels would only cover the image's own, which is then the only record of its scale.
  if (frame.has_pixels && section.name === "xy" && frame.unit !== "px")
    drawScaleBar(context, right, bottom, layout.scale, frame.unit, clamp(size[0] / 5, 40, 140));
  const directions = [0, 1, 2].map((axis) => section.axes.map((shownAxis) => Number(shownAxis === axis)));
  if (isStack()) drawAxes(context, origin[0] + 10, origin[1] + 10, directions);
  context.restore();
  if (!isStack()) return;
  const position = `${formatNumber(section.slice * voxel[section.normal], 5)} ${frame.unit}`;
  Object.assign(context, { font: getFont(12), fillStyle: "#434c5a", textAlign: "left", textBaseline: "bottom" });
  context.fillText(`${section.name} at ${"xyz"[section.normal]} = ${position}`, origin[0], origin[1] - 2);
}

function drawPicture() {
  canvas.hidden = !picture;
  $("slice-label").hidden = !isStack();
  if (!picture || !state.run) return;
  layout = layOutPanes(picture, $("overlay"));
  const context = resizeCanvas(canvas, ...layout.size);
  context.imageSmoothingQuality = "medium";
  for (const pane of layout.panes) drawPane(context, pane);
  const [slice, sliceCount] = [picture.sections[0].slice, picture.shape[2]];
  Object.assign($("slice"), { max: sliceCount - 1, value: state.slices[2] ?? slice });
  $("slice-text").textContent = `${slice + 1} of ${sliceCount}`;
  $("markers").disabled = $("overlay-coloring").disabled = !picture.frame.has_pixels;
  const hasDots = state.markers === "rings" && picture.frame.uncertain?.includes(1);
  const note = hasDots ? "A dot marks an uncertain class." : "";
  showMessage($("overlay-note"), picture.frame.has_pixels ? note : "Only the drawn overlay is stored.");
}

const updatePicture = throttle(async () => {
  if (state.offline || !state.run?.images) return;
  const fetched = await fetchPicture($("overlay"));
  picture = state.frame && fetched;
  drawPicture();
}, 30);

// Decoding every frame of a live video would take CPU time from the labelling.
const updateFollowedPicture = throttle(updatePicture, 250);

function updateHeader() {
  const { frame } = state;
  if (!frame) return;
  $("image-name").textContent = getFileName(frame.source);
  showMessage($("doubt"), frame.doubt && `Doubtful: ${frame.doubt}`);
  $("overlay-error").hidden = !frame.error;
  $("image-name").title = frame.source;
  const scale =
    frame.pixel_nm === null
      ? "Scale unknown: sizes are in pixels"
      : `${formatNumber(frame.pixel_nm, 4)} nm per pixel, from ${frame.scale_source}`;
  $("image-scale").textContent = frame.error ? "" : scale;
}

/** Return the pane under `point`; by default that of the xy section. */
function findPane(point) {
  const contains = ({ origin, size }) => point.every((value, i) => value >= origin[i] && value <= origin[i] + size[i]);
  return layout.panes.find(contains) ?? layout.panes[0];
}

/** Change the zoom by `factor` around `point` of a pane, and move the picture by the pixels `shift`. */
function moveView({ section: { name } }, point, factor, shift) {
  const maxZoom = Math.max(40, ...picture.shape.map((count) => count / 16));
  const zoom = clamp(state.overlayView[0] * factor, 1, maxZoom);
  const { center, panes } = layOutPanes(picture, $("overlay")); // `layout` is stale until the next paint
  const pane = panes.find(({ section }) => section.name === name);
  pane.section.axes.forEach((axis, i) => {
    const [anchor, moved] = [point[i], point[i] + shift[i]].map((pixel) => pane.toFraction(i, pixel));
    center[axis] = anchor + ((center[axis] - moved) * state.overlayView[0]) / zoom;
  });
  setState({ overlayView: [zoom, ...center] });
}

function moveSlices(...steps) {
  const slices = state.slices.length ? state.slices : getSlices();
  setState({ slices: slices.map((slice, axis) => clamp(slice + steps[axis], 0, picture.shape[axis] - 1)) });
}

/** Pick the particle at `point`, and move the other sections of a stack there. */
function pickPoint(point) {
  const [pane, { frame, shape }] = [findPane(point), picture];
  if (!frame.has_pixels) return;
  const isHit = ({ x, y, radius }) => Math.hypot(x - point[0], y - point[1]) <= Math.max(radius, 3);
  setState({ particleId: frame.id[listDiscs(picture, pane, layout.scale).find(isHit)?.row] ?? null });
  if (!isStack()) return;
  const slices = getSlices();
  pane.section.axes.forEach((axis, i) => {
    slices[axis] = clamp(Math.floor(pane.toFraction(i, point[i]) * shape[axis]), 0, shape[axis] - 1);
  });
  setState({ slices });
}

const wrapHandler =
  (handler) =>
  (...args) =>
    picture && handler(...args);

const handlers = {
  drag: wrapHandler((dx, dy, point) => moveView(findPane(point), point, 1, [dx, dy])),
  zoom: wrapHandler((factor, point, event) => {
    const { origin, size } = layout.panes[0];
    const anchor = event instanceof KeyboardEvent ? origin.map((start, i) => start + size[i] / 2) : point;
    moveView(findPane(anchor), anchor, factor, [0, 0]);
  }),
  arrow: wrapHandler((dx, dy, event) =>
    event.shiftKey && isStack() ? moveSlices(dx, dy, 0) : moveView(layout.panes[0], [0, 0], 1, [-40 * dx, -40 * dy]),
  ),
  click: wrapHandler(pickPoint),
  keys: {
    pageup: () => isStack() && moveSlices(0, 0, -1),
    pagedown: () => isStack() && moveSlices(0, 0, 1),
  },
};
bindGestures($("overlay"), handlers, canvas);
bindControls("markers");
$("slice").oninput = ({ target }) => setState({ slices: getSlices().with(2, target.valueAsNumber) });
$("overlay-reset").onclick = () => setState({ overlayView: createViewState().overlayView });
$("overlay-png").onclick = wrapHandler(() => {
  const { index, has_pixels: hasPixels } = picture.frame;
  if (hasPixels) saveCanvases("overlay", [canvas], state.markers !== "none");
  else saveUrl(getRunUrl(`frames/${index}/overlay`), `overlay-${index}.png`);
});
new ResizeObserver(updatePicture).observe($("overlay"));

subscribe(["name"], () => {
  picture = null;
  drawPicture();
});
subscribe(["overlayView", "hidden", "coloring", "markers", "selection", "particleId", "track"], drawPicture);
subscribe(["run", "frame"], () => (state.follow ? updateFollowedPicture() : updatePicture()));
subscribe(["overlayView", "slices"], updatePicture);
subscribe(["frame"], updateHeader);
