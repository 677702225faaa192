// The 3D view. Each particle is a point sprite, shaded as a sphere.

import { drawAxes, drawPath, drawRing, drawScaleBar, resizeCanvas } from "./canvas.js";
import { packHex } from "./colors.js";
import { saveCanvases } from "./download.js";
import { $, bindControls, clamp, createElement, formatInteger } from "./dom.js";
import { buildParticleBuffers, computeCellEdges, computeExtent } from "./geometry.js";
import { bindGestures } from "./gestures.js";
import { PIXEL_RATIO, SCREEN_PIXEL_RATIO } from "./resolution.js";
import { DEFAULT_POINTS, getLabelColor, setState, state, subscribe } from "./state.js";
import * as three from "./vendor/three.js";

// The direction towards the camera, and the one that points up. Those of images match the overlay's sections.
// prettier-ignore
const SIMULATION_VIEWS = {
  oblique: [[1, 0.55, 0.5], [0, 0, 1]],
  x: [[1, 0, 0], [0, 0, 1]],
  y: [[0, 1, 0], [0, 0, 1]],
  z: [[0, 0, 1], [0, 1, 0]],
};
// prettier-ignore
const IMAGE_VIEWS = {
  oblique: [[0.35, -0.3, -1], [0, -1, 0]],
  x: [[1, 0, 0], [0, -1, 0]],
  y: [[0, 1, 0], [0, 0, -1]],
  z: [[0, 0, -1], [0, -1, 0]],
};

const vertexShader = `
  attribute vec4 rgba;
  attribute float radius;
  uniform float pixelsPerUnit;
  varying vec3 baseColor;
  void main() {
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
    gl_PointSize = max(2.0 * radius * pixelsPerUnit, 1.5);
    baseColor = mix(rgba.rgb, vec3(1.0), 0.4 * smoothstep(-0.2, 0.6, gl_Position.z)); // depth cue
  }`;
const fragmentShader = `
  varying vec3 baseColor;
  void main() {
    vec2 offset = 2.0 * gl_PointCoord - 1.0;
    float squaredRadius = dot(offset, offset);
    if (squaredRadius > 1.0) discard;
    float light = max(dot(vec3(offset, sqrt(1.0 - squaredRadius)), vec3(-0.33, -0.44, 0.83)), 0.0);
    gl_FragColor = vec4(baseColor * (0.55 + 0.5 * light) + 0.3 * pow(light, 24.0), 1.0);
  }`;
const uniforms = { pixelsPerUnit: { value: 1 } };
const spheres = new three.Points(undefined, new three.ShaderMaterial({ uniforms, vertexShader, fragmentShader }));
const cellLines = new three.LineSegments(undefined, new three.LineBasicMaterial({ color: "#8b94a3" }));
const scene = new three.Scene().add(spheres, cellLines);
const camera = new three.OrthographicCamera();
spheres.frustumCulled = cellLines.frustumCulled = false;

let renderer; // null if the browser has no WebGL
let extent = null;
let buffers = null;
let bounds = null; // { center, radius }, kept while frames differ little, so that the view does not jitter
let view = null; // { back, up, zoom, offset }; `back` points to the camera
let isRenderPending = false;

const createVector = (...values) => new three.Vector3(...values);
const getRight = () => createVector().crossVectors(view.up, view.back);
const getTarget = () => bounds.center.clone().add(view.offset);
const getScale = () => (view.zoom * Math.min($("scene").clientWidth, $("scene").clientHeight)) / (2 * bounds.radius);

function setDirection(back, up) {
  view = { back: createVector(...back).normalize(), up: createVector(...up), zoom: 1, offset: createVector() };
  view.up.projectOnPlane(view.back).normalize();
}

/** Look along the axis `name`; by default obliquely, or along z in two dimensions. */
function resetView(name = state.frame.dimensions === 3 ? "oblique" : "z") {
  setDirection(...(state.frame.unit ? IMAGE_VIEWS : SIMULATION_VIEWS)[name]);
}

