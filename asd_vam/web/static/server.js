// The server holds the list. Each tab shows its newest revision, and keeps only a random token and the language.
import { byId, putText, say, useTexts } from "./dom.js";

const POLL_MS = 1000;
const BUSY_POLL_MS = 100;
const PAGE = crypto.randomUUID();
const hasFolder = "hasFolder" in document.body.dataset;
// A folder's list is for all of this browser's tabs.
const store = hasFolder ? localStorage : sessionStorage;
const otherTabs = new BroadcastChannel("changes");
const listeners = [];
let queue = Promise.resolve();
let joining = null;
let revision = -1;
let pollTimer;

export let day = null;
export class Unreachable extends Error {}

export function onDay(listener) {
  listeners.push(listener);
}

async function fetched(method, path, { json, headers, ...options } = {}) {
  return fetch(`/api/${path}?language=${byId("language").value}`, {
    method,
    headers: { "X-Day": store.day ?? "", "X-Page": PAGE, ...headers },
    body: json && JSON.stringify(json),
    ...options,
  }).catch(() => Promise.reject(new Unreachable(say("unreachable"))));
}

async function checked(response) {
  if (response.ok) return response;
  const { error = say("fault"), code } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error), { code });
}

export async function request(method, path, options) {
  const response = await fetched(method, path, options);
  if (response.status !== 410) return checked(response);
  await join(); // The server was started again, or has forgotten the list.
  return checked(await fetched(method, path, options));
}

function join() {
  joining ??= (async () => {
    const earlier = (hasFolder && location.hash.slice(1)) || store.day;
    const response = await checked(await fetched("POST", "begin", { headers: { "X-Day": earlier ?? "" } }));
    store.day = (await response.json()).token;
    history.replaceState(null, "", "/");
    revision = -1;
    await show(await checked(await fetched("GET", "day")));
    if (earlier && earlier !== store.day && !hasFolder) showError(say("day_gone"));
  })().finally(() => (joining = null));
  return joining;
}

// Answers can overtake each other, and an older one must not replace a newer one.
async function show(response) {
  const answer = await response.json().catch(() => Promise.reject(new Unreachable(say("unreachable"))));
  if (answer.revision < revision) return;
  day = answer;
  revision = answer.revision;
  useTexts(day.language, day.texts);
  listeners.forEach((listener) => listener(day));
  if (day.language !== byId("language").value) refresh();
  pollSoon();
}

export async function send(method, path, options) {
  const response = await request(method, path, options);
  if (method !== "GET") otherTabs.postMessage(null);
  await show(response);
}

// What the clinician does reaches the server in the same order. After an error, the page shows what the server has.
export function inTurn(task) {
  queue = queue.then(task).catch((error) => {
    showError(error.message);
    return refresh();
  });
  return queue;
}

// What the clinician does next also takes away the last error.
export function change(method, path, json) {
  showError("");
  return inTurn(() => send(method, path, { json }));
}

export function showError(text) {
  putText(byId("error"), text);
}

// A lost connection is shown for as long as it lasts.
async function keepInTouch(step) {
  const problem = await step().then(() => "", (error) => error.message);
  if (byId("error").textContent === say("unreachable")) showError("");
  putText(byId("connection"), problem);
  if (problem) revision = -1;
  pollSoon();
}

export function refresh() {
  return keepInTouch(() => (day ? send("GET", "day") : join()));
}

function poll() {
  return keepInTouch(async () => {
    if (!day) return join();
    const latest = await (await request("GET", "revision")).json();
    byId("on-air").hidden = !latest.is_recording;
    if (latest.revision > revision) await send("GET", "day");
  });
}

function pollSoon() {
  const isBusy = revision >= 0 && day.children.some((child) => child.is_busy);
  clearTimeout(pollTimer);
  pollTimer = setTimeout(poll, isBusy ? BUSY_POLL_MS : POLL_MS);
}

export function connect() {
  otherTabs.onmessage = poll;
  window.addEventListener("focus", refresh);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  window.addEventListener("pageshow", (event) => event.persisted && keepInTouch(join));
  window.addEventListener("pagehide", () => fetched("POST", "leave", { keepalive: true }).catch(() => {}));
  refresh();
}
