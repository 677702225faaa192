// Draws a frame's detections on one section of its image.

import { drawPath, drawPolyline, drawRing } from "./canvas.js";
import { computeParticleColors, fadeColor, formatCssColor, packHex } from "./colors.js";
import { getLabelColor, state } from "./state.js";

const isDark = (color) => (color & 255) + 2 * ((color >> 8) & 255) + ((color >> 16) & 255) / 2 < 260;

/** Return `{ row, x, y, radius }` for each visible particle's section with `pane`, in CSS pixels. */
export function listDiscs({ frame, voxel }, { section, origin, size, ...pane }, scale) {
  const { axes, normal, slice } = section;
  const discs = [];
  for (let row = 0; row < frame.label.length; row++) {
    const sphereRadius = frame.radius?.[row] > 0 ? frame.radius[row] : 2 * voxel[0];
    const distance = frame.position[3 * row + normal] - slice * voxel[normal];
    const radius = scale * Math.sqrt(sphereRadius ** 2 - distance ** 2);
    if (!(radius > 0) || state.hidden.has(frame.label[row])) continue;
    const [x, y] = [pane.x(frame.position[3 * row + axes[0]]), pane.y(frame.position[3 * row + axes[1]])];
    const isInside = [x, y].every((value, i) => value + radius > origin[i] && value - radius < origin[i] + size[i]);
    if (isInside) discs.push({ row, x, y, radius });
  }
  return discs;
}

function addCircle(path, x, y, radius) {
  path.moveTo(x + radius, y);
  path.arc(x, y, radius, 0, 2 * Math.PI);
}

/** Draw `discs` in the packed `color`. A dot marks an uncertain particle. */
function drawDiscs(context, frame, discs, color) {
  const [circles, dots] = [new Path2D(), new Path2D()];
  for (const { row, x, y, radius } of discs) {
    addCircle(circles, x, y, radius);
    if (frame.uncertain[row]) addCircle(dots, x, y, radius / 5 + 0.3);
  }
  const style = formatCssColor(color);
  const lineWidth = Math.min(Math.max(...discs.slice(0, 100).map(({ radius }) => radius)) / 5 + 0.3, 2.2);
  if (state.markers === "discs") return Object.assign(context, { fillStyle: style }).fill(circles);
  if (isDark(color)) Object.assign(context, { strokeStyle: "#ffffffb0", lineWidth: 1.7 * lineWidth }).stroke(circles);
  Object.assign(context, { strokeStyle: style, fillStyle: style, lineWidth }).stroke(circles);
  context.fill(dots);
}

/** Draw the path of each of `discs` through the preceding frames. */
function drawTrails(context, { trail, label }, discs, { section: { axes }, x, y }) {
  const path = new Path2D();
  for (const disc of discs) {
    path.moveTo(disc.x, disc.y);
    for (let offset = 3 * disc.row; offset < trail.length; offset += 3 * label.length) {
      if (!Number.isNaN(trail[offset])) path.lineTo(x(trail[offset + axes[0]]), y(trail[offset + axes[1]]));
    }
  }
  Object.assign(context, { lineWidth: 1.3, lineJoin: "round" }).stroke(path);
}

export function drawMarkers(context, picture, pane, scale) {
  const { frame } = picture;
  const { run, hidden, particleId, track } = state;
  const selection = frame === state.frame && state.selection;
  const [discs, colors] = [listDiscs(picture, pane, scale), computeParticleColors(frame)];
  const getColor = ({ row }) => (selection && !selection[row] ? fadeColor(colors[row]) : colors[row]);
  for (const [color, group] of Map.groupBy(discs, getColor)) {
    drawDiscs(context, frame, group, color);
    context.strokeStyle = formatCssColor(color);
    if (frame.trail && state.coloring === ":track") drawTrails(context, frame, group, pane);
  }
  const surface = { context, x: pane.x, y: pane.y };
  for (const { label, vertices } of frame.outlines ?? []) {
    if (!hidden.has(label)) drawPolyline(surface, [...vertices, vertices[0]], getLabelColor(run, label), 2);
  }
  const picked = discs.find(({ row }) => frame.id[row] === particleId);
  if (picked) drawRing(context, picked.x, picked.y, picked.radius + 4);
  if (track?.id === particleId) {
    const points = track.position.map((position) => pane.section.axes.map((axis) => position[axis]));
    drawPath(surface, points, track.frames, (i) => packHex(getLabelColor(run, track.label[i])));
  }
}
