// uPlot axes in the page's style.

import { formatNumber } from "./dom.js";
import { PIXEL_RATIO } from "./resolution.js";
import uPlot from "./vendor/uplot.js";

const GRID = { stroke: "#eef0f3", width: 1 };
const FONT = "12px system-ui, sans-serif";

export const createAxis = (label, options = {}) => ({
  label,
  values: (_, ticks) => ticks.map((tick) => (tick === null ? "" : formatNumber(tick, 10))),
  labelSize: 18,
  size: 26,
  gap: 3,
  stroke: "#5b6575",
  font: FONT,
  labelFont: FONT,
  grid: GRID,
  ticks: { ...GRID, size: 4 },
  ...options,
});

/** Return an axis as wide as its longest tick label. */
export function createVerticalAxis(label, options = {}) {
  const size = (_, values) => 14 + 7 * Math.max(3, ...(values ?? []).map((value) => String(value).length));
  return createAxis(label, { size, ...options });
}

/**
 * Return a plot that fills `element`, with a scale for each entry of `ranges`: "x", "y" and any others, each a function
 * that returns the limits. `draw(surface)` draws the contents; `getSurface(plot, scale)` gives another y scale's.
 */
export function createPlot(element, ranges, draw, options) {
  const getSize = () => ({ width: element.clientWidth || 300, height: element.clientHeight || 150 });
  const names = Object.keys(ranges);
  const drawClipped = (plot) => {
    const surface = getSurface(plot);
    const { context, box } = surface;
    context.save();
    context.scale(PIXEL_RATIO, PIXEL_RATIO);
    context.beginPath();
    context.rect(box.left, box.top, box.width, box.height);
    context.clip();
    draw(surface);
    context.restore();
  };
  const configuration = {
    ...getSize(),
    legend: { show: false },
    cursor: { show: false },
    padding: [8, 16, 0, 0],
    scales: Object.fromEntries(names.map((name) => [name, { time: false, range: ranges[name] }])),
    series: names.map((scale) => ({ scale, paths: () => null, points: { show: false } })),
    ...options,
    hooks: { draw: [drawClipped], destroy: [() => observer.disconnect()], ...options.hooks },
  };
  const plot = new uPlot(
    configuration,
    names.map(() => [0, 1]),
    element,
  );
  const observer = new ResizeObserver(() => plot.setSize(getSize()));
  observer.observe(element);
  return plot;
}

export function getSurface({ ctx: context, bbox, scales }, yScale = "y") {
  const box = Object.fromEntries(Object.entries(bbox).map(([key, pixels]) => [key, pixels / PIXEL_RATIO]));
  const [{ min: left, max: right }, { min: bottom, max: top }] = [scales.x, scales[yScale]];
  const x = (value) => box.left + ((value - left) * box.width) / (right - left);
  const y = (value) => box.top + ((top - value) * box.height) / (top - bottom);
  return { context, box, x, y };
}

/** Recompute the ranges of `plot`, and redraw it. */
export const refreshPlot = (plot) => plot.setData(plot.data);

/** Draw a bar of `width` centered on `center`, from `bottom` to `top`. */
export function drawBar({ context, x, y }, center, width, bottom, top, color) {
  context.fillStyle = color;
  context.fillRect(x(center - width / 2), y(top), x(width) - x(0), y(bottom) - y(top));
}
