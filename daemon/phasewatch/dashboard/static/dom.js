// DOM helpers and number formatting. Text is only ever inserted as text nodes.

import { setState, state, subscribe } from "./state.js";

export const $ = (id) => document.getElementById(id);

export function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const createSpan = (className, ...children) => createElement("span", { className }, ...children);

export function createSwatch(color) {
  const swatch = createElement("i", { className: "swatch" });
  swatch.style.background = color;
  return swatch;
}

/** Set the text of `element`, and hide it if `text` is empty. */
export function showMessage(element, text) {
  element.textContent = text;
  element.hidden = !text;
}

/** Give `parent` one child for each of `items`. A child whose key is unchanged is reused, so it keeps the focus. */
export function syncChildren(parent, items, getKey, create, update = () => {}) {
  const keys = new Set(items.map(getKey));
  for (const child of [...parent.children]) if (!keys.has(child.key)) child.remove();
  const existing = new Map([...parent.children].map((child) => [child.key, child]));
  items.forEach((item, index) => {
    const child = existing.get(getKey(item)) ?? Object.assign(create(item), { key: getKey(item) });
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
    update(child, item);
  });
}

/** Fill `select` with `options`, pairs of value and text, and select `selectedValue`. */
export function setOptions(select, options, selectedValue) {
  syncChildren(select, options, String, ([value, text]) => createElement("option", { value }, text));
  select.value = selectedValue;
}

/** Keep each form control in sync with the state entry named by its id. */
export function bindControls(...ids) {
  for (const id of ids) {
    const property = $(id).type === "checkbox" ? "checked" : "value";
    $(id).oninput = () => setState({ [id]: state[id].constructor($(id)[property]) });
    subscribe([id], () => ($(id)[property] = state[id]));
  }
}

export const formatInteger = (value) => value.toLocaleString("en");
export const formatNumber = (value, digits = 3) => value.toLocaleString("en", { maximumSignificantDigits: digits });
export const formatPercent = (fraction) => `${(100 * fraction).toFixed(1)}%`;
export const formatCount = (count, noun) => `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;
export const joinParts = (parts) => parts.filter(Boolean).join(" · ");
export const getFileName = (path) => path.split("/").pop();
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
