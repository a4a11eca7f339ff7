// The steps of the page. Files, names and reports live in this page's memory and nowhere else.
import { attachReplay } from "./replay.js";

const byId = (id) => document.getElementById(id);
const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);
const field = (row, name) => row.querySelector(`[name=${name}]`);
const chosenModel = () => document.querySelector("[name=model]:checked")?.value;
const rows = () => [...byId("recordings").children];

let choices = { texts: {}, models: [] };
let files = [];
let sources = new Map(); // A recording's row -> its file and its place in that file.
let latestTask = 0; // An answer to an earlier request must never show beside newer details.

async function ask(path, fields) {
  const options = {};
  if (fields) {
    if (fields.file.size > choices.max_upload_bytes) throw new Error(`${fields.file.name}: ${choices.texts.too_large}`);
    options.method = "POST";
    options.body = new FormData();
    const all = { model: chosenModel(), site: byId("site").value, ...fields };
    for (const [name, value] of Object.entries(all)) options.body.append(name, value);
  }
  const answer = await fetch(`${path}?language=${byId("language").value}`, options)
    .then((response) => response.json())
    .catch(() => ({ error: choices.texts.unreachable }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

function putTexts(root) {
  for (const element of root.querySelectorAll("[data-text]")) element.textContent = choices.texts[element.dataset.text];
}

function showError(text, place = "errors") {
  const line = Object.assign(document.createElement("p"), { textContent: text });
  byId(place).append(line);
  line.scrollIntoView({ block: "nearest" });
}

function setStatus(code) {
  byId("status").textContent = choices.texts[code] ?? "";
  document.body.classList.toggle("busy", code === "reading" || code === "working");
}

function dropResults() {
  for (const link of document.querySelectorAll(".download")) URL.revokeObjectURL(link.href);
  byId("result-list").replaceChildren();
  byId("errors").replaceChildren();
  byId("results").hidden = true;
  setStatus();
  return ++latestTask;
}

async function loadChoices() {
  const earlier = chosenModel();
  choices = await ask("/api/choices");
  document.documentElement.lang = byId("language").value;
  putTexts(document);
  const selected = choices.models.find((model) => model.file === earlier) ?? choices.models[0];
  byId("models").replaceChildren(...choices.models.map((model) => modelRow(model, model === selected)));
  showSites();
}

function modelRow(model, checked) {
  const row = fromTemplate("model");
  Object.assign(field(row, "model"), { value: model.file, checked });
  const parts = { strong: model.name, ".file": model.file, ".mark": model.marks.join(" · "), ".facts": model.facts };
  for (const [selector, text] of Object.entries(parts)) row.querySelector(selector).textContent = text;
  row.querySelector(".warning").textContent = model.warning;
  return row;
}

function showSites() {
  const sites = choices.models.find((model) => model.file === chosenModel())?.sites ?? [];
  const earlier = byId("site").value;
  // Without a default site the choice starts empty: the server then says whether one is needed.
  const options = sites.some(([value]) => !value) ? sites : [["", ""], ...sites];
  byId("site").replaceChildren(...options.map(([value, text]) => new Option(text, value, false, value === earlier)));
  byId("site-choice").hidden = !sites.length;
}

async function readFiles() {
  const task = dropResults();
  const found = new Map();
  byId("file-names").textContent = files.map((file) => file.name).join(", ");
  byId("file-errors").replaceChildren();
  byId("details").hidden = true;
  setStatus("reading");
  for (const file of files) {
    const recordings = await ask("/api/recordings", { file }).catch((error) => error);
    if (task !== latestTask) return;
    if (recordings instanceof Error) showError(recordings.message, "file-errors");
    else recordings.forEach((recording, index) => found.set(...recordingRow(recording, file, index)));
  }
  sources = found;
  byId("recordings").replaceChildren(...found.keys());
  if (found.size === 1) field(rows()[0], "picked").checked = true;
  byId("all-choice").hidden = found.size < 2;
  byId("details").hidden = !found.size;
  syncPicks();
  setStatus();
}

function recordingRow(recording, file, index) {
  const { participant } = recording;
  // After a change of model, what was typed about the same recording stays.
  for (const [row, source] of sources) {
    if (source.file === file && source.index === index && source.participant === participant) return [row, source];
  }
  const row = fromTemplate("recording");
  putTexts(row);
  row.setAttribute("aria-label", participant);
  row.querySelector("strong").textContent = participant;
  row.querySelector(".source").textContent = [recording.name, recording.day, file.name].filter(Boolean).join(" · ");
  return [row, { file, index, participant }];
}

function syncPicks() {
  for (const row of rows()) row.querySelector(".child").disabled = !field(row, "picked").checked;
  byId("all").checked = rows().every((row) => field(row, "picked").checked);
}

function pickOf(row) {
  return {
    index: sources.get(row).index,
    name: field(row, "child").value,
    sex: field(row, "sex").value,
    age_years: Number(field(row, "years").value) + Number(field(row, "months").value) / 12,
  };
}

async function screen() {
  const task = dropResults();
  const picked = rows().filter((row) => field(row, "picked").checked);
  if (!picked.length) return showError(choices.texts.pick_one);
  setStatus("working");
  for (const file of files) {
    const picks = picked.filter((row) => sources.get(row).file === file).map(pickOf);
    if (!picks.length) continue;
    const answers = await ask("/api/screen", { file, picks: JSON.stringify(picks) })
      .catch((error) => [{ error: error.message }]);
    if (task !== latestTask) return;
    for (const answer of answers) {
      if (answer.error) showError(answer.error);
      else showResult(answer, picked.length === 1);
    }
  }
  setStatus(byId("results").hidden ? "" : "ready");
}

function showResult(answer, open) {
  // The server's template has escaped every name.
  byId("result-list").insertAdjacentHTML("beforeend", answer.html);
  const card = byId("result-list").lastElementChild;
  const pdf = Uint8Array.from(atob(answer.pdf), (letter) => letter.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([pdf], { type: "application/pdf" }));
  Object.assign(card.querySelector(".download"), { href, download: answer.pdf_name });
  card.querySelector("details").open = open;
  attachReplay(card.querySelector(".replay"), answer.segments, chosenModel());
  byId("results").hidden = false;
}

function useFiles(chosen) {
  files = [...chosen];
  byId("files").value = "";
  readFiles();
}

byId("language").value = document.documentElement.lang;
byId("language").addEventListener("change", async () => {
  const hadResults = !byId("results").hidden;
  await loadChoices().catch((error) => showError(error.message));
  await readFiles();
  if (hadResults && byId("form").checkValidity()) await screen();
});
byId("models").addEventListener("change", () => {
  showSites();
  readFiles();
});
byId("site").addEventListener("change", readFiles);
byId("files").addEventListener("change", (event) => event.target.files.length && useFiles(event.target.files));
byId("all").addEventListener("input", (event) => {
  for (const row of rows()) field(row, "picked").checked = event.target.checked;
});
// The browser's own words would be in the browser's language.
byId("details").addEventListener("invalid", (event) => event.target.setCustomValidity(choices.texts.age_invalid), true);
byId("details").addEventListener("input", (event) => {
  event.target.setCustomValidity("");
  syncPicks();
  dropResults();
});
byId("clear").addEventListener("click", () => {
  useFiles([]);
  byId("files").focus();
});
byId("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  await screen();
  if (byId("results").hidden) return;
  byId("results-heading").focus({ preventScroll: true });
  byId(byId("errors").children.length ? "errors" : "results").scrollIntoView();
});
// A file dropped beside the box must not make the browser leave the page.
for (const type of ["dragover", "dragleave", "drop"]) {
  window.addEventListener(type, (event) => {
    event.preventDefault();
    byId("drop").classList.toggle("over", type === "dragover");
    if (type === "drop" && event.dataTransfer.files.length) useFiles(event.dataTransfer.files);
  });
}

await loadChoices();
