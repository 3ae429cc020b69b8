// A microphone that hears a hummed tune, and a camera that sees a face. Both are the same on every run.
(ray, { DataView, Float32Array, Math, Object, Promise, Set, WeakMap, WeakSet, setTimeout }) => {
  const NOTES = [220, 262, 330, 294]; // in Hz, a second each
  const HARMONICS = [0.5, 0.25, 0.12, 0.06];
  const PICTURE = { width: 640, height: 480 };
  const RECORDING = { rate: 8000, leastSeconds: 0.5, mostSeconds: 30 };
  const ours = new WeakSet(); // tracks
  const cameras = new WeakMap(); // by track: a function that sends it a frame

  const pitch = (seconds) => NOTES[Math.floor(seconds) % NOTES.length];
  const loudness = (seconds) => 0.6 + 0.35 * Math.sin(seconds * 5);
  const sample = (seconds) =>
    loudness(seconds) *
    HARMONICS.reduce(
      (sum, share, index) => sum + share * Math.sin(2 * Math.PI * pitch(seconds) * (index + 1) * seconds),
      0,
    );

  const drawFace = (win) => {
    const { width, height } = PICTURE;
    const canvas = new win.OffscreenCanvas(width, height);
    const pen = canvas.getContext("2d", { willReadFrequently: true });
    const blot = (colour, ...ellipse) => {
      pen.fillStyle = colour;
      pen.beginPath();
      pen.ellipse(...ellipse, 0, 0, 2 * Math.PI);
      pen.fill();
    };
    blot("#7fb2d9", 320, 240, width, height);
    blot("#f5d547", 90, 80, 45, 45);
    blot("#2f7d4f", 320, 500, 210, 150);
    blot("#d9a07a", 320, 220, 105, 135);
    for (const x of [280, 360]) blot("#2b2118", x, 190, 13, 9);
    blot("#a33b3b", 320, 285, 38, 12);
    return canvas;
  };

  /** The tune as a WAV file's bytes. */
  const record = (seconds) => {
    const { rate, leastSeconds, mostSeconds } = RECORDING;
    const count = Math.round(rate * Math.min(mostSeconds, Math.max(leastSeconds, seconds)));
    const file = new DataView(new window.ArrayBuffer(44 + count));
    [..."RIFF....WAVEfmt ....................data"].forEach((letter, at) => file.setUint8(at, letter.charCodeAt(0)));
    // Sizes, then one channel of PCM, its rates, and 8 bits a sample.
    const header = { 4: 36 + count, 16: 16, 20: 0x10001, 24: rate, 28: rate, 32: 0x80001, 40: count };
    for (const [at, value] of Object.entries(header)) file.setUint32(+at, value, true);
    for (let index = 0; index < count; index++) file.setUint8(44 + index, 128 + 127 * sample(index / rate));
    return file.buffer;
  };
  ray.media = { drawFace, record };

  const described = (track, label, settings) => {
    ours.add(track);
    ray.define(track, { label: () => label });
    return Object.assign(track, {
      getSettings: () => ({ deviceId: label, ...settings }),
      applyConstraints: () => Promise.resolve(),
    });
  };

  const openCamera = (win) => {
    const track = new win.MediaStreamTrackGenerator({ kind: "video" });
    const [writer, face] = [track.writable.getWriter(), drawFace(win)];
    let timestamp = 0;
    cameras.set(track, () => writer.write(new win.VideoFrame(face, { timestamp: ++timestamp })).catch(() => {}));
    return described(track, "Camera", { ...PICTURE, frameRate: 30, facingMode: "user" });
  };

  // The track itself is silent, since the browser would play it in real time. What listens to it is given the tune.
  const openMicrophone = (win) =>
    described(new win.MediaStreamTrackGenerator({ kind: "audio" }), "Microphone", { channelCount: 1 });

  /** A player needs a frame before it knows the picture's size, and misses those sent before it is ready. */
  const showCamera = (video) => {
    const send = video.srcObject
      ?.getVideoTracks?.()
      .map((track) => cameras.get(track))
      .find(Boolean);
    if (!send) return;
    const { srcObject } = video;
    const waiting = () => video.srcObject === srcObject && srcObject.active && !video.readyState;
    const repeat = () => waiting() && (send(), setTimeout(repeat, 5));
    ray.untilEvent(video, ["canplay", "error"], () => video.srcObject === srcObject && srcObject.active);
    repeat();
  };

  const decibels = (analyser) => {
    const seconds = ray.clock.now / 1000;
    const hertzPerBin = analyser.context.sampleRate / analyser.fftSize;
    return Float32Array.from({ length: analyser.frequencyBinCount }, (_, bin) => {
      const peak = (share, index) => share / (1 + 4 * (bin - (pitch(seconds) * (index + 1)) / hertzPerBin) ** 2);
      const breath = 0.01 / (1 + (bin * hertzPerBin) / 1000);
      return 20 * Math.log10(0.1 * loudness(seconds) * (breath + Math.max(...HARMONICS.map(peak))));
    });
  };

  const waveform = ({ fftSize, context }) =>
    Float32Array.from({ length: fftSize }, (_, index) => sample(ray.clock.now / 1000 + index / context.sampleRate));

  const listenThrough = (win) => {
    const inputs = new WeakMap(); // by audio node: those that are connected to it
    const hears = (node, seen = new Set()) =>
      node.mediaStream
        ?.getAudioTracks()
        .some((track) => ours.has(track) && track.enabled && track.readyState === "live") ||
      (!seen.has(node) && seen.add(node) && [...(inputs.get(node) ?? [])].some((input) => hears(input, seen)));
    ray.wrap(win.AudioNode.prototype, "connect", (connect, node, args) => {
      const result = connect.apply(node, args);
      inputs.set(args[0], (inputs.get(args[0]) ?? new Set()).add(node));
      return result;
    });
    const toByte = (share) => Math.max(0, Math.min(255, Math.floor(256 * share)));
    const readings = {
      getFloatTimeDomainData: waveform,
      getByteTimeDomainData: (node) => waveform(node).map((value) => toByte((value + 1) / 2)),
      getFloatFrequencyData: decibels,
      getByteFrequencyData: (node) =>
        decibels(node).map((value) => toByte((value - node.minDecibels) / (node.maxDecibels - node.minDecibels))),
    };
    for (const [name, read] of Object.entries(readings))
      ray.wrap(win.AnalyserNode.prototype, name, (real, node, [array]) =>
        hears(node) ? array.set(read(node).subarray(0, array.length)) : real.call(node, array),
      );
  };

  /** A recorder of our tracks. A real one would have had no time to record anything. */
  const actAsRecorder = (win, recorder) => {
    let [state, since, timer] = ["inactive", 0, 0];
    const tell = (type) => ray.soon(() => recorder.dispatchEvent(new win.Event(type)));
    const deliver = (bytes) => {
      const data = new win.Blob([bytes], { type: recorder.mimeType || "audio/wav" });
      ray.soon(() => recorder.dispatchEvent(new win.BlobEvent("dataavailable", { data })));
    };
    ray.define(recorder, { state: () => state });
    return Object.assign(recorder, {
      start(slice) {
        [state, since] = ["recording", ray.clock.now];
        tell("start");
        if (slice) timer = win.setInterval(recorder.requestData, slice);
      },
      requestData: () => deliver(""), // the file comes whole, at the end
      pause: () => void ((state = "paused"), tell("pause")),
      resume: () => void ((state = "recording"), tell("resume")),
      stop() {
        if (state === "inactive") return;
        state = "inactive";
        win.clearInterval(timer);
        deliver(record((ray.clock.now - since) / 1000));
        tell("stop");
      },
    });
  };

  const patchConsumers = (win) => {
    ray.tap(win.HTMLMediaElement.prototype, "srcObject", "set", showCamera);
    ray.wrapClass(win, "MediaRecorder", (construct, args) =>
      args[0]?.getTracks?.().some((track) => ours.has(track)) ? actAsRecorder(win, construct(args)) : construct(args),
    );
  };

  ray.patches.push((win) => {
    let patched = false;
    const open = ({ audio, video } = {}) => {
      if (!audio && !video)
        return win.Promise.reject(new win.TypeError("At least one of audio and video must be requested"));
      if (!patched) patchConsumers(win);
      patched = true;
      return ray.soon(() => {
        ray.report("device", video ? "camera" : "microphone");
        return new win.MediaStream([audio && openMicrophone(win), video && openCamera(win)].filter(Boolean));
      });
    };
    // Nodes may be connected before the microphone is asked for.
    if (ray.config.microphone) listenThrough(win);
    const devices = win.MediaDevices?.prototype;
    const listed = Object.entries({ audioinput: "Microphone", videoinput: "Camera", audiooutput: "Speakers" });
    ray.wrap(devices, "getUserMedia", (_, __, [wanted]) => open(wanted));
    ray.wrap(devices, "getDisplayMedia", (_, __, [wanted]) => open({ ...wanted, video: true }));
    ray.wrap(devices, "enumerateDevices", () =>
      ray.soon(() => listed.map(([kind, label]) => ({ kind, label, deviceId: label, groupId: "built-in" }))),
    );
    for (const name of ["getUserMedia", "webkitGetUserMedia"])
      ray.wrap(win.Navigator.prototype, name, (_, __, [wanted, done, failed]) => void open(wanted).then(done, failed));
  });
};
