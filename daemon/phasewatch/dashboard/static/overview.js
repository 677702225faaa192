// The list of runs, with one card each.

import { fetchApi } from "./api.js";
import {
  $,
  createElement,
  createSpan,
  createSwatch,
  formatCount,
  formatInteger,
  formatNumber,
  formatPercent,
  syncChildren,
} from "./dom.js";
import { createEventText } from "./events.js";
import { getLabelColor, getLabelName, listShareSeries, state, subscribe, UNKNOWN } from "./state.js";

const createDiv = (className, ...children) => createElement("div", { className }, ...children);
const getRunHash = (run) => `#${new URLSearchParams({ run: run.name })}`;

export function createStateBadge(run) {
  const text = state.offline && run.state !== "complete" ? "offline" : run.state;
  return createSpan(`state ${text}`, text);
}

export function createMetrics(run) {
  const isLive = run.rate !== undefined && run.state !== "complete" && !state.offline;
  return [
    run.frames >= 0 && formatCount(run.frames, run.images ? "image" : "frame"),
    isLive && `${formatNumber(run.rate)} frames/s`,
    isLive && `lag ${run.lag.toFixed(2)} s`,
    run.failed && `${formatInteger(run.failed)} failed`,
    run.doubtful && `${formatInteger(run.doubtful)} doubtful`,
  ]
    .filter(Boolean)
    .map((text) => createSpan("", text));
}

function createSparkline(run) {
  const lines = listShareSeries(run.series);
  const canvas = createElement("canvas", { width: 800, height: 168, role: "img", ariaLabel: "Class shares over time" });
  const context = canvas.getContext("2d");
  const edges = [...run.series.axes.frame, run.frames].map((frame) => Math.round((canvas.width * frame) / run.frames));
  for (let bin = 0; bin < edges.length - 1; bin++) {
    let top = canvas.height;
    for (const { label, values } of lines) {
      const height = values[bin] * canvas.height;
      context.fillStyle = getLabelColor(run, label);
      if (height) context.fillRect(edges[bin], (top -= height), edges[bin + 1] - edges[bin], height + 0.5);
    }
  }
  return canvas;
}

function createSummary(run) {
  const shares = [...run.share.entries(), [UNKNOWN, run.unknown]]
    .filter(([, share]) => share > 0)
    .sort((a, b) => b[1] - a[1])
    .slice(0, 4)
    .map(([label, share]) =>
      createSpan("", createSwatch(getLabelColor(run, label)), `${getLabelName(run, label)} ${formatPercent(share)}`),
    );
  const [event] = run.events;
  const note = createSpan("muted", event ? ` at frame ${formatInteger(event.onset)}` : "No events");
  return [
    createSparkline(run),
    createDiv("row", ...shares),
    createDiv("last-event", event && createEventText(run, event), note),
  ];
}

function updateCard(card, run) {
  const content = JSON.stringify([run, state.offline]);
  if (card.content === content) return;
  card.content = content;
  card.replaceChildren(
    createDiv("panel-header", createElement("h2", {}, run.name), run.state && createStateBadge(run)),
    createDiv("metrics", ...createMetrics(run)),
    ...(run.problem ? [createDiv("problem", run.problem)] : []),
    ...(run.series ? createSummary(run) : []),
  );
}

async function showUsage() {
  const usage = await fetchApi("usage");
  if (!usage) return;
  const { directory, endpoint, models, command } = usage;
  const [to, model] = [endpoint, models?.[0]].map((text) => JSON.stringify(text));
  $("usage-send").hidden = !endpoint;
  $("usage-command").textContent = command;
  $("usage-python").textContent = `from phasewatch_client.lammps import attach

with attach(lmp, every=100, to=${to}, run="quench", model=${model}):
    lmp.command("run 100000")`;
  if (endpoint) $("usage-note").textContent = `This daemon's models: ${models.join(", ")}.`;
  else if (models) $("usage-note").textContent = "Save an image or a trajectory into the watched directory.";
  else $("usage-note").textContent = `${directory} has no run files. One that is written there will appear here.`;
}

let isFirstLoad = !location.hash;

subscribe(["runs", "offline"], () => {
  const { runs } = state;
  if (!runs) return;
  if (!runs.length) showUsage();
  if (isFirstLoad && runs.length === 1 && runs[0].series) location.replace(getRunHash(runs[0]));
  isFirstLoad = false;
  // Existing cards keep their order, although the server sorts by modification time.
  const indices = new Map([...$("cards").children].map((card, index) => [card.key, index]));
  const sorted = runs.toSorted((a, b) => (indices.get(a.name) ?? -1) - (indices.get(b.name) ?? -1));
  const createCard = (run) => createElement("a", { className: "card panel", href: getRunHash(run) });
  syncChildren($("cards"), sorted, (run) => run.name, createCard, updateCard);
  $("empty").hidden = runs.length > 0;
});
