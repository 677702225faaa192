// The page's state. Views write it with `setState` and redraw through `subscribe`, so they do not depend on each other.

export const UNKNOWN = -1;
export const SKIPPED = -2;
export const DEFAULT_POINTS = 200000;

/** The part of the state that the URL stores. */
export const createViewState = () => ({
  follow: true,
  index: 0, // of the requested frame
  hidden: new Set([SKIPPED]), // labels
  particleId: null, // of the picked particle
  points: DEFAULT_POINTS,
  coloring: "class", // or "confidence", "novelty", or ":" and the name of a stage's column
  quantity: "shares", // or "nucleus"
  axis: "", // or "frame", "step", "time", or ":" and the name of a curve
  curve: "",
  compare: [], // run names
  range: [], // the chart's first frame and the one after its last
  cut: "", // or "0", "1", "2", "radial"
  depth: 0.5,
  thin: false,
  size: 1,
  camera: [], // back and up vectors, offset, zoom
  mapView: [], // the two components, then their limits
  lasso: [], // the two components, then x and y of each vertex
  overlayView: [1, 0.5, 0.5, 0.5], // the zoom, then the center in fractions of x, y and z
  slices: [], // the voxel's x, y and z index at which a stack's sections cross
  markers: "rings", // or "discs", "none"
  isMotionOpen: false,
  isClassesOpen: false,
  scope: "frame",
  unit: "",
  doubtful: true,
  flagged: false,
});

/** The part of the state that is reset when another run is opened. */
export const createRunState = () => ({
  run: null, // the run's summary and series
  status: null, // the daemon's status of the run
  problem: "",
  frame: null, // the received frame, with its arrays
  selection: null, // for each particle of the frame, whether it is inside the lasso
  comparedClasses: new Map(), // by label, the names of the classes that compared runs have on the chart
  track: null, // of the picked particle
  ...createViewState(),
});

export const state = { name: null, runs: null, offline: "", ...createRunState() };

const subscribers = [];
let changedKeys = new Set();

export function setState(patch) {
  const wasIdle = !changedKeys.size;
  for (const [key, value] of Object.entries(patch)) {
    if (state[key] !== value) changedKeys.add(key);
    state[key] = value;
  }
  if (wasIdle && changedKeys.size) requestAnimationFrame(notifySubscribers);
}

/** Call `callback` before the next paint whenever one of `keys` has changed. */
export function subscribe(keys, callback) {
  subscribers.push({ keys: new Set(keys), callback });
}

function notifySubscribers() {
  const changed = changedKeys;
  changedKeys = new Set();
  for (const { keys, callback } of subscribers) {
    try {
      if (!keys.isDisjointFrom(changed)) callback();
    } catch (error) {
      reportError(error); // the other views still update
    }
  }
}

export function seekFrame(index) {
  const lastIndex = Math.max(state.run.frames - 1, state.frame?.index ?? 0);
  if (Number.isFinite(index) && !state.offline)
    setState({ follow: false, index: Math.max(0, Math.min(Math.round(index), lastIndex)) });
}

export const hasColumn = (path) => Boolean(state.run?.columns.includes(path));
export const getColumnName = () => (state.coloring.startsWith(":") ? state.coloring.slice(1) : "");
export const getLabelName = (run, label) => run.classes[label] ?? (label === UNKNOWN ? "unknown" : "not analysed");
export const getLabelColor = (run, label) =>
  run.palette[label % run.palette.length] ?? (label === UNKNOWN ? run.unknown_colour : run.skipped_colour);

/** Return `{ label, values }` for each label whose share in `series` is ever positive. */
export const listShareSeries = ({ shares, unknown }) =>
  [...shares.map((values, label) => ({ label, values })), { label: UNKNOWN, values: unknown }].filter(({ values }) =>
    values.some((value) => value > 0),
  );
