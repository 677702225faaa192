// The chart of class shares or of the nucleus's growth, with an optional second curve and the events.

import { fetchApi, fetchRun, throttle } from "./api.js";
import { drawPoints, drawPolyline } from "./canvas.js";
import { drawEvents, interpolate } from "./chart_events.js";
import { packHex } from "./colors.js";
import {
  $,
  bindControls,
  clamp,
  createElement,
  createSwatch,
  formatInteger,
  formatNumber,
  formatPercent,
  joinParts,
  setOptions,
  syncChildren,
} from "./dom.js";
import { bindChartButtons } from "./download.js";
import { createAxis, createPlot, createVerticalAxis, drawBar, getSurface, refreshPlot } from "./plot.js";
import { getLabelName, hasColumn, listShareSeries, seekFrame, setState, state, subscribe, UNKNOWN } from "./state.js";

const CURVE_COLOR = "#6b7a90";
const TOTAL_COLOR = "#1c2330";
const FAILED_COLOR = "#a32114";
const RUN_STYLES = [
  { name: "solid", dash: [] },
  { name: "dashed", dash: [7, 5] },
  { name: "dotted", dash: [0.1, 4] },
  { name: "dash-dot", dash: [8, 4, 0.1, 4] },
];
const INTEGER_STEPS = Array.from({ length: 54 }, (_, index) => [1, 2, 5][index % 3] * 10 ** Math.floor(index / 3));
const tooltip = createElement("div", { className: "tooltip", hidden: true });

let plot = null;
let layoutKey = "";
let zoomedSeries = null;
let comparedRuns = []; // { name, classes, events, series }
let chart = null; // the result of `buildChart`

const getAxes = ({ axes, curves }) =>
  new Map([...Object.entries(axes), ...Object.entries(curves).map(([name, values]) => [`:${name}`, values])]);

/** Return the lines of one run. `classes` has the names of all runs' classes, so equal names get equal colors. */
function listLines({ classes: ownClasses, series }, classes, isNucleus) {
  const { palette, unknown_colour: unknownColor } = state.run;
  const shares = isNucleus ? { shares: series.nucleus.counts, unknown: [] } : series;
  const lines = listShareSeries(shares).map(({ label: ownLabel, values }) => {
    const label = ownLabel === UNKNOWN ? UNKNOWN : classes.indexOf(ownClasses[ownLabel]);
    const color = label === UNKNOWN ? unknownColor : palette[label % palette.length];
    return { label, name: getLabelName({ classes: ownClasses }, ownLabel), color, values };
  });
  return isNucleus ? [{ name: "total", color: TOTAL_COLOR, values: series.nucleus.size }, ...lines] : lines;
}

function buildChart() {
  const { run, hidden } = state;
  const series = zoomedSeries ?? run.series;
  const curves = new Map(Object.entries(series.curves));
  if (!hasColumn("assemblies/label")) curves.set("largest ordered region", series.largest_region);
  const isNucleus = state.quantity === "nucleus" && !hasColumn("assemblies/label");
  const runs = [{ name: state.name, classes: run.classes, events: run.events, series }, ...comparedRuns];
  const axisNames = [...getAxes(series).keys()].filter((name) => runs.every((each) => getAxes(each.series).has(name)));
  const axisName = [state.axis, "step", "frame"].find((name) => axisNames.includes(name));
  const classes = [...new Set(runs.flatMap((each) => each.classes))];
  const lines = runs.flatMap((each, runIndex) => {
    const [xs, frames] = [getAxes(each.series).get(axisName), each.series.axes.frame];
    return listLines(each, classes, isNucleus).map((line) => ({ ...line, runName: each.name, runIndex, xs, frames }));
  });
  const isStacked =
    !isNucleus && runs.length === 1 && axisName === "frame" && (run.frames === 1 || (run.images && !series.axes.step));
  const [xs, frames] = [getAxes(series).get(axisName), series.axes.frame];
  const visibleLines = lines.filter(({ label }) => !hidden.has(label));
  return {
    series,
    runs: runs.map((each) => ({ ...each, xs: getAxes(each.series).get(axisName) })),
    comparedClasses: new Map(
      lines.filter((line) => line.runIndex && "label" in line).map(({ label, name }) => [label, name]),
    ),
    curves,
    axisNames,
    axisName,
    xs,
    frames,
    lines: visibleLines,
    isNucleus,
    isStacked,
    curve: curves.get(state.curve),
  };
}

