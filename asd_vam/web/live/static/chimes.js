// Short bell-like sounds. Each differs from the one before, since a child tires of one sound.
const SEMITONES = [0, 7, 4, 12, 2, 9, 14], C5_HZ = 523.25, LEVEL = 0.25, NOTE_S = 0.14, RING_S = 0.6;
let audio, turn = 0;

export function chime(notes) {
  audio ??= new AudioContext();
  audio.resume();
  turn += 1;
  for (let note = 0; note < notes; note++) {
    const startS = audio.currentTime + note * NOTE_S;
    const frequency = C5_HZ * 2 ** (SEMITONES[(turn + note) % SEMITONES.length] / 12);
    const tone = new OscillatorNode(audio, { type: "triangle", frequency });
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0, startS).linearRampToValueAtTime(LEVEL, startS + 0.005).exponentialRampToValueAtTime(0.001, startS + RING_S);
    tone.connect(volume).connect(audio.destination);
    tone.start(startS);
    tone.stop(startS + RING_S);
  }
}