function applyCamera() {
  const { camera: values, frame } = state;
  if (!frame) return;
  const [back, up, offset] = [0, 3, 6].map((start) => createVector().fromArray(values, start));
  if (values.length) view = { back, up, offset, zoom: values[9] };
  else resetView();
  requestRender();
}

function updateBounds(edges) {
  const { low, high, spacing } = extent;
  const center = createVector(...(edges.length ? low.map((value, axis) => (value + high[axis]) / 2) : extent.center));
  let radius = extent.radius + spacing;
  if (edges.length) radius = Math.max(...edges.map((point) => createVector(...point).distanceTo(center)));
  if (state.frame.dimensions === 2) radius = 0.53 * Math.max(high[0] - low[0], high[1] - low[1]) + spacing;
  if (!bounds || center.distanceTo(bounds.center) + Math.abs(radius - bounds.radius) > 0.15 * bounds.radius) {
    bounds = { center, radius };
  }
}

function setGeometry(object, attributes) {
  object.geometry.dispose();
  object.geometry = new three.BufferGeometry();
  for (const [name, args] of Object.entries(attributes)) {
    object.geometry.setAttribute(name, new three.BufferAttribute(...args));
  }
}

function updateScene() {
  const { frame, run } = state;
  if (!frame?.position || !run) return;
  if (extent?.frame !== frame) extent = { ...computeExtent(frame), frame };
  buffers = buildParticleBuffers(extent);
  const edges = computeCellEdges(frame);
  setGeometry(spheres, {
    position: [buffers.positions, 3],
    radius: [buffers.radii, 1],
    rgba: [buffers.colorBytes, 4, true],
  });
  setGeometry(cellLines, { position: [new Float32Array(edges.flat()), 3] });
  if (frame.particles) updateBounds(edges);
  if (frame.particles && !view) applyCamera();
  const suffix = frame.label.length < frame.particles ? ", from a sample of" : "";
  $("shown").textContent = `${formatInteger(buffers.count)} of ${formatInteger(frame.particles)} shown${suffix}`;
  $("points").hidden = frame.particles <= DEFAULT_POINTS;
  $("depth").disabled = $("thin").disabled = state.cut === "";
  requestRender();
}

/** Return a function from a row of positions to x and y in CSS pixels, and the distance towards the camera. */
function createProjection() {
  const [scale, right, target, offset] = [getScale(), getRight(), getTarget(), createVector()];
  const [centerX, centerY] = [$("scene").clientWidth / 2, $("scene").clientHeight / 2];
  return (positions, row) => {
    offset.fromArray(positions, 3 * row).sub(target);
    return [centerX + scale * offset.dot(right), centerY - scale * offset.dot(view.up), offset.dot(view.back)];
  };
}

function requestRender() {
  if (!isRenderPending) requestAnimationFrame(renderScene);
  isRenderPending = true;
}

function createRenderer() {
  try {
    renderer = new three.WebGLRenderer({ canvas: $("gl"), antialias: false });
    renderer.setClearColor("white");
  } catch {
    renderer = null;
    $("scene").append(createElement("p", {}, "The 3D view requires WebGL, which this browser does not provide."));
  }
}

function renderScene() {
  isRenderPending = false;
  const { clientWidth: width, clientHeight: height } = $("scene");
  if (!view || !bounds || !width || !state.frame) return;
  if (renderer === undefined) createRenderer();
  if (!renderer) return;
  const [scale, target, distance] = [getScale(), getTarget(), 1.6 * bounds.radius + view.offset.length()];
  const [right, top] = [width / 2 / scale, height / 2 / scale];
  Object.assign(camera, { left: -right, right, top, bottom: -top, near: 0, far: 2 * distance });
  camera.position.copy(target).addScaledVector(view.back, distance);
  camera.up.copy(view.up);
  camera.lookAt(target);
  camera.updateProjectionMatrix();
  const pixelRatio = buffers.count < 30000 ? PIXEL_RATIO : SCREEN_PIXEL_RATIO; // supersampling is slow for many
  const size = [width, height].map((length) => Math.floor(length * pixelRatio));
  if ($("gl").width !== size[0] || $("gl").height !== size[1]) renderer.setSize(...size, false);
  uniforms.pixelsPerUnit.value = scale * pixelRatio;
  renderer.render(scene, camera);
  drawAnnotations(width, height, scale);
}

