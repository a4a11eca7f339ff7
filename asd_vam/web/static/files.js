// Adding exports, by the picker or by dropping them anywhere on the page. Adding never takes anything away.
import { byId, fromTemplate, keepInStep, putText, say, showProgress } from "./dom.js";
import { Unreachable, change, day, onDay, send } from "./server.js";

// Files have a queue of their own, so that what is typed meanwhile does not wait behind them.
let queue = Promise.resolve();
let dropped = 0;
let read = 0;
let refused = []; // What never entered the list: {key, text()}.
let refusals = 0;

export const unreadFiles = () => dropped - read;

function showFiles() {
  const problems = [...day.file_problems, ...refused.map(({ key, text }) => ({ key, text: text() }))];
  keepInStep(byId("file-problems"), problems, problemRow, (row, { text }) => putText(row.firstElementChild, text));
  putText(byId("waiting"), day.waiting);
  putText(byId("storage"), day.storage);
}

export function forgetRefused() {
  refused = [];
}

function problemRow({ key }) {
  const row = fromTemplate("file-problem");
  row.querySelector("button").addEventListener("click", () => {
    if (!refused.some((refusal) => refusal.key === key)) return change("POST", `files/${key}/dismiss`);
    refused = refused.filter((refusal) => refusal.key !== key);
    showFiles();
  });
  return row;
}

function refuse(text) {
  refused.push({ key: `refused ${++refusals}`, text });
  if (day) showFiles();
}

// `together` gathers the files that share one message, by its code.
async function upload(file, isFolder, together) {
  const values = { file: file.name, limit_mb: day.max_upload_mb };
  if (isFolder) return refuse(() => say("folder", values));
  if (file.size > day.max_upload_mb * 1e6) return refuse(() => say("too_large", values));
  const body = await file.arrayBuffer().catch(() => null);
  if (!body) return refuse(() => say("unreadable", values));
  try {
    await send("POST", "files", { body, headers: { "X-File-Name": encodeURIComponent(file.name) } });
  } catch (error) {
    if (error instanceof Unreachable) together.not_sent.push(file.name);
    else if (error.code === "clinic_already_added") together.already_added.push(file.name);
    else refuse(() => error.message);
  }
}

function add(files, folders = []) {
  const places = () => [...document.querySelectorAll("#file-problems > *, .child")];
  const earlier = new Set(places().map((place) => place.dataset.key));
  let hasTyped = false; // The page must not scroll away from someone who has gone on with another child.
  window.addEventListener("keydown", () => (hasTyped = true), { once: true });
  dropped += files.length;
  queue = queue.then(async () => {
    const together = { not_sent: [], already_added: [] };
    for (const [place, file] of files.entries()) {
      showProgress("files", say("reading", { file: file.name, number: read + 1, count: dropped }), read / dropped);
      await upload(file, folders[place], together);
      read++;
    }
    if (!unreadFiles()) dropped = read = 0;
    showProgress("files", "");
    for (const [code, names] of Object.entries(together)) {
      if (names.length) refuse(() => say(code, { files: names.join(", ") }));
    }
    const first = places().find((place) => !earlier.has(place.dataset.key)) ?? document.querySelector(".question:not([hidden])");
    if (!hasTyped) first?.scrollIntoView({ block: "center" });
  });
}

onDay(showFiles);
byId("files").addEventListener("change", (event) => {
  add([...event.target.files]);
  event.target.value = "";
});

// A reload takes the unread files with it. Only their number is kept: their names may be children's.
window.addEventListener("pagehide", () => unreadFiles() && (sessionStorage.unread = unreadFiles()));
const { unread } = sessionStorage;
if (unread) refuse(() => say("not_added", { count: unread }));
sessionStorage.removeItem("unread");

// A browser offers a picture that is dragged within the page as a file, so nothing in the page can be dragged.
window.addEventListener("dragstart", (event) => event.preventDefault());
for (const type of ["dragover", "dragleave", "drop"]) {
  window.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", type === "dragover");
    if (type !== "drop" || !day) return;
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    add(items.map((item) => item.getAsFile()), items.map((item) => item.webkitGetAsEntry()?.isDirectory));
  });
}
