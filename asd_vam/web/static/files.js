// Adding exports, by the picker or by dropping them anywhere on the page. Adding never takes anything away.
import { byId, fromTemplate, keepInStep, putText, say } from "./dom.js";
import { change, inTurn, send } from "./server.js";

let day;
let refused = []; // Files that never entered the list: {key, text()}.
let refusals = 0;

export function showFiles(newDay = day) {
  day = newDay;
  const problems = [...day.file_problems, ...refused.map(({ key, text }) => ({ key, text: text() }))];
  keepInStep(byId("file-problems"), problems, problemRow, (row, { text }) => putText(row.firstElementChild, text));
}

export function forgetRefused() {
  refused = [];
}

function problemRow({ key }) {
  const row = fromTemplate("file-problem");
  row.querySelector("button").addEventListener("click", () => {
    if (!refused.some((one) => one.key === key)) return change("DELETE", `files/${key}`);
    refused = refused.filter((one) => one.key !== key);
    showFiles();
  });
  return row;
}

function refuse(text) {
  refused.push({ key: `refused ${++refusals}`, text });
  showFiles();
}

async function upload(file, isFolder) {
  const values = { file: file.name, limit_mb: day.max_upload_mb };
  if (isFolder) return refuse(() => say("folder", values));
  if (file.size > day.max_upload_mb * 1e6) return refuse(() => say("too_large", values));
  putText(byId("status"), say("reading", values));
  const body = await file.arrayBuffer().catch(() => null);
  if (!body) return refuse(() => say("unreadable", values));
  await send("POST", "files", { body, headers: { "X-File-Name": encodeURIComponent(file.name) } })
    .catch((error) => (error.isRefusal ? refuse(() => error.message) : Promise.reject(error)));
}

function add(files, folders = []) {
  const places = () => [...document.querySelectorAll("#file-problems > *, .recordings li")];
  const earlier = new Set(places().map((place) => place.dataset.key));
  let hasTyped = false; // The page must not scroll away from someone who has gone on with another child.
  window.addEventListener("keydown", () => (hasTyped = true), { once: true });
  files.forEach((file, at) => inTurn(() => upload(file, folders[at])));
  change("GET", "day").then(() => {
    const first = places().find((place) => !earlier.has(place.dataset.key));
    if (!hasTyped) first?.scrollIntoView({ block: "center" });
  });
}

byId("files").addEventListener("change", (event) => {
  add([...event.target.files]);
  event.target.value = "";
});

// A browser offers a picture that is dragged within the page as a file, so nothing in the page can be dragged.
window.addEventListener("dragstart", (event) => event.preventDefault());
for (const type of ["dragover", "dragleave", "drop"]) {
  window.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").classList.toggle("over", type === "dragover");
    if (type !== "drop") return;
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    add(items.map((item) => item.getAsFile()), items.map((item) => item.webkitGetAsEntry()?.isDirectory));
  });
}
