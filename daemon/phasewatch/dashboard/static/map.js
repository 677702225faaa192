// The embedding of the current frame over the training set, with lasso selection and particle tracks.

import { fetchRun, throttle } from "./api.js";
import { drawLabels, drawPath, drawPoints, drawPolyline, drawRing } from "./canvas.js";
import { computeParticleColors, fadeColor, packHex } from "./colors.js";
import { $, formatCount, formatInteger, formatNumber, joinParts, setOptions } from "./dom.js";
import { saveCanvases } from "./download.js";
import { bindGestures } from "./gestures.js";
import { createAxis, createPlot, createVerticalAxis, refreshPlot } from "./plot.js";
import { getLabelColor, getLabelName, hasColumn, listShareSeries, setState, state, subscribe } from "./state.js";

const TRAINING_COLOR = packHex("#d9dde3");
const MAX_CLASS_LABELS = 10;
const HINT = "Training set in grey. Lasso particles, or click one.";

let map = null; // the response of the route `map`
let mapKey = "";
let isManualView = false; // disables automatic fitting
let components = [0, 1];
let ranges = components.map(() => [-1, 1]);
let pendingPolygon = null; // the lasso while it is being drawn
let cursor = null; // the keyboard cursor in CSS pixels

const getAxisLabel = (axis) => () => `Component ${components[axis] + 1}`;
const plot = createPlot($("map"), { x: () => ranges[0], y: () => ranges[1] }, drawContents, {
  axes: [createAxis(getAxisLabel(0), { space: 70 }), createVerticalAxis(getAxisLabel(1), { space: 50 })],
});
const redrawMap = () => refreshPlot(plot);
const toMapPoint = ([left, top]) => [plot.posToVal(left, "x"), plot.posToVal(top, "y")];
const projectRow = (row) => components.map((component) => row[component]);

function getCursorPolygon() {
  const [left, right, top, bottom] = cursor.flatMap((center) => [center - 25, center + 25]);
  return [left, right, right, left, left].map((x, corner) => toMapPoint([x, corner & 2 ? bottom : top]));
}

/** Return the current frame's values of each of `selectedComponents`. */
function getCoordinates(selectedComponents = components) {
  const { embedding, label } = state.frame;
  const stride = embedding.length / label.length;
  return selectedComponents.map((component) => {
    const values = new Float32Array(label.length);
    for (let i = 0; i < values.length; i++) values[i] = embedding[i * stride + component];
    return values;
  });
}

function isInsidePolygon(polygon, x, y) {
  let isInside = false;
  for (let i = 0, j = polygon.length - 1; i < polygon.length; j = i++) {
    const [a, b] = [polygon[i], polygon[j]];
    if (a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) / (b[1] - a[1])) * (b[0] - a[0])) isInside = !isInside;
  }
  return isInside;
}

function drawContents(surface) {
  const { frame, selection, particleId, run, track } = state;
  const lasso = getLasso();
  if (!map || !run) return;
  drawPoints(surface, ...projectRow(map.training), () => TRAINING_COLOR, 1.6);
  const [xs, ys] = frame?.embedding ? getCoordinates() : [[], []];
  if (xs.length) {
    const colors = computeParticleColors();
    const getColor = (i) => (colors[i] && selection && !selection[i] ? fadeColor(colors[i]) : colors[i]);
    drawPoints(surface, xs, ys, getColor, xs.length > 30000 ? 0.7 : xs.length > 2000 ? 1.5 : 2.4);
  }
  if (track?.id === particleId && track.embedding) drawTrack(surface);
  else drawLabels(surface, listClassLabels());
  const polygon = pendingPolygon ?? (String(lasso?.components) === String(components) ? lasso.polygon : null);
  if (polygon) drawPolyline(surface, [...polygon, polygon[0]], "#0b5cad", 1.5);
  const row = frame?.id.indexOf(particleId) ?? -1;
  if (row >= 0) drawRing(surface.context, surface.x(xs[row]), surface.y(ys[row]), 7);
  if (cursor) drawPolyline(surface, getCursorPolygon(), "#1c2330", 1);
}

/** Many classes overlap in two components, so then only those that the run has are named. */
function listClassLabels() {
  const { run } = state;
  const present = new Set(listShareSeries(run.series).map(({ label }) => label));
  return map.centres
    .filter(({ label }) => map.centres.length <= MAX_CLASS_LABELS || present.has(label))
    .map(({ label, centre }) => ({ text: getLabelName(run, label), point: projectRow(centre) }));
}