/** A scalar need not increase, so its axis uses the nearest bin. */
function getFrameAt(left) {
  const [{ xs, frames, axisName }, value] = [chart, plot.posToVal(left, "x")];
  if (!axisName.startsWith(":")) return interpolate(value, xs, frames);
  const distances = xs.map((x) => (x === null ? Infinity : Math.abs(x - value)));
  return frames[distances.indexOf(Math.min(...distances))];
}

const getBarWidth = () => (chart.xs.length > 1 ? (chart.xs.at(-1) - chart.xs[0]) / (chart.xs.length - 1) : 1);

function getLimits(values) {
  const valid = values.filter((value) => value !== null);
  return valid.length ? [Math.min(...valid), Math.max(...valid)] : [0, 1];
}

const RANGES = {
  x() {
    const [low, high] = getLimits(
      zoomedSeries ? chart.xs : [...chart.xs, ...chart.lines.flatMap(({ xs }) => getLimits(xs))],
    );
    const margin = chart.isStacked ? 0.6 * getBarWidth() : low === high ? 0.5 : 0;
    return [low - margin, high + margin];
  },
  y() {
    const maxValue = Math.max(0, ...chart.lines.map(({ values }) => getLimits(values)[1]));
    const top = chart.isStacked ? 1 : Math.max(maxValue || 1, 0.001);
    return [-0.02 * top, 1.16 * top]; // the margin holds the event labels
  },
  curve() {
    const [low, high] = getLimits(chart.curve ?? []);
    const span = high - low || Math.abs(high) || 1;
    return [low - 0.04 * span, high + 0.2 * span];
  },
};

function isMonotonic(xs) {
  const valid = xs.filter((x) => x !== null);
  return [1, -1].some((sign) => valid.every((x, i) => !i || sign * (x - valid[i - 1]) >= 0));
}

/** Against an axis that fluctuates, such as the temperature, a line is a scribble, so the points are emphasized. */
function drawSeries(surface, { xs, values, color }, width, dash = []) {
  const points = xs.map((x, bin) => [x, values[bin]]);
  if (isMonotonic(xs)) return drawPolyline(surface, points, color, width, dash);
  drawPolyline(surface, points, `${color}50`, 1, dash);
  const getColor = (bin) => (points[bin].includes(null) ? 0 : packHex(color));
  drawPoints(surface, xs, values, getColor, 2.1, dash.length > 0);
}

function drawContents(surface) {
  if (!state.run) return;
  const { xs, lines, curve, isStacked, series } = chart;
  const bottoms = xs.map(() => 0);
  for (const line of lines) {
    const { values, color, runIndex } = line;
    if (!isStacked) drawSeries(surface, line, 2, RUN_STYLES[runIndex % RUN_STYLES.length].dash);
    else xs.forEach((x, i) => drawBar(surface, x, 0.85 * getBarWidth(), bottoms[i], (bottoms[i] += values[i]), color));
  }
  if (curve) drawSeries(getSurface(plot, "curve"), { xs, values: curve, color: CURVE_COLOR }, 1.3);
  const markerTop = plot.scales.y.max / 12;
  const failedXs = xs.filter((_, bin) => series.failed[bin]);
  for (const x of failedXs)
    drawPolyline(
      surface,
      [0, markerTop].map((y) => [x, y]),
      FAILED_COLOR,
      3,
    );
  drawEvents(surface, chart.runs, chart.axisName.startsWith(":"));
}

