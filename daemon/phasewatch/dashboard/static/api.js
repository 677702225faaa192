// The HTTP client and the WebSocket feed.

import { getColumnName, setState, state, subscribe } from "./state.js";

const token = new URLSearchParams(location.search).get("token") ?? "";
const ARRAY_TYPES = {
  int8: Int8Array,
  uint8: Uint8Array,
  int32: Int32Array,
  float16: Float16Array,
  float32: Float32Array,
  float64: Float64Array,
};
let socket = null;

/** An array in `query` becomes a repeated parameter. */
function getUrl(path, query = {}) {
  const entries = Object.entries({ ...query, token }).flatMap(([key, values]) =>
    [values].flat().map((value) => [key, value]),
  );
  return `api/${path}?${new URLSearchParams(entries)}`;
}

const getRunPath = (path, name = state.name) => `runs/${encodeURIComponent(name)}/${path}`;
export const getRunUrl = (path, query) => getUrl(getRunPath(path), query);
export const fetchRun = (path, query, name) => (state.name === null ? null : fetchApi(getRunPath(path, name), query));

/** Return the response of a route, or null if the request fails or another run has been opened. */
export async function fetchApi(path, query = {}) {
  const { name } = state;
  if (state.offline) return null;
  try {
    const response = await fetch(getUrl(path, query));
    const body = response.ok && query.binary ? decodeMessages(await response.arrayBuffer())[0] : await response.json();
    if (name !== state.name) return null;
    if (response.ok) return body;
    if (response.status !== 404) setState({ problem: body.detail[0]?.msg ?? body.detail }); // validation errors are a list
  } catch {
    // The socket's close handler reports a lost connection.
  }
  return null;
}

/** Return a function that runs `task` serially, `intervalMs` apart. Calls made while it runs are merged into one. */
export function throttle(task, intervalMs = 0) {
  let isRunning = false;
  let isPending = false;
  return async () => {
    isPending = true;
    if (isRunning) return;
    isRunning = true;
    while (isPending) {
      isPending = false;
      await Promise.try(task).catch(reportError);
      if (intervalMs) await new Promise((resolve) => setTimeout(resolve, intervalMs));
    }
    isRunning = false;
  };
}

function decodeMessages(buffer) {
  const messages = [];
  let offset = 0;
  while (offset < buffer.byteLength) {
    const headerLength = new DataView(buffer).getUint32(offset, true);
    const message = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, offset + 4, headerLength)));
    offset += 4 + headerLength;
    for (const { name, type, shape } of message.arrays) {
      const length = shape.reduce((a, b) => a * b);
      message[name] = new ARRAY_TYPES[type](buffer, offset, length);
      offset += Math.ceil(message[name].byteLength / 8) * 8;
    }
    messages.push(message);
  }
  return messages;
}

function requestUpdate() {
  const { name: run, follow, points } = state;
  if (socket?.readyState === WebSocket.OPEN)
    socket.send(JSON.stringify({ run, follow, points, column: getColumnName() }));
}

function handleReply({ data }) {
  for (const message of decodeMessages(data)) {
    if (message.run !== state.name) continue;
    if (message.kind === "run") setState({ run: message, problem: "" });
    else if (message.kind !== "frame") setState({ [message.kind]: message[message.kind] });
    else if (state.follow) setState({ frame: message, index: message.index });
  }
  requestAnimationFrame(requestUpdate); // backpressure: a slow or hidden page sends fewer requests
}

export function connectSocket() {
  socket = new WebSocket(`api/live?${new URLSearchParams({ token })}`);
  socket.binaryType = "arraybuffer";
  socket.onmessage = handleReply;
  socket.onopen = () => {
    setState({ offline: "" });
    requestUpdate();
  };
  socket.onclose = () => {
    setState({ offline: "The connection to phasewatch is lost. This page reconnects automatically." });
    setTimeout(reconnectSocket, 1000);
  };
}

async function reconnectSocket() {
  try {
    if (await authenticateServer()) return connectSocket();
    setState({ offline: "Another program now listens on this address. Open the URL from dashboard.url." });
  } catch {
    // The server is still unreachable.
  }
  setTimeout(reconnectSocket, 2000);
}

/** Another user may have bound the port while phasewatch was down, and must not receive the token. */
async function authenticateServer() {
  const nonce = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const proof = await (await fetch(`proof?nonce=${nonce}`)).arrayBuffer();
  if (!crypto.subtle) return true; // unavailable over plain HTTP, except on localhost
  const encoder = new TextEncoder();
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", encoder.encode(token), algorithm, false, ["verify"]);
  return crypto.subtle.verify("HMAC", key, proof, encoder.encode(nonce));
}

subscribe(["name", "follow", "points", "coloring"], requestUpdate);
