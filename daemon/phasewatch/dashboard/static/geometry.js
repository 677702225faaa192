// Selects the particles that the 3D view draws, and computes their sizes and colors.

import { computeParticleColors, packHex } from "./colors.js";
import { state } from "./state.js";

const UNSELECTED_COLOR = packHex("#e8ebf0");

const getDistance = (positions, row, [x, y, z]) =>
  Math.sqrt((positions[3 * row] - x) ** 2 + (positions[3 * row + 1] - y) ** 2 + (positions[3 * row + 2] - z) ** 2);

/** Return the bounding box, centroid, bounding radius and mean particle spacing of a frame. */
export function computeExtent({ position, dimensions, particles }) {
  const count = position.length / 3;
  const [low, high, center, lengths] = [[], [], [], []];
  for (let axis = 0; axis < 3; axis++) {
    let [min, max, sum, squaredSum] = [Infinity, -Infinity, 0, 0];
    for (let offset = axis; offset < position.length; offset += 3) {
      const value = position[offset];
      if (value < min) min = value;
      if (value > max) max = value;
      sum += value;
      squaredSum += value * value;
    }
    [low[axis], high[axis], center[axis]] = count ? [min, max, sum / count] : [0, 0, 0];
    lengths[axis] = Math.sqrt(12 * Math.max(squaredSum / count - center[axis] ** 2, 0)); // of a box with this variance
  }
  let radius = 0;
  for (let row = 0; row < count; row++) radius = Math.max(radius, getDistance(position, row, center));
  const sides = lengths.slice(0, dimensions).filter((length) => length > 0);
  const spacing = sides.length ? (sides.reduce((a, b) => a * b) / particles) ** (1 / sides.length) : 1;
  return { low, high, center, radius, spacing };
}

/** Return a predicate for the rows below `state.depth`, or with `state.thin` for one layer at that depth. */
function createCutFilter(positions, extent) {
  const { cut, depth, thin } = state;
  if (cut === "") return () => true;
  const axis = Number(cut);
  const [low, high] = cut === "radial" ? [0, extent.radius] : [extent.low[axis], extent.high[axis]];
  const top = low + depth * (high - low) * 1.0001;
  const bottom = thin ? top - 1.2 * extent.spacing : -Infinity;
  return (row) => {
    const value = cut === "radial" ? getDistance(positions, row, extent.center) : positions[3 * row + axis];
    return value <= top && value >= bottom;
  };
}

/** Return the vertex buffers. Unselected particles are small and gray, so that they do not hide the selection. */
export function buildParticleBuffers(extent) {
  const { frame, selection, size } = state;
  const colors = computeParticleColors();
  const passesCut = createCutFilter(frame.position, extent);
  const defaultRadius = 0.5 * extent.spacing * (frame.particles / Math.max(colors.length, 1)) ** (1 / frame.dimensions);
  const rows = new Int32Array(colors.length);
  const [positions, radii] = [new Float32Array(frame.position.length), new Float32Array(colors.length)];
  let count = 0;
  for (let row = 0; row < colors.length; row++) {
    if (!colors[row] || !passesCut(row)) continue;
    const isUnselected = selection && !selection[row];
    for (let axis = 0; axis < 3; axis++) positions[3 * count + axis] = frame.position[3 * row + axis];
    radii[count] = (frame.radius?.[row] > 0 ? frame.radius[row] : defaultRadius) * size * (isUnselected ? 0.12 : 1);
    colors[count] = isUnselected ? UNSELECTED_COLOR : colors[row];
    rows[count++] = row;
  }
  const colorBytes = new Uint8Array(colors.buffer, 0, 4 * count);
  return { count, rows, positions: positions.subarray(0, 3 * count), radii: radii.subarray(0, count), colorBytes };
}

/** Return the two end points of each edge of a frame's cell. */
export function computeCellEdges({ cell, origin, dimensions }) {
  const getCorner = (bits) =>
    origin.map((start, axis) => cell.reduce((sum, vector, bit) => sum + ((bits >> bit) & 1) * vector[axis], start));
  const points = [];
  for (let bits = 0; cell && bits < 2 ** dimensions; bits++) {
    for (let bit = 0; bit < dimensions; bit++) {
      if (!(bits & (1 << bit))) points.push(getCorner(bits), getCorner(bits | (1 << bit)));
    }
  }
  return points;
}