function updateTooltip() {
  const { left } = plot.cursor;
  const { frames, lines, curve, series, xs, axisName } = chart;
  tooltip.hidden = !(left >= 0 && frames.length);
  if (tooltip.hidden) return;
  const bin = clamp(Math.round((getFrameAt(left) - frames[0]) / series.bin), 0, frames.length - 1);
  const rows = lines
    .filter(({ values, runIndex }) => !runIndex && values[bin] > 0)
    .sort((a, b) => b.values[bin] - a.values[bin])
    .slice(0, 6)
    .map(({ color, name, values }) => [
      color,
      `${name} ${chart.isNucleus ? formatNumber(values[bin], 7) : formatPercent(values[bin])}`,
    ]);
  if (Number.isFinite(curve?.[bin])) rows.push([CURVE_COLOR, `${state.curve} ${formatNumber(curve[bin], 5)}`]);
  if (series.failed[bin]) rows.push([FAILED_COLOR, `${formatInteger(series.failed[bin])} failed`]);
  const title = joinParts([
    `${series.bin > 1 ? `${series.bin} frames from` : "Frame"} ${formatInteger(frames[bin])}`,
    axisName.startsWith(":") && xs[bin] !== null && `${getAxisLabel()} ${formatNumber(xs[bin], 5)}`,
  ]);
  tooltip.replaceChildren(
    createElement("b", {}, title),
    ...rows.map(([color, text]) => createElement("div", {}, createSwatch(color), text)),
  );
  tooltip.style.left = `${left > plot.over.clientWidth / 2 ? left - tooltip.offsetWidth - 10 : left + 10}px`;
}

function zoomToSelection() {
  const { left, width } = plot.select;
  if (width < 5) return;
  const [low, high] = [left, left + width].map((pixel) => plot.posToVal(pixel, "x"));
  const frames = chart.frames.filter(
    (_, bin) => chart.xs[bin] !== null && chart.xs[bin] >= low && chart.xs[bin] <= high,
  );
  plot.setSelect({ width: 0, height: 0 }, false);
  if (frames.length > 1) setState({ range: [frames[0], frames.at(-1) + chart.series.bin] });
}

const getRangeQuery = () => (state.range.length ? { first: state.range[0], last: state.range[1] } : {});

const fetchZoomedSeries = throttle(async () => {
  zoomedSeries = state.range.length ? await fetchRun("series", getRangeQuery()) : null;
  updateChart();
});

const fetchComparedRuns = throttle(async () => {
  const fetchSeries = async (name) => ({
    name,
    series: await fetchRun("series", {}, name),
    ...(await fetchApi(`runs/${encodeURIComponent(name)}`)),
  });
  if (!state.compare.length && !comparedRuns.length) return;
  comparedRuns = (await Promise.all(state.compare.map(fetchSeries))).filter(({ series, classes }) => series && classes);
  updateChart();
}, 1000);

async function listOtherRuns() {
  const names = ((await fetchApi("runs")) ?? [])
    .map(({ name }) => name)
    .filter((name) => name !== state.name && !state.compare.includes(name));
  setOptions($("compare"), [["", "Compare with…"], ...names.sort().map((name) => [name, name])], "");
}

function createComparedChip(name) {
  const onclick = () => setState({ compare: state.compare.filter((other) => other !== name) });
  return createElement("button", { title: "Remove this run from the chart", onclick });
}

function listCsvRows() {
  const { lines, axisName, curve, xs, frames, isNucleus } = chart;
  const columns = lines.map((line) => ({ ...line, name: `${isNucleus ? "nucleus" : "share"}_${line.name}` }));
  if (curve) columns.push({ runName: state.name, name: state.curve, xs, frames, values: curve });
  const rows = columns.flatMap((line) =>
    line.values.map((value, bin) => [line.runName, line.frames[bin], line.xs[bin], line.name, value]),
  );
  return [["run", "first_frame", axisName.replace(":", ""), "quantity", "value"], ...rows];
}

