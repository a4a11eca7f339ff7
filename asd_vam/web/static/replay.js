// One child's gaze over the stimulus and over the model's maps. It fills the window, so no other child shows.
import { byId, element, putText, say } from "./dom.js";
import { request } from "./server.js";

const TRAIL_MS = 400;
const LOOK_AHEAD = 6;
const CANVAS_PX = 1200;
const DOT_RINGS = [[0.019, "#1b2733"], [0.017, "#fff"], [0.01, "#1b2733"]]; // Radii, in the picture's longer side.

const dialog = byId("replay");
const slider = byId("replay-position");
const allCanvases = [...dialog.querySelectorAll("canvas")];
const notDiagnosis = element("p", { id: "replay-limit" });
const missingPictures = element("p", { id: "replay-missing" });
dialog.querySelector(".pictures").before(notDiagnosis);
dialog.querySelector(".pictures").append(missingPictures);
let canvases = []; // Norms have one map, so they leave the last canvas out.
let segments = [];
let strips = new Map(); // A segment's place -> {image}, {failed} or, while it loads, neither.
let playedMs = null; // How far into the current segment; null while paused.
let frameRequest;

export function openReplay(replay) {
  segments = replay.segments;
  strips = new Map();
  putText(byId("replay-who"), replay.who);
  putText(dialog.querySelector(".mark"), replay.marks);
  putText(notDiagnosis, say("replay_limit"));
  canvases = allCanvases.slice(0, replay.titles.length);
  for (const canvas of allCanvases) canvas.parentElement.hidden = !canvases.includes(canvas);
  putText(byId("replay-caption"), replay.caption);
  putText(byId("replay-legend"), replay.legend);
  replay.titles.forEach((title, place) => {
    putText(canvases[place].previousElementSibling, title);
    canvases[place].setAttribute("aria-label", title);
  });
  byId("replay-votes").replaceChildren(...segments.map(({ side }) => element("i", { className: side || "" })));
  byId("replay-legend").hidden = !segments.some(({ side }) => side);
  slider.max = segments.length - 1;
  dialog.showModal();
  stepTo(0);
}

function strip(index) {
  if (!strips.has(index)) {
    const loading = {};
    strips.set(index, loading);
    request("GET", `pictures/${segments[index].stimulus}/${segments[index].segment}`)
      .then(async (response) => (loading.image = await createImageBitmap(await response.blob())))
      .catch(() => (loading.failed = true))
      .then(() => dialog.open && playedMs === null && draw());
  }
  return strips.get(index);
}

// While playing, a short trail of gaze; when paused, all of the segment's.
function gazeNow(index) {
  const segment = segments[index];
  if (playedMs === null) return segment.gaze;
  const nowMs = segment.start_ms + playedMs;
  const recent = segments.slice(Math.max(index - 2, 0), index + 1).filter(({ stimulus }) => stimulus === segment.stimulus);
  return recent.flatMap(({ gaze }) => gaze).filter(([timeMs]) => timeMs <= nowMs && timeMs > nowMs - TRAIL_MS);
}

function draw() {
  const index = slider.valueAsNumber;
  const { image, failed } = strip(index);
  const gaze = gazeNow(index).filter(([, x, y]) => Math.min(x, y) >= 0 && Math.max(x, y) <= 1);
  // At a stimulus's very start, the first look is still to come.
  const isLost = !gaze.length && (playedMs === null || segments[index].start_ms + playedMs > TRAIL_MS);
  putText(byId("replay-now"), segments[index].title);
  slider.setAttribute("aria-valuetext", segments[index].title);
  putText(byId("replay-remark"), image && isLost ? say("gaze_lost") : "");
  putText(missingPictures, segments[index].missing);
  putText(byId("replay-error"), failed ? say("picture_failed") : "");
  canvases.forEach((canvas, place) => paint(canvas, image, place, gaze));
}

// Without its picture a canvas is blank: an old frame must not stand under a new time.
function paint(canvas, image, place, gaze) {
  const pen = canvas.getContext("2d");
  if (!image) return pen.clearRect(0, 0, canvas.width, canvas.height);
  const partWidth = image.width / canvases.length;
  const scale = CANVAS_PX / Math.max(partWidth, image.height);
  const [width, height] = [Math.round(partWidth * scale), Math.round(image.height * scale)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pen.drawImage(image, place * partWidth, 0, partWidth, image.height, 0, 0, width, height);
  for (const [radius, colour] of DOT_RINGS) {
    pen.fillStyle = colour;
    for (const [, x, y] of gaze) {
      pen.beginPath();
      pen.arc(x * width, y * height, radius * CANVAS_PX, 0, 2 * Math.PI);
      pen.fill();
    }
  }
}

function keepNear(index) {
  for (const [place, { failed }] of strips) if (failed || Math.abs(place - index) > LOOK_AHEAD) strips.delete(place);
  for (let ahead = index; ahead < Math.min(index + LOOK_AHEAD, segments.length); ahead++) strip(ahead);
}

// Time stands still while a picture loads.
function advance(elapsedMs) {
  const index = slider.valueAsNumber;
  const lengthMs = segments[index].end_ms - segments[index].start_ms;
  if (strip(index).failed) return pause();
  if (strip(index).image) playedMs += Math.min(elapsedMs, lengthMs);
  if (playedMs >= lengthMs) {
    if (index === segments.length - 1) return pause();
    playedMs -= lengthMs;
    slider.valueAsNumber = index + 1;
    keepNear(index + 1);
  }
  draw();
  const drawnAtMs = performance.now();
  frameRequest = requestAnimationFrame(() => advance(performance.now() - drawnAtMs));
}

function play() {
  if (slider.value === slider.max) slider.value = 0;
  playedMs = 0;
  putText(byId("replay-play"), say("pause"));
  keepNear(slider.valueAsNumber);
  advance(0);
}

function pause() {
  cancelAnimationFrame(frameRequest);
  playedMs = null;
  putText(byId("replay-play"), say("play"));
  draw();
}

function stepTo(index) {
  slider.valueAsNumber = index;
  keepNear(slider.valueAsNumber);
  pause();
}

slider.addEventListener("input", () => stepTo(slider.valueAsNumber));
byId("replay-back").addEventListener("click", () => stepTo(slider.valueAsNumber - 1));
byId("replay-forward").addEventListener("click", () => stepTo(slider.valueAsNumber + 1));
byId("replay-play").addEventListener("click", () => (playedMs === null ? play() : pause()));
byId("replay-close").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", pause);
dialog.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && event.target !== slider) stepTo(slider.valueAsNumber + step);
});
