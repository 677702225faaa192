// The list of events.

import {
  $,
  createElement,
  createSpan,
  createSwatch,
  formatInteger,
  formatNumber,
  joinParts,
  syncChildren,
} from "./dom.js";
import { getLabelColor, seekFrame, state, subscribe } from "./state.js";

export function createEventText(run, { kind, before, after }) {
  const [from, to] = [before, after].map((name) => [createSwatch(getLabelColor(run, run.classes.indexOf(name))), name]);
  const change = {
    novelty: ["many particles are unknown"],
    shift: [...to, " rose within ", ...from],
    nucleation: [...to, " in ", ...from],
    discovery: [...to, ", nearest to ", ...from],
  }[kind] ?? [...from, " → ", ...to];
  const title = createElement("b", {}, `${kind[0].toUpperCase()}${kind.slice(1)} `);
  return createSpan("", title, "\u00a0", ...(before || kind === "novelty" ? change : to));
}

function createEventItem(event) {
  const [onset, midpoint, confirmed] = [event.onset, event.midpoint, event.confirmed].map(formatInteger);
  const scalars = Object.entries({ temperature: null, ...event.scalars }).map(
    ([name, value]) => value !== null && `${name}\u00a0${formatNumber(value, 5)}`,
  );
  const conditions = joinParts([...scalars, event.step !== null && `step\u00a0${formatInteger(event.step)}`]);
  const button = createElement(
    "button",
    { onclick: () => seekFrame(event.onset) },
    createEventText(state.run, event),
    createSpan("muted", `From frame ${onset}, midpoint ${midpoint}, confirmed ${confirmed}`),
    createSpan("muted", conditions && `Midpoint: ${conditions}`),
  );
  return createElement("li", {}, button);
}

subscribe(["run"], () => {
  const { events = [], event_count: count } = state.run ?? {};
  syncChildren($("events"), events.toReversed(), JSON.stringify, createEventItem);
  const hint =
    count > events.length ? `the newest ${events.length} of ${formatInteger(count)}` : "Press one to seek to it";
  $("event-count").textContent = count ? hint : "None so far";
});
