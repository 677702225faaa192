// The geometry and the pixels of the planar sections through an image or a stack. Axes are 0, 1 and 2 for x, y and z.

import { fetchRun, getRunUrl } from "./api.js";
import { clamp } from "./dom.js";
import { state } from "./state.js";

const CAPTION_HEIGHT = 20;
const GAP = 8;
const MIN_CAPTION_WIDTH = 130;
const OVERVIEW_SIDE = 2048;
const MAX_DETAIL_SIDE = 4096;

// The axes that point right and down in each section, and its normal.
const PLANES = [
  { name: "xy", axes: [0, 1], normal: 2 },
  { name: "zy", axes: [2, 1], normal: 0 },
  { name: "xz", axes: [0, 2], normal: 1 },
];

let cachedLayers = new Map(); // promises by request; only those of the last picture

async function fetchLayer(path, query) {
  const layer = await fetchRun(path, { ...query, binary: true });
  if (!layer) return null;
  const [height, width] = layer.arrays[0].shape;
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let i = 0; i < pixels.length; i++) pixels[i] = 0xff000000 + 0x010101 * layer.pixels[i];
  return { ...layer, bitmap: await createImageBitmap(image) };
}

/** Return the drawn overlay file in the form of a layer, for a frame without display pixels. */
async function fetchDrawnOverlay(path, query) {
  const image = Object.assign(new Image(), { src: getRunUrl(path, query) });
  try {
    await image.decode();
  } catch {
    return null; // the socket's close handler reports a lost connection
  }
  const shape = [1, image.naturalHeight, image.naturalWidth];
  return { bitmap: image, window: [0, 0, 1, 1], image_shape: shape, voxel: [1, 1, 1], slice: 0 };
}

/**
 * Return `{ frame, shape, voxel, region, sections }` for the current view, or null without a picture. Each section has
 * `layers`: an overview, and the visible part at full resolution if the overview is reduced.
 */
export async function fetchPicture(viewport) {
  const { frame, slices, name } = state;
  if (!frame?.has_pixels && !frame?.overlay) return null;
  const layers = new Map();
  const getLayer = async (query) => {
    const [route, request] = frame.has_pixels ? ["pixels", fetchLayer] : ["overlay", fetchDrawnOverlay];
    const key = JSON.stringify([name, frame.stored, query]);
    layers.set(key, cachedLayers.get(key) ?? request(`frames/${frame.index}/${route}`, query));
    return (await layers.get(key)) ?? void layers.delete(key);
  };
  const fetchSection = async (plane) => {
    const query = { plane: plane.name, ...(slices.length && { slice: slices[plane.normal] }) };
    const overview = await getLayer(frame.has_pixels ? { ...query, side: OVERVIEW_SIDE } : { stored: frame.stored });
    return overview && { ...plane, query, slice: overview.slice, layers: [overview] };
  };
  const isStack = frame.has_pixels && frame.dimensions === 3;
  const sections = await Promise.all(PLANES.slice(0, isStack ? 3 : 1).map(fetchSection));
  if (!sections.every(Boolean)) return null;
  const { image_shape: shape, voxel, region } = sections[0].layers[0];
  const picture = { frame, shape: shape.toReversed(), voxel: voxel.toReversed(), region, sections };
  for (const { section, size, window } of layOutPanes(picture, viewport).panes) {
    if (!section.layers[0].is_reduced || state.overlayView[0] === 1) continue;
    const [left, top, right, bottom] = window;
    const side = clamp(Math.ceil(2 * Math.max(...size)), 1, MAX_DETAIL_SIDE);
    const detail = await getLayer({ ...section.query, left, top, right, bottom, side });
    if (detail) section.layers.push(detail);
  }
  cachedLayers = layers;
  return picture;
}

/** Return the scale at which a stack's sections fit, and their origins: xz is below xy, or in one row with it. */
function arrangeSections([x, y, z], width, height) {
  const getFreeWidth = (gapCount) => width - gapCount * GAP;
  const cornerScale = Math.min(
    getFreeWidth(1) / (x + z),
    Math.max(getFreeWidth(1) - MIN_CAPTION_WIDTH, width / 2) / x,
    (height - 2 * CAPTION_HEIGHT) / (y + z),
  );
  const rowScale = Math.min(getFreeWidth(2) / (2 * x + z), (height - CAPTION_HEIGHT) / Math.max(y, z));
  const isRow = rowScale > cornerScale && rowScale * Math.min(x, z) > MIN_CAPTION_WIDTH;
  const scale = isRow ? rowScale : cornerScale;
  const xz = isRow ? [(x + z) * scale + 2 * GAP, CAPTION_HEIGHT] : [0, y * scale + 2 * CAPTION_HEIGHT];
  return { scale, origins: { xy: [0, CAPTION_HEIGHT], zy: [x * scale + GAP, CAPTION_HEIGHT], xz } };
}

/**
 * Fit the sections of a picture into a viewport, at one scale. Return the total `size`, the `scale` in pixels per unit
 * of length, the `center` in fractions of each axis, and a pane for each section. All pixels are CSS pixels.
 */
export function layOutPanes({ shape, voxel, sections }, { clientWidth, clientHeight }) {
  const viewport = [clientWidth, clientHeight].map((length) => Math.max(length, 100)); // it may still be hidden
  const extent = shape.map((count, axis) => count * voxel[axis]);
  const [zoom, ...center] = state.overlayView;
  const isStack = sections.length > 1;
  const fit = isStack
    ? arrangeSections(extent, ...viewport)
    : { scale: Math.min(viewport[0] / extent[0], viewport[1] / extent[1]), origins: { xy: [0, 0] } };
  const scale = zoom * fit.scale;
  // A zoomed image grows to fill the viewport, whereas the sections of a stack keep their size.
  const spans = extent.map((length, axis) => (isStack ? 1 / zoom : Math.min(viewport[axis % 2] / length / scale, 1)));
  const starts = spans.map((span, axis) => clamp(center[axis] - span / 2, 0, 1 - span));
  const panes = sections.map((section) => {
    const { axes, name } = section;
    const origin = fit.origins[name];
    const fromFraction = (i, fraction) => origin[i] + (fraction - starts[axes[i]]) * extent[axes[i]] * scale;
    const [x, y] = axes.map((axis, i) => (value) => fromFraction(i, (value + voxel[axis] / 2) / extent[axis]));
    return {
      section,
      origin,
      size: axes.map((axis) => spans[axis] * extent[axis] * scale),
      window: [0, 1].flatMap((end) => axes.map((axis) => Math.min(starts[axis] + end * spans[axis], 1))),
      fromFraction,
      toFraction: (i, pixel) => starts[axes[i]] + (pixel - origin[i]) / (extent[axes[i]] * scale),
      x, // from positions to pixels
      y,
    };
  });
  const minSize = [isStack ? MIN_CAPTION_WIDTH : 1, 1];
  const getEnd = (i) => Math.max(...panes.map(({ origin, size }) => origin[i] + Math.max(size[i], minSize[i])));
  return { size: [0, 1].map(getEnd), scale, center: starts.map((start, axis) => start + spans[axis] / 2), panes };
}
