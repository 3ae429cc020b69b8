// Effects that leave no trace in the markup, counted by channel as the page asks the browser for them.
(ray, { Map, Object }) => {
  const counts = new Map();
  const count = (channel) => counts.set(channel, (counts.get(channel) ?? 0) + 1);
  const CALLS = {
    sound: {
      HTMLMediaElement: ["play", "pause"],
      AudioScheduledSourceNode: ["start", "stop"],
      AudioBufferSourceNode: ["start"],
      AudioContext: ["suspend"],
      AudioParam: ["setValueAtTime", "setTargetAtTime", "linearRampToValueAtTime", "exponentialRampToValueAtTime"],
      SpeechSynthesis: ["speak"],
    },
    clipboard: { Clipboard: ["writeText", "write"], Document: ["execCommand"] },
    window: { Element: ["requestFullscreen"] },
    dialog: { HTMLInputElement: ["showPicker"] },
    database: { IDBDatabase: ["transaction"] },
    animation: { SVGAnimationElement: ["beginElement"], SVGSVGElement: ["pauseAnimations", "unpauseAnimations"] },
    sheets: { CSSStyleSheet: ["insertRule", "deleteRule", "replaceSync"] },
  };
  const WRITES = {
    sound: { HTMLMediaElement: ["volume", "muted", "playbackRate", "currentTime"], AudioParam: ["value"] },
    sheets: { StyleSheet: ["disabled"] },
  };

  const forEach = (table, win, patch) => {
    for (const [channel, owners] of Object.entries(table))
      for (const [owner, names] of Object.entries(owners))
        for (const name of win[owner] ? names : []) patch(win[owner].prototype, name, channel);
  };

  /** Count a call only if it changes what `read` gives. */
  const countChange = (owner, name, read) =>
    ray.wrap(owner, name, (call, self, args) => {
      const before = read(self);
      const result = call.apply(self, args);
      if (read(self) !== before) count("animation");
      return result;
    });

  const watch = (win) => {
    forEach(CALLS, win, (owner, name, channel) =>
      ray.wrap(owner, name, (call, self, args) => (count(channel), call.apply(self, args))),
    );
    forEach(WRITES, win, (owner, name, channel) => ray.tap(owner, name, "set", () => count(channel)));
    for (const name of ["play", "pause", "cancel", "finish", "reverse"])
      countChange(win.Animation.prototype, name, (each) => `${each.playState}${each.playbackRate}`);
    // Our own clock only ever moves a drawing forwards.
    ray.wrap(win.SVGSVGElement.prototype, "setCurrentTime", (seek, svg, [time]) => {
      if (time < svg.getCurrentTime() - 0.05) count("animation");
      return seek.call(svg, time);
    });
    ray.wrap(win.HTMLElement.prototype, "click", (click, element) => {
      if (element.type === "file") count("dialog");
      return click.call(element);
    });
  };

  ray.signals = { counts, count, watch };
};
