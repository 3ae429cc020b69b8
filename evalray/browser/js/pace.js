// Moves virtual time: timers and frame callbacks in their order, with a real frame only where the page
// could tell the difference.
(ray, { Math, Promise, setTimeout }) => {
  const FRAME = 1000 / 60;
  const RENDER_EVERY = 100; // for observers and scroll events
  const MOTION_EVERY = 60; // between frame callbacks, animations move in steps this long
  const { canvas, clock, motion, scrolling } = ray;
  const plan = { frame: null, motionAt: Infinity };
  let lastFrame = 0; // the number of the last frame that ran
  let movedAt = 0;
  let renderedAt = 0;
  let changed = false;
  let heardAt = 0;

  const frameAfter = (time, last) => Math.max(last + canvas.stride, Math.floor(time / FRAME + 1e-6) + 1);

  const moveAnimations = () => {
    if (clock.now > movedAt) changed = motion.step(clock.now - movedAt) || changed;
    movedAt = clock.now;
  };

  const render = async () => {
    await ray.render();
    await ray.settle();
    [renderedAt, changed] = [clock.now, false];
  };

  const runFrame = async (number) => {
    lastFrame = number;
    scrolling.step();
    canvas.beginFrame();
    for (const [id, request] of [...clock.frames]) {
      if (clock.frames.delete(id)) await clock.invoke(request, [number * FRAME]);
    }
    canvas.endFrame();
  };

  const watchesLayout = () => motion.observed || ray.heard.has("scroll") || window.onscroll;

  /** Do the next thing that is due, no later than `until`. Returns false when there was nothing left. */
  const tick = async (until) => {
    const timer = clock.nextTimer();
    if (clock.frames.size || scrolling.active()) plan.frame ??= frameAfter(clock.now, lastFrame);
    const frameAt = plan.frame ? plan.frame * FRAME : Infinity;
    if (movedAt === clock.now) plan.motionAt = clock.now + Math.max(1, motion.untilEvent());
    const renderAt = changed && watchesLayout() ? renderedAt + RENDER_EVERY : Infinity;
    const next = Math.min(timer?.due ?? Infinity, frameAt, plan.motionAt, renderAt);
    clock.moveTo(Math.min(next, until));
    if (next !== frameAt || next > until || clock.now - movedAt >= MOTION_EVERY) moveAnimations();
    if (next > until) return false;
    if (next === timer?.due) {
      await clock.fire(timer);
    } else if (next === frameAt) {
      await runFrame(plan.frame);
      plan.frame = null;
    } else {
      await render();
      return true;
    }
    changed = true;
    await ray.settle();
    return true;
  };

  const advanceVirtually = async (ms, done) => {
    const until = clock.now + ms;
    await ray.settle(true);
    while (!ray.leaving && !done?.()) {
      scrolling.rewind();
      if (!(await tick(until))) break;
      if (ray.realNow() - heardAt < 1000) continue;
      await ray.ask("patience");
      heardAt = ray.realNow();
    }
    moveAnimations();
    await ray.drain();
    if (changed && watchesLayout() && !ray.leaving) await render();
  };

  const advanceReally = async (ms, done) => {
    const until = ray.realNow() + ms;
    while (!ray.leaving && !done?.() && ray.realNow() < until) {
      const pause = Math.min(until - ray.realNow(), done ? 20 : 1000);
      await new Promise((resolve) => setTimeout(resolve, pause));
      await ray.ask("patience");
    }
    clock.now = ray.realNow();
  };

  /** Let `ms` pass, or less if `done()` comes true. */
  ray.advance = ray.config.virtual ? advanceVirtually : advanceReally;

  /** After a load or an input: the frame that a browser would run next, with no time passing. */
  ray.react = async () => {
    await ray.settle(true);
    scrolling.rewind();
    if (!ray.leaving) await render();
  };

  /** The tab's one way in: call a function of `ray`, and say how the page stands afterwards. */
  ray.call = async (path, args) => {
    const before = clock.now;
    const value = await path.split(".").reduce((owner, name) => owner[name], ray)(...args);
    return { value, elapsed: clock.now - before, leaving: ray.leaving };
  };
};
