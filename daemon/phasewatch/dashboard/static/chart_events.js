// Marks the events and the current frame on the chart.

import { getFont } from "./canvas.js";
import { clamp } from "./dom.js";
import { state } from "./state.js";

/** Interpolate linearly in a table with increasing `inputs`, and extrapolate beyond its ends. */
export function interpolate(value, inputs, outputs) {
  if (inputs.length < 2) return outputs[0] + value - inputs[0];
  const i = clamp(
    inputs.findLastIndex((input) => input <= value),
    0,
    inputs.length - 2,
  );
  return outputs[i] + ((value - inputs[i]) / (inputs[i + 1] - inputs[i] || 1)) * (outputs[i + 1] - outputs[i]);
}

/** Return a function from a frame index of `run` to its x pixel. A scalar axis cannot be extrapolated. */
function createFrameLocator({ xs: allXs, series }, x, isScalar) {
  const [frames, xs] = [series.axes.frame, allXs].map((values) => values.filter((_, bin) => allXs[bin] !== null));
  return (frame) => Math.round(x(interpolate(isScalar ? clamp(frame, frames[0], frames.at(-1)) : frame, frames, xs)));
}

/** `runs` has `{ name, events, series, xs }` for the open run and then for each compared one. */
export function drawEvents({ context, box: { top, height, left, width }, x }, runs, isScalar) {
  const fillRect = (color, ...rect) => Object.assign(context, { fillStyle: color }).fillRect(...rect);
  if (!state.follow) fillRect("#1c2330", createFrameLocator(runs[0], x, isScalar)(state.index) - 1, top, 2, height);
  const markers = runs.flatMap((run) => {
    const [getPixel, frames] = [createFrameLocator(run, x, isScalar), run.series.axes.frame];
    const events = run.events.filter(
      ({ onset, confirmed }) => confirmed >= frames[0] && onset < frames.at(-1) + run.series.bin,
    );
    return events.map(({ kind, onset, midpoint, confirmed }) => ({
      text: runs.length > 1 ? `${run.name}: ${kind}` : kind,
      band: [getPixel(onset), top, getPixel(confirmed) - getPixel(onset), height],
      midpoint: getPixel(midpoint),
    }));
  });
  Object.assign(context, { font: getFont(11), textBaseline: "top", textAlign: "left" });
  for (const { band } of markers) fillRect("#1c233012", ...band);
  let minLabelX = left;
  for (const { text, midpoint } of markers.sort((a, b) => a.midpoint - b.midpoint)) {
    for (let y = top; y < top + height; y += 6) fillRect("#5b6575", midpoint, y, 1, 3);
    const labelWidth = context.measureText(text).width + 6;
    const labelX = Math.min(Math.max(midpoint, minLabelX), left + width - labelWidth);
    if (midpoint < left || midpoint > left + width || labelX < minLabelX || labelX > midpoint + labelWidth) continue;
    fillRect("#5b6575", labelX, top, labelWidth, 14);
    Object.assign(context, { fillStyle: "white" }).fillText(text, labelX + 3, top + 2);
    minLabelX = labelX + labelWidth + 2;
  }
}