function getAxisLabel() {
  const [{ images }, { axisName }] = [state.run, chart];
  return (
    { frame: images ? "Image" : "Frame", step: "Step", time: images ? "Time (s)" : "Time" }[axisName] ??
    axisName.slice(1)
  );
}

function rebuildPlot() {
  const axes = [
    createAxis(getAxisLabel(), {
      space: 90,
      ...(["frame", "step"].includes(chart.axisName) && { incrs: INTEGER_STEPS }),
    }),
    chart.isNucleus
      ? createVerticalAxis("Particles", { incrs: INTEGER_STEPS, space: 24 })
      : createVerticalAxis("Share (%)", {
          values: (_, ticks) => ticks.map((tick) => formatNumber(100 * tick)),
          space: 24,
        }),
  ];
  if (chart.curve) axes.push(createVerticalAxis(state.curve, { scale: "curve", side: 1, grid: { show: false } }));
  plot?.destroy();
  plot = createPlot($("chart"), RANGES, drawContents, {
    axes,
    padding: [8, chart.curve ? 0 : 26, 0, 0],
    cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 5 } },
    hooks: { setCursor: [updateTooltip], setSelect: [zoomToSelection] },
  });
  plot.over.append(tooltip);
  plot.over.onclick = (event) => seekFrame(getFrameAt(event.offsetX));
}

function updateChart() {
  if (!state.run) return;
  chart = buildChart();
  const { series, curves, axisName, curve } = chart;
  setState({ comparedClasses: chart.comparedClasses });
  setOptions(
    $("axis"),
    chart.axisNames.map((name) => [name, name.replace(":", "")]),
    axisName,
  );
  setOptions(
    $("curve"),
    ["", ...curves.keys()].map((name) => [name, name || "none"]),
    curve ? state.curve : "",
  );
  const names = comparedRuns.map(({ name }) => name);
  syncChildren($("compared"), names, String, createComparedChip, (chip, name) => {
    const runIndex = names.indexOf(name) + 1;
    const style = RUN_STYLES[runIndex % RUN_STYLES.length];
    const hasHollowPoints = style.dash.length && !isMonotonic(chart.runs[runIndex].xs);
    chip.textContent = `${name}: ${style.name}${hasHollowPoints ? ", hollow" : ""} ×`;
  });
  $("chart-reset").hidden = !zoomedSeries;
  $("quantity").disabled = hasColumn("assemblies/label");
  const makeUp = series.nucleus.counts.length
    ? "in total (black) and by class"
    : "use --analyse clusters for its classes";
  $("chart-hint").textContent = $("chart-hint").title = joinParts([
    chart.isNucleus && `Largest ordered cluster; ${makeUp}`,
    series.bin > 1 ? `Means of ${formatInteger(series.bin)} frames; drag to zoom` : "Click to seek, drag to zoom",
  ]);
  const key = JSON.stringify([getAxisLabel(), chart.isNucleus, curve && state.curve]);
  if (key !== layoutKey) rebuildPlot();
  layoutKey = key;
  refreshPlot(plot);
}

bindControls("quantity", "axis", "curve");
bindChartButtons(
  "shares",
  () => ({
    nucleus: chart.isNucleus,
    axis: chart.axisName,
    curve: state.curve,
    hidden: [...state.hidden],
    compare: comparedRuns.map(({ name }) => name),
    ...getRangeQuery(),
  }),
  listCsvRows,
);
$("chart-reset").onclick = $("chart").ondblclick = () => setState({ range: [] });
$("compare").onfocus = listOtherRuns;
$("compare").onchange = ({ target: { value } }) =>
  value && setState({ compare: [...new Set([...state.compare, value])] });
subscribe(["name"], () => ([zoomedSeries, comparedRuns] = [null, []]));
subscribe(["range"], fetchZoomedSeries);
subscribe(["run", "compare"], fetchComparedRuns);
subscribe(["compare"], () => state.name === null || listOtherRuns());
subscribe(["run", "hidden", "quantity", "axis", "curve"], updateChart);
subscribe(["index", "follow"], () => plot?.redraw(false));
