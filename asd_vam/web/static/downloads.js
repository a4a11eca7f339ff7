// Handing reports to the browser. It does not tell a page whether it saved them, so the clinician is asked.
import { byId, element, putText, say, showProgress } from "./dom.js";
import { change, day, inTurn, onDay, refresh, request, showError } from "./server.js";

const KEEP_BLOB_MS = 600_000; // A browser may first ask where to save.
const WAIT_MS = 100;
let last = null; // {fileName, results, leftOut}
export let isDownloading = false;

export function downloadOne(child) {
  return downloading(async () => {
    showProgress("download", say("preparing", { number: 1, count: 1 }));
    await handOver("report", child.report_name, [child.result], []);
  });
}

function downloadAll() {
  return downloading(async () => {
    showProgress("download", say("waiting_for_results"));
    await inTurn(refresh); // An Enter that was pressed just before has now arrived.
    while (day.children.some((child) => child.stage === "working")) {
      await new Promise((resolve) => setTimeout(resolve, WAIT_MS));
      await request("GET", "revision"); // Ends the wait if the server has gone.
    }
    const results = day.children.map((child) => child.result).filter(Boolean);
    const leftOut = day.children.filter((child) => !child.result).map((child) => child.id);
    if (!results.length) return (last = { results, leftOut });
    // The server keeps each PDF that it has made, so the archive then takes no time.
    for (const [done, result] of results.entries()) {
      showProgress("download", say("preparing", { number: done + 1, count: results.length }), done / results.length);
      await (await request("POST", "report", { json: { results: [result] } })).blob();
    }
    await handOver("reports", say("zip_name", { moment: moment() }), results, leftOut);
  });
}

async function downloading(task) {
  if (isDownloading) return;
  isDownloading = true;
  last = null;
  showError("");
  showDownload();
  await task().catch((error) => showError(error.message));
  isDownloading = false;
  showProgress("download", "");
  showDownload();
}

async function handOver(path, fileName, results, leftOut) {
  const href = URL.createObjectURL(await (await request("POST", path, { json: { results } })).blob());
  element("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_BLOB_MS);
  last = { fileName, results, leftOut };
}

// The local day and minute, which sort by time and suit any file system.
function moment() {
  const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 16).replace("T", " ").replace(":", "h");
}

function showDownload() {
  if (day.is_empty) last = null;
  const asks = day.children.some((child) => child.stage === "result" && last?.results.includes(child.result));
  const sentences = [
    last?.leftOut.length && say("left_out", { children: last.leftOut.join(", ") }),
    asks && say("is_it_there", { file: last.fileName }),
  ].filter(Boolean);
  byId("download").hidden = !sentences.length;
  byId("download-found").hidden = !asks;
  putText(byId("download").firstElementChild, sentences.join("\n"));
  putText(byId("download-close"), say(asks ? "it_is_not_there" : "dismiss"));
  // Not only with a result: the first one may be on its way.
  byId("download-all").disabled = isDownloading || !day.children.length;
}

function close() {
  last = null;
  showDownload();
}

onDay(showDownload);
byId("download-all").addEventListener("click", downloadAll);
byId("download-close").addEventListener("click", close);
byId("download-found").addEventListener("click", () => {
  change("POST", "downloaded", { results: last.results });
  close();
});
