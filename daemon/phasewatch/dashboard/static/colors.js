// Particle colors for the map, the 3D view and the overlay, and their key. A packed color is four bytes, red first.

import { clamp, createElement, createSpan, createSwatch, formatInteger, formatNumber, setOptions } from "./dom.js";
import { getColumnName, getLabelColor, getLabelName, setState, SKIPPED, state, subscribe } from "./state.js";

const SCORE_RANGES = { confidence: [0, 1], novelty: [0, 2] };

const parseHex = (hex) => [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16));
const packRgb = ([red, green, blue]) => (0xff000000 | (blue << 16) | (green << 8) | red) >>> 0;
export const packHex = (hex) => packRgb(parseHex(hex));
export const fadeColor = (color) => (0xff000000 | (((color >> 2) & 0x3f3f3f) + 0xbcbcbc)) >>> 0;
export const formatCssColor = (color) => `rgb(${color & 255} ${(color >> 8) & 255} ${(color >> 16) & 255})`;

function createColormap(stops) {
  return Uint32Array.from({ length: 256 }, (_, level) => {
    const position = (level / 256) * (stops.length - 1);
    const [low, high] = [0, 1].map((offset) => parseHex(stops[Math.floor(position) + offset]));
    return packRgb(low.map((value, channel) => value + (high[channel] - value) * (position % 1)));
  });
}

/** Return `{ name, values }` with either `range` and `colors`, or `categories`; null when coloring by class. */
function getColorScale(frame) {
  const { coloring } = state;
  if (frame?.column?.name === getColumnName()) return { ...frame.column, values: frame.column_value };
  const range = SCORE_RANGES[coloring];
  return range && frame?.[coloring]
    ? { name: coloring, range, colors: state.run.colormap, values: frame[coloring] }
    : null;
}

function createColorLookup(scale) {
  const { range, origin } = scale;
  if (!range) {
    const colors = state.run.palette.map(packHex);
    return (value) => colors.at((value - origin) % colors.length);
  }
  const [[low, high], colormap] = [range, createColormap(scale.colors)];
  return (value) => colormap[high > low ? clamp((255 * (value - low)) / (high - low), 0, 255) | 0 : 128];
}

/** Return the packed color of each particle of `frame`; 0 for a hidden class. */
export function computeParticleColors(frame = state.frame) {
  const { run, hidden } = state;
  const labelColors = Uint32Array.from({ length: run.classes.length - SKIPPED }, (_, index) =>
    hidden.has(index + SKIPPED) ? 0 : packHex(getLabelColor(run, index + SKIPPED)),
  );
  const scale = getColorScale(frame);
  const [lookUpColor, missingColor] = [scale && createColorLookup(scale), packHex(run.skipped_colour)];
  const colors = new Uint32Array(frame.label.length);
  for (let i = 0; i < colors.length; i++) {
    colors[i] = labelColors[frame.label[i] - SKIPPED];
    if (scale && colors[i]) colors[i] = Number.isNaN(scale.values[i]) ? missingColor : lookUpColor(scale.values[i]);
  }
  return colors;
}

/** Return `{ text, colors }` for each item of the key of a saved picture. */
export function listKeyItems() {
  const { run, frame, hidden } = state;
  const scale = getColorScale(frame);
  if (!scale) {
    const labels = [
      ...new Set([...frame.label, ...(frame.outlines ?? []).map(({ label }) => label)]).difference(hidden),
    ].sort((a, b) => a - b);
    return labels.map((label) => ({ text: getLabelName(run, label), colors: [getLabelColor(run, label)] }));
  }
  const [low, high] = scale.range?.map((value) => formatNumber(value, 4)) ?? [];
  if (scale.range) return [{ text: `${scale.name}, ${low} to ${high}`, colors: scale.colors }];
  const lookUpColor = createColorLookup(scale);
  const categories = scale.category_count > scale.categories.length ? [] : scale.categories;
  const items = categories.map(({ value, name }) => ({ text: name, colors: [formatCssColor(lookUpColor(value))] }));
  return [{ text: scale.name, colors: [] }, ...items];
}

function createKey(scale) {
  if (scale.range) {
    const bar = createElement("i", { className: "colorbar" });
    bar.style.background = `linear-gradient(to right, ${scale.colors})`;
    const [low, high] = scale.range.map((value) => formatNumber(value, 4));
    return [low, bar, state.coloring === "novelty" ? `${high}+ (unknown above 1)` : high];
  }
  if (scale.category_count > scale.categories.length)
    return [`${formatInteger(scale.category_count)} values; colours repeat`];
  const lookUpColor = createColorLookup(scale);
  return scale.categories.map(({ value, name }) =>
    createSpan("", createSwatch(formatCssColor(lookUpColor(value))), name),
  );
}

subscribe(["run", "frame", "coloring"], () => {
  const { run, frame, coloring } = state;
  if (!run) return;
  const scores = Object.keys(SCORE_RANGES).filter((name) => run.columns.includes(`particles/${name}`));
  const values = ["class", ...scores, ...run.color_columns.map((name) => `:${name}`)];
  const options = values.map((value) => [value, value.replace(":", "")]);
  for (const select of document.querySelectorAll(".coloring")) {
    setOptions(select, options, values.includes(coloring) ? coloring : "class");
    select.oninput = () => setState({ coloring: select.value });
  }
  const scale = getColorScale(frame);
  for (const key of document.querySelectorAll(".color-key")) {
    key.hidden = !scale;
    if (scale) key.replaceChildren(createElement("b", {}, scale.name), ...createKey(scale));
  }
});
