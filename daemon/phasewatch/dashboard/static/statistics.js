// The class counts and size histograms of a run of images.

import { fetchRun, throttle } from "./api.js";
import {
  $,
  bindControls,
  createElement,
  createSwatch,
  formatCount,
  formatInteger,
  formatNumber,
  joinParts,
  setOptions,
} from "./dom.js";
import { bindChartButtons } from "./download.js";
import { createAxis, createPlot, createVerticalAxis, drawBar } from "./plot.js";
import { getLabelColor, getLabelName, state, subscribe, UNKNOWN } from "./state.js";

let plots = [];
let csvRows = [];

const getQuery = () =>
  state.scope === "run" ? { unit: state.unit, doubtful: state.doubtful } : { frame: state.frame.index };

/** Plot `counts` between numeric `edges`, or over bins with `names`. */
function addHistogram({ counts, names, edges = [...counts.keys(), counts.length] }, xLabel, yLabel) {
  const element = $("histograms").appendChild(
    createElement("div", { role: "img", ariaLabel: `Histogram of ${xLabel}` }),
  );
  const width = edges[1] - edges[0];
  const centers = counts.map((_, bin) => edges[bin] + width / 2);
  const getTickLabels = (plot) => {
    const binWidth = (plot.width - 70) / names.length;
    let freeX = -Infinity; // a label that would overlap the previous one is omitted
    return names.map((name, bin) => {
      const [left, right] = [-1, 1].map((side) => (bin + 0.5) * binWidth + side * 3.8 * name.length);
      if (left < freeX || right > plot.width - 55) return "";
      freeX = right + 4;
      return name;
    });
  };
  const axes = [
    createAxis(xLabel, { grid: { show: false }, ...(names && { splits: () => centers, values: getTickLabels }) }),
    createVerticalAxis(yLabel, { filter: (_, ticks) => ticks.map((tick) => (tick % 1 ? null : tick)) }),
  ];
  const ranges = { x: () => [edges[0], edges.at(-1)], y: () => [0, 1.05 * Math.max(...counts)] };
  const drawBars = (surface) =>
    centers.forEach((x, bin) => drawBar(surface, x, 0.9 * width, 0, counts[bin], "#6b7a90"));
  plots.push(createPlot(element, ranges, drawBars, { axes }));
}

/** Return the class counts, then the histograms. A bin of assembly sizes includes both of its limits. */
function listCsvRows({ particles, assemblies = [], diameter, size, gyration, unit }) {
  const names = [...state.run.classes, "unknown"];
  const listCounts = (noun, counts) => counts.map((count, label) => [`${noun}_${names[label]}`, null, null, count]);
  const listBins = (quantity, histogram) =>
    histogram?.counts.map((count, bin) => {
      const limits = histogram.names?.[bin].split("–").map(Number) ?? histogram.edges.slice(bin, bin + 2);
      return [quantity, limits[0], limits.at(-1), count];
    }) ?? [];
  return [
    ["quantity", "from", "to", "count"],
    ...listCounts("assemblies", assemblies),
    ...listCounts("particles", particles),
    ...listBins(`diameter_${unit}`, diameter),
    ...listBins("assembly_size", size),
    ...listBins(`gyration_${unit}`, gyration),
  ];
}

function updateCounts({ particles, assemblies, cut, marginal, images }) {
  const { run } = state;
  const columns = Object.entries({ Assemblies: assemblies, Particles: particles }).filter(([, counts]) =>
    counts?.some(Boolean),
  );
  const createRow = (tag, heading, cells) =>
    createElement("tr", {}, createElement(tag, {}, ...heading), ...cells.map((cell) => createElement(tag, {}, cell)));
  const caption = joinParts([
    images > 1 && formatCount(images, "image"),
    cut && `${formatInteger(cut)} cut by the border`,
    marginal && `${formatInteger(marginal)} with a marginal contact`,
  ]);
  const emptyText =
    state.scope !== "run" && state.frame?.error
      ? "This file failed, so it was not analysed."
      : "No particles were detected.";
  const rows = [...run.classes.keys(), ...(assemblies ? [] : [UNKNOWN])].map((label) => {
    const cells = columns.map(([, counts]) => formatInteger(counts.at(label)));
    return createRow("td", [createSwatch(getLabelColor(run, label)), getLabelName(run, label)], cells);
  });
  $("counts").replaceChildren(
    createElement("caption", { className: "muted" }, columns.length ? caption : emptyText),
    createRow(
      "th",
      ["Class"],
      columns.map(([name]) => name),
    ),
    ...rows,
  );
}

const updateStatistics = throttle(async () => {
  if (!state.run?.images || !state.frame) return;
  const statistics = await fetchRun("statistics", getQuery());
  if (!statistics) return;
  updateCounts(statistics);
  for (const plot of plots) plot.destroy();
  [plots, csvRows] = [[], listCsvRows(statistics)];
  const units = Object.entries(statistics.units).map(([unit, count]) => [
    unit,
    `${unit}: ${formatCount(count, "particle")}`,
  ]);
  setOptions($("unit"), units, statistics.unit);
  $("unit").hidden = units.length < 2;
  $("doubtful-label").hidden = state.scope !== "run" || !state.run.doubtful;
  $("histograms").replaceChildren();
  const { diameter, size, gyration, unit, images, measured_images: measuredCount } = statistics;
  const formatDetail = ({ median }) =>
    `(${unit}), median ${formatNumber(median)}${measuredCount < images ? `; ${formatCount(measuredCount, "image")}` : ""}`;
  if (diameter) addHistogram(diameter, `Particle diameter ${formatDetail(diameter)}`, "Uncut particles");
  if (size) addHistogram(size, "Particles in an assembly", "Assemblies");
  else if (gyration) addHistogram(gyration, `Radius of gyration ${formatDetail(gyration)}`, "Assemblies");
}, 200);

bindControls("scope", "unit", "doubtful");
bindChartButtons("sizes", getQuery, () => csvRows);
subscribe(["run", "frame", "scope", "unit", "doubtful"], updateStatistics);
