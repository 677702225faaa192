// Drawing on a 2D canvas. A surface is `{ context, box, x, y }`, where `x` and `y` convert to CSS pixels.

import { formatCssColor, packHex } from "./colors.js";
import { formatNumber } from "./dom.js";
import { PIXEL_RATIO } from "./resolution.js";

const MAX_ANTIALIASED_POINTS = 6000; // more are written directly to a pixel buffer, which is 50 times faster
const MAX_ARROWHEADS = 40;
const scratchCanvas = document.createElement("canvas");

export const getFont = (size = 12) => `${size}px system-ui, sans-serif`;

/** Clear `canvas` and give it a size in CSS pixels. Return its context, which takes CSS pixels too. */
export function resizeCanvas(canvas, width, height) {
  [width, height] = [width, height].map(Math.ceil);
  Object.assign(canvas, { width: width * PIXEL_RATIO, height: height * PIXEL_RATIO });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const context = canvas.getContext("2d");
  context.scale(PIXEL_RATIO, PIXEL_RATIO);
  return context;
}

/** Draw a point of `radius` CSS pixels at each (xs[i], ys[i]) whose packed color `getColor(i)` is not 0. */
export function drawPoints({ context, box, x, y }, xs, ys, getColor, radius, isHollow = false) {
  if (xs.length <= MAX_ANTIALIASED_POINTS) {
    context.lineWidth = 0.9;
    for (let i = 0; i < xs.length; i++) {
      if (!getColor(i)) continue;
      context.fillStyle = context.strokeStyle = formatCssColor(getColor(i));
      context.beginPath();
      context.arc(x(xs[i]), y(ys[i]), radius, 0, 2 * Math.PI);
      if (isHollow) context.stroke();
      else context.fill();
    }
    return;
  }
  const [width, height] = [box.left + box.width, box.top + box.height].map((length) => Math.ceil(PIXEL_RATIO * length));
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const side = Math.max(Math.round(2 * PIXEL_RATIO * radius), 1);
  for (let i = 0; i < xs.length; i++) {
    const left = Math.round(PIXEL_RATIO * (x(xs[i]) - radius));
    const top = Math.round(PIXEL_RATIO * (y(ys[i]) - radius));
    const color = getColor(i);
    if (!(color && left >= 0 && top >= 0 && left + side <= width && top + side <= height)) continue;
    for (let row = top; row < top + side; row++) {
      for (let column = left; column < left + side; column++) pixels[row * width + column] = color;
    }
  }
  Object.assign(scratchCanvas, { width, height }).getContext("2d").putImageData(image, 0, 0);
  context.drawImage(scratchCanvas, 0, 0, width / PIXEL_RATIO, height / PIXEL_RATIO);
}

/** Draw a line through `points`, with a gap at each one that has a null coordinate. */
export function drawPolyline({ context, x, y }, points, color, width, dash = []) {
  let isConnected = false;
  context.beginPath();
  for (const point of points) {
    const isValid = !point.includes(null);
    if (isValid && !isConnected) context.moveTo(x(point[0]) - 0.01, y(point[1])); // an isolated point becomes a dot
    if (isValid) context.lineTo(x(point[0]), y(point[1]));
    isConnected = isValid;
  }
  Object.assign(context, {
    strokeStyle: color,
    lineWidth: width,
    lineJoin: "round",
    lineCap: "round",
  });
  context.setLineDash(dash);
  context.stroke();
  context.setLineDash([]);
}

/** Draw each `{ text, point }` of `labels`, unless it would be cut off or overlap an earlier one. */
export function drawLabels({ context, box: area, x, y }, labels) {
  const boxes = [];
  Object.assign(context, {
    font: `600 ${getFont(11)}`,
    textAlign: "center",
    textBaseline: "middle",
    lineJoin: "round",
  });
  Object.assign(context, { fillStyle: "#1c2330", strokeStyle: "white", lineWidth: 3.5 });
  for (const { text, point } of labels) {
    const box = { x: x(point[0]), y: y(point[1]), halfWidth: context.measureText(text).width / 2 };
    const overlaps = (other) =>
      Math.abs(other.x - box.x) < other.halfWidth + box.halfWidth && Math.abs(other.y - box.y) < 13;
    const isCut = area && Math.abs(box.x - area.left - area.width / 2) + box.halfWidth > area.width / 2;
    if (isCut || boxes.some(overlaps)) continue;
    boxes.push(box);
    context.strokeText(text, box.x, box.y);
    context.fillText(text, box.x, box.y);
  }
}

