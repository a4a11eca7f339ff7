// A screened child's result, under the operator's view. The clinic's list has its replay and its PDF.
import { ask, wait } from "./api.js";

const QUICK_MS = 100, SLOW_MS = 1000;
const [outcome, note, result] = ["outcome", "result-note", "result"].map((id) => document.getElementById(id));
let saved = null;

async function follow(session) {
  let html = "";
  for (let isWorking = true; isWorking; await wait(html ? SLOW_MS : QUICK_MS)) {
    const answer = await ask("GET", "result").catch(() => null);
    if (saved !== session) return;
    if (!answer) continue;
    // The server has escaped all that a user typed.
    if (answer.html !== html) result.innerHTML = html = answer.html;
    note.textContent = answer.note;
    outcome.hidden = false;
    isWorking = answer.is_working;
  }
}

document.addEventListener("status", ({ detail: { session } }) => {
  const key = session?.is_saved ? session.key : null;
  if (key === saved) return;
  saved = key;
  outcome.hidden = true;
  result.replaceChildren();
  if (key) follow(key);
});
