// The classes with their shares of the current frame. Pressing one hides it in every view.

import { $, createElement, createSwatch, formatInteger, formatPercent, showMessage, syncChildren } from "./dom.js";
import {
  getLabelColor,
  getLabelName,
  hasColumn,
  listShareSeries,
  setState,
  SKIPPED,
  state,
  subscribe,
  UNKNOWN,
} from "./state.js";

const MAX_ABSENT_CHIPS = 6;

const getName = (label) => state.comparedClasses.get(label) ?? getLabelName(state.run, label);

function listLabels() {
  const { run, frame, comparedClasses } = state;
  if (!run) return [];
  const unknown = hasColumn("assemblies/label") ? [] : [UNKNOWN];
  return [
    ...new Set([...run.classes.keys(), ...comparedClasses.keys(), ...unknown, ...(frame?.skipped ? [SKIPPED] : [])]),
  ];
}

function toggleLabel(label, isExclusive) {
  const hidden = new Set(isExclusive ? listLabels() : state.hidden);
  if (!hidden.delete(label)) hidden.add(label);
  setState({ hidden });
}

function createChip(label) {
  const { run } = state;
  const properties = {
    title: "Hide or show. With Shift: show only this.",
    onclick: (event) => toggleLabel(label, event.shiftKey),
  };
  return createElement(
    "button",
    properties,
    createSwatch(getLabelColor(run, label)),
    `${getName(label)} `,
    createElement("b"),
  );
}

function formatShare(label) {
  const { frame } = state;
  if (label === SKIPPED) return formatInteger(frame.skipped);
  if (!frame || frame.share[0] === null || label >= frame.share.length) return "–";
  return formatPercent(frame.share[label] ?? frame.unknown / Math.max(frame.particles - frame.skipped, 1));
}

$("show-all").onclick = () => setState({ hidden: new Set(state.hidden.has(SKIPPED) ? [SKIPPED] : []) });

subscribe(["run", "frame", "hidden", "comparedClasses"], () => {
  const { run, frame, hidden } = state;
  $("show-all").hidden = hidden.values().every((label) => label === SKIPPED);
  const presentLabels = new Set(run ? listShareSeries(run.series).map(({ label }) => label) : []).union(
    state.comparedClasses,
  );
  const isAbsent = (label) => label !== SKIPPED && !presentLabels.has(label) && !frame?.share[label];
  const absentLabels = listLabels().filter(isAbsent);
  const omitted = absentLabels.length > MAX_ABSENT_CHIPS ? absentLabels : [];
  showMessage($("absent"), omitted.length ? `${omitted.length} other classes are absent` : "");
  $("absent").title = omitted.map(getName).join(", ");
  const labels = listLabels().filter((label) => !omitted.includes(label));
  const getKey = (label) => `${label} ${getName(label)}`;
  syncChildren($("legend"), labels, getKey, createChip, (chip, label) => {
    chip.ariaPressed = !hidden.has(label);
    chip.classList.toggle("absent", isAbsent(label));
    chip.lastChild.textContent = formatShare(label);
  });
});
