// The gaze over the stimulus frame and over both groups' maps. The slider moves by segments.
const TRAIL_MS = 400;
const LOOK_AHEAD = 8;

export function attachReplay(root, segments, model) {
  root.hidden = !segments.length;
  if (root.hidden) return;
  const canvases = [...root.querySelectorAll("canvas")];
  const slider = root.querySelector("input");
  const button = root.querySelector("button");
  const strips = new Map();
  let playingSince = null; // When the current segment began to play.

  function strip(index) {
    if (!strips.has(index)) {
      const { stimulus, segment } = segments[index];
      const image = new Image();
      image.onload = () => playingSince === null && draw();
      image.src = `/api/pictures/${stimulus}/${segment}?model=${encodeURIComponent(model)}`;
      strips.set(index, image);
    }
    return strips.get(index);
  }

  // While playing, a short trail up to `timeMs`; when paused, all of the segment's gaze.
  function draw(timeMs) {
    const index = slider.valueAsNumber;
    const segment = segments[index];
    root.querySelector(".now").textContent = segment.title;
    slider.setAttribute("aria-valuetext", segment.title);
    const image = strip(index);
    if (!image.naturalWidth) return;
    const recent = segments.slice(Math.max(index - 2, 0), index + 1).filter((one) => one.stimulus === segment.stimulus);
    const trail = recent.flatMap((one) => one.gaze).filter(([time]) => time <= timeMs && time > timeMs - TRAIL_MS);
    canvases.forEach((canvas, place) => paint(canvas, image, place, timeMs === undefined ? segment.gaze : trail));
  }

  function paint(canvas, image, place, gaze) {
    const [width, height] = [image.naturalWidth / canvases.length, image.naturalHeight];
    const pen = Object.assign(canvas, { width, height }).getContext("2d");
    pen.drawImage(image, -place * width, 0);
    for (const [radius, colour] of [[9, "#1b2733"], [8, "#fff"], [5, "#1b2733"]]) {
      pen.fillStyle = colour;
      for (const [, x, y] of gaze) {
        pen.beginPath();
        pen.arc(x * width, y * height, radius, 0, 2 * Math.PI);
        pen.fill();
      }
    }
  }

  function advance() {
    if (playingSince === null || !root.isConnected) return;
    const index = slider.valueAsNumber;
    const { start_ms: startMs, end_ms: endMs } = segments[index];
    for (let ahead = index; ahead < Math.min(index + LOOK_AHEAD, segments.length); ahead++) strip(ahead);
    const timeMs = startMs + performance.now() - playingSince;
    draw(Math.min(timeMs, endMs));
    if (timeMs >= endMs) {
      if (index === segments.length - 1) return setPlaying(false);
      slider.valueAsNumber = index + 1;
      playingSince += endMs - startMs;
    }
    requestAnimationFrame(advance);
  }

  function setPlaying(playing) {
    playingSince = playing ? performance.now() : null;
    button.textContent = playing ? button.dataset.pause : button.dataset.play;
    if (playing) advance();
    else draw();
  }

  slider.max = segments.length - 1;
  const marks = segments.map(({ vote }) => Object.assign(document.createElement("i"), { className: vote || "" }));
  root.querySelector(".votes").replaceChildren(...marks);
  slider.addEventListener("input", () => setPlaying(false));
  button.addEventListener("click", () => {
    if (playingSince === null && slider.value === slider.max) slider.value = 0;
    setPlaying(playingSince === null);
  });
  draw();
}
