// Saving views as files.

import { getRunUrl } from "./api.js";
import { getFont, resizeCanvas } from "./canvas.js";
import { listKeyItems } from "./colors.js";
import { $, createElement } from "./dom.js";
import { state } from "./state.js";

export const saveUrl = (href, suffix) => createElement("a", { href, download: `${state.name}-${suffix}` }).click();

function saveBlob(blob, suffix) {
  const url = URL.createObjectURL(blob);
  saveUrl(url, suffix);
  setTimeout(() => URL.revokeObjectURL(url), 60000);
}

/** Quote text, and prefix it with an apostrophe if a spreadsheet would evaluate it. */
function formatCell(cell) {
  return typeof cell === "string" ? `"${cell.replace(/^\s*[=+\-@]/, "'$&").replaceAll('"', '""')}"` : (cell ?? "");
}

/** Bind the buttons NAME-png, NAME-svg and NAME-csv to the server's figure `name` and the rows of its table, which may be a promise. */
export function bindChartButtons(name, getQuery, getRows) {
  for (const format of ["png", "svg"]) {
    $(`${name}-${format}`).onclick = () =>
      saveUrl(getRunUrl(`figures/${name}.${format}`, getQuery()), `${name}.${format}`);
  }
  $(`${name}-csv`).onclick = async () => {
    const rows = await getRows();
    if (rows) saveBlob(new Blob(rows.map((row) => `${row.map(formatCell)}\r\n`)), `${name}.csv`);
  };
}

/** Save the superimposed `canvases` as a PNG file; with `hasKey`, above the color key. */
export function saveCanvases(name, canvases, hasKey = true) {
  const { clientWidth: width, clientHeight: height } = canvases[0];
  const canvas = createElement("canvas");
  const context = Object.assign(canvas.getContext("2d"), { font: getFont(12) });
  const items = [];
  let [x, y] = [8, height + 14];
  for (const { text, colors } of hasKey ? listKeyItems() : []) {
    const itemWidth = context.measureText(text).width + 12 * (colors.length + 1.3);
    if (x + itemWidth > width && items.length) [x, y] = [8, y + 18];
    items.push({ text, colors, x, y });
    x += itemWidth;
  }
  resizeCanvas(canvas, width, items.length ? y + 14 : height);
  Object.assign(context, { fillStyle: "white", font: getFont(12), textBaseline: "middle" });
  context.fillRect(0, 0, canvas.width, canvas.height);
  for (const source of canvases) context.drawImage(source, 0, 0, width, height);
  for (const { text, colors, x, y } of items) {
    colors.forEach((fillStyle, i) => Object.assign(context, { fillStyle }).fillRect(x + 12 * i, y - 6, 12, 12));
    Object.assign(context, { fillStyle: "#1c2330" }).fillText(text, x + 12 * (colors.length + 0.3), y);
  }
  canvas.toBlob((blob) => saveBlob(blob, `${name}-${state.frame.index}.png`));
}
