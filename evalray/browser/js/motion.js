// CSS, Web and SVG animations on the virtual clock. The tab holds their timeline still; we move each one.
(ray, { Map, Math, Set, WeakSet }) => {
  const OF_TRANSITIONS = ["transitionend", "transitionstart", "finish"];
  const OF_ANIMATIONS = ["animationend", "animationiteration", "animationstart"];
  const { animationHandlers, transitionHandlers } = ray.config;
  const motion = (ray.motion = { observed: false });
  const known = new WeakSet();
  const targets = new Map(); // by observer of intersections or sizes, while it has any
  let scripted = false;

  const running = () =>
    ray
      .liveRoots()
      .flatMap((root) => root.getAnimations())
      .filter((each) => each.playState === "running" && typeof each.currentTime === "number");

  const hears = (type) => ray.heard.has(type);

  /** The running animations whose events the page may be waiting for. Most others are transitions under the pointer. */
  const heeded = () => {
    if (scripted || transitionHandlers || OF_TRANSITIONS.some(hears)) return running();
    return animationHandlers || OF_ANIMATIONS.some(hears) ? running().filter((each) => !each.transitionProperty) : [];
  };

  const heeds = (type) => animationHandlers || transitionHandlers || hears(type);
  const heedsStarts = () => ["animationstart", "transitionstart", "animationiteration"].some(heeds);

  /** An animation's first frame only readies it: the events before its end come with the next. */
  motion.needsTwoFrames = () => heedsStarts() && heeded().some((each) => each.pending);

  const untilNext = (animation) => {
    if (!animation.effect) return Infinity;
    const { endTime, duration, delay } = animation.effect.getComputedTiming();
    const { currentTime, playbackRate } = animation;
    if (playbackRate <= 0) return playbackRate ? currentTime / -playbackRate : Infinity;
    let left = endTime - currentTime;
    if (duration > 0 && heeds("animationiteration"))
      left = Math.min(left, duration - ((currentTime - delay) % duration));
    const starts = currentTime < delay || currentTime === 0;
    if (starts && heedsStarts()) left = delay - currentTime;
    return left / playbackRate + 0.01; // or rounding could leave it just short
  };

  /** Milliseconds until an animation has an event that the page may be waiting for. */
  motion.untilEvent = () => heeded().reduce((least, each) => Math.min(least, untilNext(each)), Infinity);

  /** Take note of the animations that have started by now. */
  motion.survey = () => running().forEach((each) => known.add(each));

  /** Move every animation on; one that is new to us, by `msIfNew`. Returns whether there were any. */
  motion.step = (ms, msIfNew = ms) => {
    const animations = running();
    // All are read before any is written, because a read after a write recomputes the styles.
    const times = animations.map((each) => {
      const reached = each.currentTime + (known.has(each) ? ms : msIfNew) * each.playbackRate;
      known.add(each);
      return Math.max(0, Math.min(reached, each.effect?.getComputedTiming().endTime ?? reached));
    });
    animations.forEach((each, index) => (each.currentTime = times[index]));
    const drawings = new Set();
    for (const root of ray.liveRoots())
      for (const element of root.querySelectorAll("animate, animateTransform, animateMotion, set")) {
        let svg = element.ownerSVGElement;
        while (svg?.ownerSVGElement) svg = svg.ownerSVGElement;
        if (svg && !svg.animationsPaused()) drawings.add(svg);
      }
    for (const svg of drawings) svg.setCurrentTime(svg.getCurrentTime() + ms / 1000);
    return animations.length + drawings.size > 0;
  };

  // A caret blinks by the real clock, and would make two screenshots of one moment differ.
  const steadyCaret = (win) => {
    const sheet = new win.CSSStyleSheet();
    sheet.replaceSync(":root { caret-animation: manual }");
    win.document.adoptedStyleSheets.push(sheet);
  };
  if (ray.config.virtual) ray.patches.push(steadyCaret);

  /** Whether an observer has a target now. `observed` says whether the page has ever made one. */
  motion.observing = () => targets.size > 0;

  const followTargets = (observers) => {
    const after = (name, note) =>
      ray.wrap(observers, name, (call, observer, args) => {
        call.apply(observer, args);
        note(observer, args[0]);
      });
    after("observe", (observer, target) => targets.set(observer, (targets.get(observer) ?? new Set()).add(target)));
    after("unobserve", (observer, target) => {
      targets.get(observer)?.delete(target);
      if (!targets.get(observer)?.size) targets.delete(observer);
    });
    after("disconnect", (observer) => targets.delete(observer));
  };

  ray.patches.push((win) => {
    // These take effect when the timeline next moves, which ours never does.
    const rates = { reverse: (rate) => -rate, updatePlaybackRate: (_, wanted) => wanted };
    for (const name of ray.config.virtual ? ["reverse", "updatePlaybackRate"] : [])
      ray.wrap(win.Animation.prototype, name, (change, animation, args) => {
        const rate = rates[name](animation.playbackRate, ...args);
        change.apply(animation, args);
        animation.playbackRate = rate;
      });
    for (const name of ["finished", "onfinish"])
      ray.tap(win.Animation.prototype, name, name === "finished" ? "get" : "set", () => (scripted = true));
    for (const name of ["IntersectionObserver", "ResizeObserver"]) {
      followTargets(win[name].prototype);
      ray.wrapClass(win, name, (construct, [callback, ...rest]) => {
        motion.observed = true;
        const counted = function (...args) {
          ray.deliveries++;
          return callback.apply(this, args);
        };
        return construct([typeof callback === "function" ? counted : callback, ...rest]);
      });
    }
  });
};