/** Draw the axes, the scale bar and the picked particle's ring. */
function drawAnnotations(width, height, scale) {
  const { frame, particleId, track, run } = state;
  const [context, project] = [resizeCanvas($("annotations"), width, height), createProjection()];
  const directions = [0, 1, 2].map((axis) => [getRight().getComponent(axis), -view.up.getComponent(axis)]);
  drawAxes(context, 38, height - 38, directions);
  drawScaleBar(context, width, height, scale, frame.unit);
  if (track?.id === particleId && !frame.cell) {
    // With a cell, the drawn positions are wrapped and the track's are not.
    const points = track.position.map((position) => project(position, 0));
    const getColor = (i) => packHex(getLabelColor(run, track.label[i]));
    drawPath({ context, x: Number, y: Number }, points, track.frames, getColor);
  }
  const row = frame.id.indexOf(particleId);
  if (row < 0) return;
  const [x, y] = project(frame.position, row);
  drawRing(context, x, y, Math.max(8, (frame.radius?.[row] || 0.5 * extent.spacing) * scale + 3));
}

function pickParticle([pointerX, pointerY]) {
  const [project, scale] = [createProjection(), getScale()];
  let [particleId, maxZ] = [null, -Infinity];
  for (let i = 0; i < buffers.count; i++) {
    const [x, y, z] = project(buffers.positions, i);
    const isHit = Math.hypot(x - pointerX, y - pointerY) <= Math.max(buffers.radii[i] * scale, 2);
    if (isHit && z > maxZ) [particleId, maxZ] = [extent.frame.id[buffers.rows[i]], z];
  }
  setState({ particleId });
}

function moveCamera(dx, dy, isPanning) {
  if (isPanning || state.frame.dimensions === 2) {
    view.offset.addScaledVector(getRight(), -dx / getScale()).addScaledVector(view.up, dy / getScale());
  } else {
    view.back.applyAxisAngle(view.up, -dx / 150);
    const right = getRight();
    for (const direction of [view.back, view.up]) direction.applyAxisAngle(right, -dy / 150).normalize();
  }
}

/** Wrap an input handler so that it is ignored without a frame, and stores the camera. */
function wrapHandler(handler) {
  return (...args) => {
    if (!view || !state.frame) return;
    handler(...args);
    setState({ camera: [...view.back, ...view.up, ...view.offset, view.zoom] });
  };
}

bindGestures($("scene"), {
  drag: wrapHandler((dx, dy, _, event) => moveCamera(dx, dy, event.shiftKey)),
  arrow: wrapHandler((dx, dy, event) => moveCamera(20 * dx, 20 * dy, event.shiftKey)),
  zoom: wrapHandler((factor) => (view.zoom = clamp(view.zoom * factor, 0.2, 200))),
  click: (point) => view && buffers && pickParticle(point),
  keys: Object.fromEntries(["x", "y", "z"].map((name) => [name, wrapHandler(() => resetView(name))])),
});
bindControls("cut", "depth", "thin", "size", "points");
$("scene-reset").onclick = () => setState({ camera: [], cut: "", depth: 0.5, thin: false, size: 1 });
$("scene-png").onclick = () => {
  renderScene(); // the browser clears the drawing buffer after each paint
  if (renderer && state.frame) saveCanvases("particles", [$("gl"), $("annotations")]);
};
$("gl").addEventListener("webglcontextrestored", requestRender);
new ResizeObserver(requestRender).observe($("scene"));

subscribe(["name"], () => {
  view = bounds = extent = null;
  renderer?.clear();
});
subscribe(["frame", "selection", "hidden", "coloring", "cut", "depth", "thin", "size"], updateScene);
subscribe(["run"], () => extent?.frame === state.frame || updateScene());
subscribe(["camera"], applyCamera);
subscribe(["particleId", "track"], requestRender);
