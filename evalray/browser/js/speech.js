// Voices that take their time to read a text, and a person who says a few words. The browser's own need a service.
(ray, { Object, WeakMap }) => {
  if (!ray.config.speech) return;
  const MS_A_LETTER = 60;
  const LISTENING_MS = 250;
  const SAID = "hello world";
  const VOICES = Object.entries({ "en-US": "English", "zh-CN": "Chinese", "es-ES": "Spanish", "fr-FR": "French" }).map(
    ([lang, name], index) => ({ name, lang, voiceURI: name, localService: true, default: index === 0 }),
  );

  const patchVoices = (win) => {
    const chosen = new WeakMap(); // by utterance: its voice
    const queue = [];
    let [timer, paused] = [0, false];
    const tell = (utterance, type) => utterance.dispatchEvent(new win.SpeechSynthesisEvent(type, { utterance }));
    const begin = () => {
      const [utterance] = queue;
      if (!utterance || paused) return;
      const end = () => (queue.shift(), begin(), tell(utterance, "end"));
      timer = win.setTimeout(end, (MS_A_LETTER * (utterance.text.length + 1)) / utterance.rate);
      ray.soon(() => tell(utterance, "start"));
    };
    Object.assign(win.SpeechSynthesis.prototype, {
      getVoices: () => [...VOICES],
      speak: (utterance) => void (queue.push(utterance) === 1 && begin()),
      cancel: () => void (win.clearTimeout(timer), queue.splice(0)),
      pause: () => void (win.clearTimeout(timer), (paused = true)),
      resume: () => void (paused && ((paused = false), begin())),
    });
    const state = { speaking: () => queue.length > 0, pending: () => queue.length > 1, paused: () => paused };
    ray.define(win.SpeechSynthesis.prototype, state);
    Object.defineProperty(win.SpeechSynthesisUtterance.prototype, "voice", {
      get() {
        return chosen.get(this) ?? null;
      },
      set(voice) {
        chosen.set(this, voice);
      },
    });
    const announce = () => win.speechSynthesis.dispatchEvent(new win.Event("voiceschanged"));
    win.addEventListener("load", () => ray.soon(announce));
  };

  const patchListening = (win) => {
    const timers = new WeakMap(); // by each recognition that is listening
    const tell = (recognition, type, more) => recognition.dispatchEvent(Object.assign(new win.Event(type), more));
    const listOf = (item) => Object.assign([item], { item: () => item, isFinal: true });
    function stop() {
      win.clearTimeout(timers.get(this));
      if (timers.delete(this)) ray.soon(() => tell(this, "end"));
    }
    function start() {
      if (timers.has(this)) return;
      const hear = () => {
        tell(this, "result", { resultIndex: 0, results: listOf(listOf({ transcript: SAID, confidence: 0.9 })) });
        if (!this.continuous) stop.call(this);
      };
      timers.set(this, win.setTimeout(hear, LISTENING_MS));
      ray.report("device", "microphone");
      ray.soon(() => tell(this, "start"));
    }
    Object.assign(win.webkitSpeechRecognition.prototype, { start, stop, abort: stop });
  };

  ray.patches.push(patchVoices, patchListening);
};
