// Pointer and keyboard input for the map, the 3D view and the overlay.

import { clamp } from "./dom.js";

const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": 1.25, "=": 1.25, "-": 0.8 };

/**
 * `handlers` has drag(dx, dy, point, event), zoom(factor, point, event), arrow(dx, dy, event), and optionally release(),
 * click(point) and `keys`, callbacks by lowercase key. Points are CSS pixels relative to `area`.
 */
export function bindGestures(element, handlers, area = element) {
  const getPoint = (event) => {
    const { left, top } = area.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  let lastPoint = null;
  let isDragging = false;
  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    [lastPoint, isDragging] = [getPoint(event), false];
  };
  element.onpointermove = (event) => {
    if (!lastPoint) return;
    const point = getPoint(event);
    const [dx, dy] = [point[0] - lastPoint[0], point[1] - lastPoint[1]];
    if (!isDragging && Math.hypot(dx, dy) < 4) return;
    [lastPoint, isDragging] = [point, true];
    handlers.drag(dx, dy, point, event);
  };
  element.onpointerup = element.onpointercancel = (event) => {
    if (lastPoint && isDragging) handlers.release?.();
    else if (lastPoint && event.type === "pointerup") handlers.click?.(lastPoint);
    lastPoint = null;
  };
  element.onwheel = (event) => {
    const isScrollable = document.documentElement.scrollHeight > innerHeight;
    if (isScrollable && !event.ctrlKey && document.activeElement !== element) return;
    event.preventDefault();
    handlers.zoom(Math.exp(-clamp(event.deltaY, -120, 120) / 500), getPoint(event), event);
  };
  element.onkeydown = (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (ARROW_KEYS[key]) handlers.arrow(...ARROW_KEYS[key], event);
    else if (ZOOM_KEYS[key]) handlers.zoom(ZOOM_KEYS[key], [area.clientWidth / 2, area.clientHeight / 2], event);
    else if (handlers.keys?.[key.toLowerCase()]) handlers.keys[key.toLowerCase()]();
    else return;
    event.preventDefault();
  };
}
