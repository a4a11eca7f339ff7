// Plays one stimulus, and tells when each of its frames was on the screen.
import { request, wait } from "./api.js";

// What is drawn now reaches a screen of 60 Hz one refresh later.
export const REFRESH_MS = 17;
const PICTURE_REPORT_MS = 100, LOAD_MS = 20_000, FIRST_FRAME_MS = 2000, SAME_PLACE_MS = 250;
let loaded = new Map();
// A paused video is kept, since finding a place in a file can leave the screen black for seconds.
let paused = null;

const once = (element, name) =>
  new Promise((resolve, reject) => {
    element.addEventListener(name, resolve, { once: true });
    element.addEventListener("error", reject, { once: true });
    setTimeout(reject, LOAD_MS);
  });

function newVideo(url) {
  const video = Object.assign(document.createElement("video"), { src: url, playsInline: true, preload: "auto" });
  return Object.assign(video, { disablePictureInPicture: true, disableRemotePlayback: true });
}

function release(video) {
  video.removeAttribute("src");
  video.load();
}

// Each file is held whole in memory and tried once, so that nothing has to be fetched while the child watches.
export async function load(session, items) {
  const earlier = loaded;
  loaded = new Map();
  for (const [number, item] of items.entries()) {
    try {
      loaded.set(item.sha256, loaded.get(item.sha256) ?? earlier.get(item.sha256) ?? (await fetched(`sessions/${session}/${number}`, item)));
    } catch {
      return number;
    }
  }
  for (const [sha256, { url }] of earlier) if (!loaded.has(sha256)) URL.revokeObjectURL(url);
  return null;
}

async function fetched(path, item) {
  const url = URL.createObjectURL(await (await request("GET", path)).blob());
  if (!item.is_video) {
    await once(Object.assign(new Image(), { src: url }), "load");
    return { url };
  }
  const video = newVideo(url);
  const firstFrame = new Promise((resolve) => video.requestVideoFrameCallback((_, frame) => resolve(frame.mediaTime)));
  await once(video, "loadeddata");
  // A browser that lacks the video's codec can still load its sound.
  if (!video.videoWidth) throw new Error();
  // Our time begins at the first frame, whatever time the file gives it. A hidden window draws no frame.
  const firstS = await Promise.race([firstFrame, wait(FIRST_FRAME_MS).then(() => video.currentTime)]);
  release(video);
  return { url, firstS };
}

// Returns a function that takes the stimulus off the screen.
export function play(item, cue, holder, onFrame, onFault) {
  const showing = (item.is_video ? videoShowing : pictureShowing)(loaded.get(item.sha256), item, cue.from_ms);
  const { element } = showing;
  let isRunning = false, isOver = false;

  function stop(isEnd = false) {
    if (isOver) return;
    isOver = true;
    if (isRunning) onFrame({ ...showing.now(), is_pause: true, is_end: isEnd });
    element.remove();
    showing.leave(isEnd);
  }

  async function run() {
    const [left, top, width, height] = item.place.map((share) => `${100 * share}%`);
    Object.assign(element.style, { left, top, width, height });
    await Promise.all([showing.ready, wait(cue.from_ms ? 0 : cue.wait_ms)]);
    if (isOver) return;
    holder.append(element);
    await wait(cue.from_ms ? cue.wait_ms : 0);
    if (isOver) return;
    isRunning = true;
    await showing.start((frame) => isOver || onFrame(frame), () => stop(true), () => isOver);
  }

  const fail = () => isOver || (stop(), onFault());
  element.addEventListener("error", fail);
  run().catch(fail);
  return () => stop();
}

function videoShowing({ url, firstS }, item, fromMs) {
  const isKept = fromMs > 0 && paused?.src === url && !paused.error && Math.abs(1000 * (paused.currentTime - firstS) - fromMs) < SAME_PLACE_MS;
  if (paused && !isKept) release(paused);
  const video = isKept ? paused : newVideo(url), listening = new AbortController();
  let shown = 0, callback = 0;
  paused = null;
  const frameAt = (browserMs, mediaS) => {
    const dropped = video.getVideoPlaybackQuality().droppedVideoFrames;
    return { browserMs, media_ms: 1000 * (mediaS - firstS), shown, dropped };
  };
  async function seek() {
    await once(video, "loadeddata");
    if (!fromMs) return;
    video.currentTime = firstS + fromMs / 1000;
    await once(video, "seeked");
  }
  return {
    element: video,
    ready: isKept || seek(),
    now: () => frameAt(performance.now(), video.currentTime),
    leave(isEnd) {
      listening.abort();
      video.cancelVideoFrameCallback(callback);
      video.pause();
      if (isEnd || video.readyState < video.HAVE_CURRENT_DATA) release(video);
      else paused = video;
    },
    start(report, end) {
      callback = video.requestVideoFrameCallback(function next(_, frame) {
        shown = frame.presentedFrames;
        report(frameAt(frame.expectedDisplayTime, frame.mediaTime));
        callback = video.requestVideoFrameCallback(next);
      });
      video.addEventListener("ended", end, listening);
      // A media key or a headset's button must not hold up the video behind the operator's back.
      video.addEventListener("pause", () => video.ended || video.play().catch(() => {}), listening);
      return video.play();
    },
  };
}

function pictureShowing({ url }, item, fromMs) {
  const picture = Object.assign(new Image(), { src: url });
  let zeroMs = null, shown = 0;
  function frameAt(drawnMs) {
    zeroMs ??= drawnMs - fromMs;
    return { browserMs: drawnMs + REFRESH_MS, media_ms: drawnMs - zeroMs, shown };
  }
  return {
    element: picture,
    ready: picture.decode(),
    now: () => frameAt(performance.now()),
    leave() {},
    start(report, end, isOver) {
      let reportedMs = -Infinity;
      requestAnimationFrame(function next(drawnMs) {
        shown += 1;
        const frame = frameAt(drawnMs);
        if (isOver() || frame.media_ms >= item.duration_ms) return end();
        if (drawnMs - reportedMs >= PICTURE_REPORT_MS) report(frame), (reportedMs = drawnMs);
        requestAnimationFrame(next);
      });
    },
  };
}
