// Stores the view in the URL's fragment, so that a link or a reload restores it.

import { throttle } from "./api.js";
import { createRunState, createViewState, setState, state, subscribe } from "./state.js";

const parseNumbers = (text) => (text ? text.split(",").map(Number) : []);
const isIndex = (value) => Number.isSafeInteger(value) && value >= 0;
const parseFlag = (text) => text === "true";
const parseChoice =
  (...choices) =>
  (text) =>
    choices.includes(text) ? text : undefined;
const parseNumber = (isValid) => (text) => (text && isValid(Number(text)) ? Number(text) : undefined);
const parseList = (isValid) => (text) => {
  const values = parseNumbers(text);
  return values.every(Number.isFinite) && isValid(values) ? values : undefined;
};

// The parser of each state entry. It returns undefined for an invalid value.
const PARSERS = {
  hidden: (text) => new Set(parseNumbers(text)),
  particleId: parseNumber(Number.isSafeInteger),
  points: parseNumber((count) => [1e6, 3e6].includes(count)),
  coloring: String,
  quantity: parseChoice("nucleus"),
  axis: String,
  curve: String,
  compare: (text) => text.split("/").filter(Boolean),
  range: parseList((values) => values.length === 2 && values.every(isIndex)),
  cut: parseChoice("0", "1", "2", "radial"),
  depth: parseNumber((depth) => depth >= 0 && depth <= 1),
  thin: parseFlag,
  size: parseNumber((size) => size > 0 && size <= 3),
  camera: parseList((values) => values.length === 10 && values[9] > 0),
  mapView: parseList((values) => values.length === 6 && values[2] < values[3] && values[4] < values[5]),
  lasso: parseList((values) => values.length >= 8 && values.length % 2 === 0),
  overlayView: parseList((values) => values.length === 4 && values[0] >= 1 && values[0] < 1e5),
  slices: parseList((values) => values.length === 3 && values.every(isIndex)),
  markers: parseChoice("discs", "none"),
  isMotionOpen: parseFlag,
  isClassesOpen: parseFlag,
  scope: parseChoice("run"),
  unit: parseChoice("nm", "px"),
  doubtful: parseFlag,
  flagged: parseFlag,
};

function formatValue(key, value) {
  if (key === "compare") return value.join("/"); // a run's name contains no slash
  return value instanceof Object
    ? Array.from(value, (number) => Number(number.toPrecision(key === "range" ? 16 : 6))).join()
    : String(value);
}

export function applyUrl(url = location.href) {
  const parameters = new URLSearchParams(new URL(url).hash.slice(1));
  const name = parameters.get("run");
  const patch = name === state.name ? createViewState() : { ...createRunState(), name };
  for (const [key, parse] of Object.entries(PARSERS)) {
    if (parameters.has(key)) patch[key] = parse(parameters.get(key)) ?? patch[key];
  }
  const index = parseInt(parameters.get("frame"));
  if (index >= 0) Object.assign(patch, { follow: false, index });
  else if (name === state.name) patch.index = state.index; // a frame that is already followed is not sent again
  setState(patch);
}

const updateUrl = throttle(() => {
  const { name, follow, index } = state;
  if (name === null || new URLSearchParams(location.hash.slice(1)).get("run") !== name) return;
  const parameters = new URLSearchParams(follow ? { run: name } : { run: name, frame: index });
  const defaults = createViewState();
  for (const key of Object.keys(PARSERS)) {
    const text = formatValue(key, state[key]);
    if (text !== formatValue(key, defaults[key])) parameters.set(key, text);
  }
  const hash = `#${parameters}`.replaceAll("%2C", ",");
  if (hash !== location.hash) history.replaceState(null, "", hash);
}, 500);

subscribe(Object.keys(createViewState()), updateUrl);
addEventListener("hashchange", ({ newURL }) => applyUrl(newURL)); // `updateUrl` may have replaced it meanwhile
