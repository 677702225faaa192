// The class cards and the motion figure. Each is loaded when its section is opened.

import { fetchRun, getRunUrl, throttle } from "./api.js";
import { $, createElement, createSpan, createSwatch, joinParts, syncChildren } from "./dom.js";
import { bindChartButtons } from "./download.js";
import { hasColumn, listShareSeries, setState, state, subscribe } from "./state.js";

function createCard({ name, color, fields, has_figure: hasFigure, index }) {
  const alt = `g(r) and typical neighbourhoods of ${name}`;
  return createElement(
    "article",
    {},
    createElement("h3", {}, createSwatch(color), name),
    createSpan("muted", joinParts(Object.entries(fields).map(([key, value]) => `${key}: ${value}`))),
    hasFigure && createElement("img", { loading: "lazy", alt, src: getRunUrl("figures/class.png", { card: index }) }),
  );
}

const updateCards = throttle(async () => {
  const cards = state.isClassesOpen && (await fetchRun("classes"));
  if (!cards || !state.run) return;
  const presentLabels = new Set(listShareSeries(state.run.series).map(({ label }) => label));
  const isAbsent = ({ index }) => index < state.run.classes.length && !presentLabels.has(index); // discoveries follow
  const getKey = (card) => JSON.stringify([state.name, card]);
  syncChildren(
    $("class-cards"),
    cards.map((card, index) => ({ ...card, index })).sort((a, b) => isAbsent(a) - isAbsent(b)),
    getKey,
    createCard,
  );
});

function updateMotion() {
  if (state.isMotionOpen && state.run && !$("motion-panel").hidden)
    $("motion").src = getRunUrl("figures/motion.png", { frames: state.run.frames });
}

async function listMotionRows() {
  const tables = await fetchRun("motion");
  const rows = tables?.msd.map((row) => ({ ...row, diffusion_constant: tables.motion[0].diffusion_constant }));
  return rows && [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)];
}

let eventCount = null;

for (const [id, key] of Object.entries({ "classes-panel": "isClassesOpen", "motion-panel": "isMotionOpen" })) {
  $(id).ontoggle = () => setState({ [key]: $(id).open });
  subscribe([key], () => ($(id).open = state[key]));
}
bindChartButtons("motion", () => ({}), listMotionRows);
$("motion").onerror = () => fetchRun("motion"); // shows the reason
subscribe(["name"], () => (eventCount = null));
subscribe(["run"], () => {
  $("classes-panel").hidden = !state.run?.dims;
  $("motion-panel").hidden = !(hasColumn("frames/drift") && hasColumn("particles/position"));
  if (!state.run || state.run.event_count === eventCount) return;
  eventCount = state.run.event_count;
  updateCards(); // a discovery adds a card
  updateMotion();
});
subscribe(["isClassesOpen"], updateCards);
subscribe(["isMotionOpen"], updateMotion);
