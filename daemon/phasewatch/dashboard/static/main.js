// Routing and the header. Each view initializes itself when it is imported.

import { connectSocket } from "./api.js";
import { $, showMessage } from "./dom.js";
import { createMetrics, createStateBadge } from "./overview.js";
import { DEFAULT_POINTS, hasColumn, state, subscribe } from "./state.js";
import { applyUrl } from "./url.js";

import "./navigation.js";
import "./events.js";
import "./legend.js";
import "./chart.js";
import "./strip.js";
import "./overlay.js";
import "./statistics.js";
import "./map.js";
import "./scene.js";
import "./details.js";

function updatePage() {
  const { name, run, status, runs, frame } = state;
  const summary = { ...run, ...status };
  document.title = name === null ? "phasewatch" : `${name} · phasewatch`;
  $("title").textContent = name ?? "Runs";
  $("overview").hidden = name !== null || !runs;
  $("run").hidden = !run;
  $("metrics").replaceChildren(...(run ? [createStateBadge(summary), ...createMetrics(summary)] : []));
  showMessage($("offline"), state.offline);
  showMessage($("problem"), status?.problem || state.problem);
  if (!run) return;
  $("run").classList.toggle("full-height", !run.images && hasColumn("particles/position"));
  $("run").classList.toggle("single-frame", run.frames === 1 && run.state === "complete");
  for (const panel of document.querySelectorAll(".image-panel")) panel.hidden = !run.images;
  $("map-panel").hidden = !hasColumn("particles/embedding");
  // The overlay already shows all of an image's assemblies, unless they are sampled.
  const isInOverlay = run.has_pixels && hasColumn("assemblies/label") && !(frame?.particles > DEFAULT_POINTS);
  $("scene-panel").hidden = !hasColumn("particles/position") || isInOverlay;
  $("events-panel").hidden = run.images && !run.event_count;
  $("scene-panel").classList.toggle("half", !$("map-panel").hidden);
}

subscribe(["name", "run", "runs", "status", "offline", "problem", "frame"], updatePage);
applyUrl();
connectSocket();
