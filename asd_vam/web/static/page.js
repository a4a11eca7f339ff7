// The page shows the day as the server has it, and sends the server whatever the clinician does.
import { showChildren } from "./children.js";
import { byId, element, fromTemplate, keepInStep, putText, rebuild, say, useTexts } from "./dom.js";
import { forgetRefused, showFiles } from "./files.js";
import { change, connect, download, inTurn, send } from "./server.js";

let day;
let isWorkQueued = false;

function showDay(newDay) {
  day = newDay;
  document.documentElement.lang = day.language;
  useTexts(day.texts);
  showModels();
  showFiles(day);
  showChildren(day.children);
  const isWorking = day.children.some((child) => child.stage === "working");
  putText(byId("status"), day.tally);
  byId("clear").disabled = !day.children.length && !day.file_problems.length;
  byId("screen-all").disabled = !day.children.some((child) => child.stage === "details");
  byId("download-all").disabled = isWorking || !day.children.some((child) => child.result);
  if (isWorking && !isWorkQueued) work();
}

// One child a request, so that typing goes on meanwhile.
function work() {
  isWorkQueued = true;
  inTurn(() => {
    isWorkQueued = false;
    return send("POST", "work");
  });
}

function showModels() {
  keepInStep(byId("models"), day.models, () => fromTemplate("model"), (row, model) => {
    Object.assign(row.querySelector("input"), { value: model.key, checked: model.is_chosen });
    for (const part of ["name", "file", "marks", "facts", "warning"]) putText(row.querySelector(`.${part}`), model[part]);
  });
  rebuild(byId("model-problems"), day.model_problems, (texts) => texts.map((textContent) => element("p", { textContent })));
  rebuild(byId("site"), day.site.options, (options) => options.map(([value, text]) => new Option(text, value)));
  byId("site").value = day.site.chosen;
  byId("site-choice").hidden = !day.site.options.length;
  byId("site-needed").hidden = !day.site.is_needed;
}

// The local day and minute, which sort by time and suit any file system.
function moment() {
  const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 16).replace("T", " ").replace(":", "h");
}

byId("language").value = sessionStorage.language ?? document.documentElement.lang;
byId("language").addEventListener("change", (event) => {
  sessionStorage.language = event.target.value;
  change("GET", "day");
});
// Whatever becomes of the request, the model that is marked must be the one that made the results.
const choose = (choice) => change("PUT", "model", choice).then(showModels);
byId("models").addEventListener("change", (event) => choose({ model: event.target.value }));
byId("site").addEventListener("change", (event) => {
  choose({ model: day.models.find((model) => model.is_chosen).key, site: event.target.value });
});
byId("screen-all").addEventListener("click", () => change("POST", "ask"));
byId("download-all").addEventListener("click", () => download("reports", say("zip_name", { moment: moment() })));
byId("clear").addEventListener("click", () => {
  if (day.has_unsaved_work && !confirm(say("confirm_clear"))) return;
  forgetRefused();
  change("DELETE", "day");
});
window.addEventListener("beforeunload", (event) => day?.has_unsaved_work && event.preventDefault());

connect(showDay);