/** Draw a particle's path through `points`, with arrowheads and some of the indices `frames`. */
export function drawPath(surface, points, frames, getColor) {
  const { context, x, y } = surface;
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis] ?? NaN));
  drawPolyline(surface, points, "#ffffff80", 2.5); // for a dark image
  drawPolyline(surface, points, "#1c233090", 1);
  drawPoints(surface, xs, ys, () => packHex("#1c2330"), 2.6);
  drawPoints(surface, xs, ys, getColor, 1.8);
  context.fillStyle = "#1c2330";
  for (let i = 1; i < points.length; i += Math.ceil(points.length / MAX_ARROWHEADS)) {
    const [dx, dy] = [x(xs[i]) - x(xs[i - 1]), y(ys[i]) - y(ys[i - 1])];
    if (!(Math.hypot(dx, dy) > 16)) continue;
    context.save();
    context.translate(x(xs[i]) - dx / 2, y(ys[i]) - dy / 2);
    context.rotate(Math.atan2(dy, dx));
    context.fill(new Path2D("M 4 0 L -3 3 L -3 -3 Z"));
    context.restore();
  }
  const stride = Math.ceil(points.length / 8);
  const rows = [0, points.length - 1, ...points.keys().filter((row) => row % stride === 0)].filter(
    (row) => row in points,
  );
  const labels = rows.map((row) => ({ text: `frame ${frames[row]}`, point: [xs[row], ys[row]] }));
  drawLabels({ ...surface, y: (value) => y(value) - 14 }, labels);
}

/** Mark the picked particle. */
export function drawRing(context, x, y, radius) {
  for (const [strokeStyle, width] of Object.entries({ white: 0.6, "#1c2330": 0.3 })) {
    Object.assign(context, { strokeStyle, lineWidth: width * Math.min(radius, 8) });
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.stroke();
  }
}

/** Draw the axes x, y and z from the pixel (`left`, `top`), each along its unit vector in `directions`. */
export function drawAxes(context, left, top, directions) {
  const labels = [];
  const surface = { context, x: (dx) => left + dx, y: (dy) => top + dy };
  const points = directions.flatMap(([dx, dy], axis) => {
    if (Math.hypot(dx, dy) < 0.1) return [];
    labels.push({ text: "xyz"[axis], point: [28 * dx, 28 * dy] });
    return [0, 20].map((length) => [length * dx, length * dy]);
  });
  drawPolyline(surface, points, "white", 3); // for a dark image
  drawPolyline(surface, points, "#434c5a", 1.2);
  drawLabels(surface, labels);
}

/** Draw a scale bar in the corner (`right`, `bottom`), given the `scale` in pixels per `unit`. */
export function drawScaleBar(context, right, bottom, scale, unit, maxWidth = 100) {
  const decade = 10 ** Math.floor(Math.log10(maxWidth / scale));
  const length = decade * [5, 2, 1].find((factor) => factor * decade * scale <= 1.00001 * maxWidth);
  const text =
    unit === "nm" && length >= 1000
      ? `${formatNumber(length / 1000)} µm`
      : `${formatNumber(length)} ${unit || `length unit${length === 1 ? "" : "s"}`}`;
  Object.assign(context, { font: getFont(12), textAlign: "center", textBaseline: "middle", fillStyle: "#ffffffd8" });
  const width = Math.max(length * scale, context.measureText(text).width) + 10;
  const center = right - 5 - width / 2;
  context.fillRect(center - width / 2, bottom - 31, width, 26);
  context.fillStyle = "#1c2330";
  context.fillRect(center - (length * scale) / 2, bottom - 26, length * scale, 2.5);
  context.fillText(text, center, bottom - 14);
}
