// The list lives in the server's memory. The browser keeps only a random token for it, and the language.
import { byId, element, putText, say } from "./dom.js";

const HEARTBEAT_MS = 30_000;
let queue = Promise.resolve();
let showDay;

class DayGone extends Error {}

export async function request(method, path, { json, headers, ...options } = {}) {
  const response = await fetch(`/api/${path}?language=${byId("language").value}`, {
    method,
    headers: { "X-Day": sessionStorage.day ?? "", ...headers },
    body: json && JSON.stringify(json),
    ...options,
  }).catch(() => Promise.reject(new Error(say("unreachable"))));
  if (response.status === 410) throw new DayGone(say("day_gone"));
  if (response.ok) return response;
  const { error = say("fault") } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error), { isRefusal: response.status === 422 });
}

// Tasks run one after another, so that an older answer never replaces a newer one.
export function inTurn(task) {
  queue = queue.then(task).catch(recover);
  return queue;
}

export async function send(method, path, options) {
  showDay(await (await request(method, path, options)).json());
}

// What the clinician does next also takes away the last error.
export function change(method, path, json) {
  showError("");
  return inTurn(() => send(method, path, { json }));
}

export function download(path, fileName) {
  showError("");
  return inTurn(async () => {
    putText(byId("status"), say("preparing"));
    const href = URL.createObjectURL(await (await request("POST", path)).blob());
    element("a", { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    await send("GET", "day");
  });
}

export function connect(show) {
  showDay = show;
  const refresh = () => inTurn(() => send("GET", "day"));
  setInterval(refresh, HEARTBEAT_MS);
  window.addEventListener("pageshow", (event) => event.persisted && refresh());
  window.addEventListener("pagehide", () => request("POST", "leave", { keepalive: true }).catch(() => {}));
  inTurn(() => (sessionStorage.day ? send("GET", "day") : begin()));
}

async function begin() {
  sessionStorage.day = (await (await request("POST", "begin")).json()).token;
  await send("GET", "day");
}

// After an error, the page shows the list as the server has it, and not as the failed step would have left it.
async function recover(error) {
  const isGone = error instanceof DayGone;
  await (isGone ? begin() : send("GET", "day")).catch(() => {});
  showError(isGone ? say("day_gone") : error.message);
}

function showError(text) {
  putText(byId("error"), text);
}