function drawTrack(surface) {
  const { track, run } = state;
  drawPath(surface, track.embedding.map(projectRow), track.frames, (i) => packHex(getLabelColor(run, track.label[i])));
}

/** Apply the view of a link, if it suits the map. */
function applyMapView() {
  const [x, y, ...limits] = state.mapView;
  isManualView = Boolean(map?.ranges[x] && map.ranges[y]);
  if (!map) return;
  components = isManualView ? [x, y] : map.components;
  const options = map.ranges.map((_, component) => [component, `${component + 1}`]);
  ["map-x", "map-y"].forEach((id, axis) => setOptions($(id), options, components[axis]));
  if (isManualView) ranges = [limits.slice(0, 2), limits.slice(2)];
  else fitRanges();
  redrawMap();
}

function fitRanges(limits = map.ranges) {
  ranges = structuredClone(projectRow(limits));
  expandRanges();
}

/** Expand the ranges when the frame's particles leave them, as at a transition. */
function expandRanges() {
  if (!map || isManualView || !state.frame?.embedding) return;
  getCoordinates().forEach((values, axis) => {
    const [range, stride] = [ranges[axis], Math.ceil(values.length / 3000)];
    const sample = values.filter((value, i) => i % stride === 0 && !Number.isNaN(value)).sort();
    const [low, high] = [0.005, 0.995].map((quantile) => sample[Math.floor(quantile * sample.length)]);
    const margin = 0.15 * (range[1] - range[0]);
    if (low < range[0]) range[0] = low - margin;
    if (high > range[1]) range[1] = high + margin;
  });
}

/** The best components depend on the run's classes, so fetch again when those change or the run has grown fourfold. */
const fetchMap = throttle(async () => {
  const { run, name } = state;
  if (!hasColumn("particles/embedding")) return;
  const majorLines = listShareSeries(run.series).filter(({ values }) => values.some((value) => value > 0.2));
  const key = JSON.stringify([
    name,
    run.classes,
    run.dims,
    majorLines.map(({ label }) => label),
    run.frames.toString(4).length,
  ]);
  const response = key !== mapKey && (await fetchRun("map"));
  if (!response) return;
  [map, mapKey] = [response, key];
  applyMapView();
}, 300);

const fetchTrack = throttle(async () => {
  if (state.particleId === null) return;
  setState({ track: await fetchRun(`particles/${state.particleId}`) });
});

const setLasso = (polygon) => setState({ lasso: polygon ? [...components, ...polygon.flat()] : [] });

function getLasso() {
  const [lassoComponents, ...polygon] = state.lasso.flatMap((value, i) => (i % 2 ? [[state.lasso[i - 1], value]] : []));
  return lassoComponents && { components: lassoComponents, polygon };
}

function updateSelection() {
  const [{ frame, hidden }, lasso] = [state, getLasso()];
  if (!lasso || !frame?.embedding) return setState({ selection: null });
  const [xs, ys] = getCoordinates(lasso.components);
  const isSelected = (x, i) => !hidden.has(frame.label[i]) && isInsidePolygon(lasso.polygon, x, ys[i]);
  setState({ selection: Uint8Array.from(xs, isSelected) });
}

function pickParticle(point, maxDistance) {
  if (!state.frame?.embedding) return;
  const [[xs, ys], colors, [x, y]] = [getCoordinates(), computeParticleColors(), toMapPoint(point)];
  const xScale = plot.over.clientWidth / (ranges[0][1] - ranges[0][0]);
  const yScale = plot.over.clientHeight / (ranges[1][1] - ranges[1][0]);
  let particleId = null;
  for (let i = 0; i < xs.length; i++) {
    const distance = Math.hypot((xs[i] - x) * xScale, (ys[i] - y) * yScale);
    if (colors[i] && distance < maxDistance) [maxDistance, particleId] = [distance, state.frame.id[i]];
  }
  setState({ particleId });
}

