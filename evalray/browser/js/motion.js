// CSS, Web and SVG animations on the virtual clock. The tab holds their timeline still; we move each one.
(ray, { Math, Proxy, Reflect, Set }) => {
  const EVENTS = ["animationend", "animationiteration", "animationstart", "transitionend", "finish"];
  const motion = (ray.motion = { observed: false });
  let scripted = ray.config.inlineMotionHandlers;

  const running = () =>
    ray
      .liveRoots()
      .flatMap((root) => root.getAnimations())
      .filter((each) => each.playState === "running" && typeof each.currentTime === "number");

  const heeded = () => scripted || EVENTS.some((type) => ray.heard.has(type));

  const untilEnd = (animation) => {
    const { endTime, duration, delay } = animation.effect.getComputedTiming();
    const { currentTime, playbackRate } = animation;
    if (playbackRate <= 0) return playbackRate ? currentTime / -playbackRate : Infinity;
    const laps = endTime === Infinity && duration > 0 && ray.heard.has("animationiteration");
    const left = laps ? duration - (Math.max(0, currentTime - delay) % duration) : endTime - currentTime;
    return left / playbackRate;
  };

  /** Milliseconds until an animation has an event that the page may be waiting for. */
  motion.untilEvent = () =>
    heeded() ? running().reduce((least, each) => Math.min(least, untilEnd(each)), Infinity) : Infinity;

  /** Move every animation on. Returns whether there were any. */
  motion.step = (ms) => {
    const animations = running();
    // All are read before any is written, because a read after a write recomputes the styles.
    const times = animations.map((each) => {
      const reached = each.currentTime + ms * each.playbackRate;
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

  ray.patches.push((win) => {
    for (const name of ["finished", "onfinish"])
      ray.tap(win.Animation.prototype, name, name === "finished" ? "get" : "set", () => (scripted = true));
    for (const name of ["IntersectionObserver", "ResizeObserver"])
      win[name] = new Proxy(win[name], {
        construct: (...args) => ((motion.observed = true), Reflect.construct(...args)),
      });
  });
};