function updateSelectionText() {
  const { frame, run, particleId, selection, track } = state;
  const suffix = frame?.label.length < frame?.particles ? " of the sample" : "";
  const parts = selection ? [`${formatInteger(selection.reduce((a, b) => a + b, 0))}${suffix} selected`] : [];
  if (particleId !== null && frame && run) {
    const row = frame.id.indexOf(particleId);
    const scores = ["confidence", "novelty"]
      .filter((name) => frame[name]?.[row] >= 0)
      .map((name) => `, ${name} ${formatNumber(frame[name][row], 2)}`);
    const description = row < 0 ? "not among those shown" : getLabelName(run, frame.label[row]) + scores.join("");
    parts.push(`Particle ${particleId}: ${description}`);
    if (track?.id !== particleId) parts.push("loading its path…");
    else if (track.frames.length) parts.push(`path through ${formatCount(track.frames.length, "frame")}`);
  }
  $("selection").textContent = $("selection").title = joinParts(parts) || HINT;
  $("clear").disabled = !parts.length;
  if (document.activeElement !== $("particle-id")) $("particle-id").value = particleId ?? "";
}

function clearSelection() {
  setLasso(null);
  setState({ particleId: null });
}

function panView(dx, dy) {
  const [start, end] = [toMapPoint([0, 0]), toMapPoint([dx, dy])];
  ranges = ranges.map((range, axis) => range.map((limit) => limit + start[axis] - end[axis]));
}

/** Wrap an input handler so that it disables automatic fitting and redraws the map. */
function wrapHandler(handler) {
  return (...args) => {
    if (!map) return;
    isManualView = true;
    handler(...args);
    setState({ mapView: [...components, ...ranges.flat()] });
  };
}

const handlers = {
  drag: wrapHandler((dx, dy, point, event) => {
    if (event.shiftKey) panView(dx, dy);
    else (pendingPolygon ??= [toMapPoint([point[0] - dx, point[1] - dy])]).push(toMapPoint(point));
  }),
  release: wrapHandler(() => {
    if (pendingPolygon) setLasso(pendingPolygon.length > 2 ? pendingPolygon : null);
    pendingPolygon = null;
  }),
  click: wrapHandler((point) => pickParticle(point, 12)),
  zoom: wrapHandler((factor, point) => {
    const anchor = toMapPoint(cursor ?? point);
    const zoomed = ranges.map((range, axis) => range.map((limit) => anchor[axis] + (limit - anchor[axis]) / factor));
    if (zoomed.every(([low, high]) => high - low > 1e-6 && high - low < 1e6)) ranges = zoomed;
  }),
  arrow: wrapHandler((dx, dy, event) => {
    const [x, y] = cursor ?? [plot.over.clientWidth / 2, plot.over.clientHeight / 2];
    if (event.shiftKey) panView(-30 * dx, -30 * dy);
    else cursor = [x + 12 * dx, y + 12 * dy];
  }),
  keys: {
    enter: wrapHandler(() => cursor && pickParticle(cursor, Infinity)),
    s: wrapHandler(() => cursor && setLasso(getCursorPolygon())),
  },
};
bindGestures($("map"), handlers, plot.over);

$("map").onblur = () => {
  cursor = null;
  redrawMap();
};
$("map-x").onchange = $("map-y").onchange = wrapHandler(() => {
  components = [Number($("map-x").value), Number($("map-y").value)];
  fitRanges();
});
$("map-fit-run").onclick = wrapHandler(() => fitRanges());
$("map-fit-all").onclick = wrapHandler(() => fitRanges(map.full_ranges));
$("particle-id").onchange = ({ target: { valueAsNumber: id } }) =>
  setState({ particleId: Number.isSafeInteger(id) ? id : null });
$("map-png").onclick = () => state.frame && saveCanvases("map", [plot.ctx.canvas]);
$("clear").onclick = clearSelection;
addEventListener("keydown", (event) => event.key === "Escape" && clearSelection());

subscribe(["name"], () => ([map, mapKey] = [null, ""]));
subscribe(["mapView"], applyMapView);
subscribe(["run"], fetchMap);
subscribe(["run"], throttle(fetchTrack, 5000));
subscribe(["particleId"], fetchTrack);
subscribe(["frame", "lasso", "hidden"], updateSelection);
subscribe(["frame"], expandRanges);
subscribe(["frame", "selection", "particleId", "track"], updateSelectionText);
subscribe(["frame", "selection", "particleId", "track", "hidden", "coloring"], redrawMap);
