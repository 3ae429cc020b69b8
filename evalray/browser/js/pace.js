// Moves virtual time: timers and frame callbacks in their order, with a real frame only where the page
// could tell the difference.
(ray, { Map, Math, Promise, setTimeout }) => {
  const FRAME = 1000 / 60;
  const RENDER_EVERY = 100; // for observers and scroll events
  const MOTION_EVERY = 60; // between frame callbacks, animations move in steps this long
  const BREATH = 20; // while we keep to real time, we wait this long at a time
  // What counts towards the app's budget beside its drawing, in the units of canvas.js.
  const WORK = { load: 5000, realFrame: 100, tick: 10 };
  const { canvas, clock, motion, scrolling } = ray;
  const plan = { frame: null, motionAt: Infinity };
  let lastFrame = 0; // the number of the last frame that ran
  let movedAt = 0;
  let steppedAt = 0; // as `movedAt`, but not counting the ends of waits
  let renderedAt = 0;
  let breathedAt = 0;
  let changed = false;
  let heardAt = 0;
  let toldAt = 0;
  let disturbed = false;
  canvas.work += WORK.load;

  const frameAfter = (time, last) => Math.max(last + canvas.stride, Math.floor(time / FRAME + 1e-6) + 1);

  // An animation that a frame callback started counts from the last step, wherever a wait has ended since.
  const moveAnimations = () => {
    const moved = clock.now > movedAt && motion.step(clock.now - movedAt, clock.now - steppedAt);
    movedAt = clock.now;
    return moved;
  };

  const stepAnimations = () => {
    changed = moveAnimations() || changed;
    steppedAt = clock.now;
  };

  const deliver = async () => {
    canvas.work += WORK.realFrame;
    await ray.render();
    await ray.settle();
  };

  const render = async () => {
    await deliver();
    [renderedAt, changed] = [clock.now, false];
  };

  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  const runFrame = async (number) => {
    lastFrame = number;
    scrolling.step();
    canvas.beginFrame();
    for (const [id, request] of new Map(clock.frames)) {
      if (clock.frames.delete(id)) await clock.invoke(request, [number * FRAME]);
    }
    await canvas.weighScript(clock.frames.size > 0);
    canvas.endFrame();
  };

  const watchesLayout = () => motion.observing() || ray.hearsScrolls();

  /** Do the next thing that is due, no later than `until`. Returns false when there was nothing left. */
  const tick = async (until) => {
    const timer = clock.nextTimer();
    if (clock.frames.size || scrolling.active()) plan.frame ??= frameAfter(clock.now, lastFrame);
    const frameAt = plan.frame ? plan.frame * FRAME : Infinity;
    if (movedAt === clock.now) plan.motionAt = clock.now + Math.max(1, motion.untilEvent());
    const renderAt = changed && watchesLayout() ? renderedAt + RENDER_EVERY : Infinity;
    const breathAt = clock.now < ray.workers.realPaceUntil ? Math.max(clock.now, breathedAt + BREATH) : Infinity;
    const next = Math.min(timer?.due ?? Infinity, frameAt, plan.motionAt, renderAt, breathAt);
    clock.moveTo(Math.min(next, until));
    if (next > until) return false;
    canvas.work += WORK.tick;
    if (next !== frameAt || clock.now - steppedAt >= MOTION_EVERY) stepAnimations();
    if (next === timer?.due) {
      const { cost } = canvas;
      await clock.fire(timer);
      canvas.debt += canvas.cost - cost; // a frame's draws can be run by a timer that reads them, as in Plotly
    } else if (next === frameAt) {
      await runFrame(plan.frame);
      plan.frame = null;
    } else if (next === breathAt) {
      breathedAt = clock.now;
      await ray.workers.breathe();
    } else {
      if (motion.needsTwoFrames()) await deliver();
      await render();
      return true;
    }
    changed = true;
    await ray.settle();
    return true;
  };

  /** At the end of a wait, bring the page up to date for a reader. The schedule stays as it is, so that two
   * waits in a row are one long wait, unless this frame tells the page something: that is a disturbance. */
  const catchUp = async (waited) => {
    const moved = moveAnimations();
    await ray.drain();
    if (!waited || !(changed || moved) || !watchesLayout()) return;
    const { deliveries } = ray;
    await deliver();
    disturbed ||= ray.deliveries > deliveries || !!window.onscroll;
  };

  const advanceVirtually = async (ms, done) => {
    const [start, until] = [clock.now, clock.now + ms];
    await ray.settle(true);
    if (steppedAt < start && !done?.()) motion.survey();
    while (!ray.leaving && !done?.()) {
      scrolling.rewind();
      if (!(await tick(until))) break;
      if (ray.realNow() - heardAt < 1000) continue;
      await ray.ask("patience");
      heardAt = ray.realNow();
    }
    await catchUp(clock.now > start);
  };

  const advanceReally = async (ms, done) => {
    const until = ray.realNow() + ms;
    while (!ray.leaving && !done?.() && ray.realNow() < until) {
      const pause = Math.min(until - ray.realNow(), done ? 20 : 1000);
      await sleep(pause);
      await ray.ask("patience");
    }
  };

  /** Let `ms` pass, or less if `done()` comes true. */
  ray.advance = ray.config.virtual ? advanceVirtually : advanceReally;

  /** How far apart the page's frames are, which is further if they are costly. */
  ray.frameMs = () => canvas.stride * FRAME;

  /** A script has run that may have moved things, so observers are owed a frame. */
  ray.oweFrame = () => void (changed = true);

  /** After a load or an input: the frame that a browser would run next, with no time passing. */
  ray.react = async () => {
    await ray.settle(true);
    scrolling.rewind();
    if (!ray.leaving) await render();
  };

  /** The tab's one way in: call a function of `ray`, and say how the page stands afterwards. */
  ray.call = async (path, args) => {
    disturbed = false;
    const value = await path.split(".").reduce((owner, name) => owner[name], ray)(...args);
    const elapsed = clock.now - toldAt;
    const { work } = canvas;
    [toldAt, canvas.work] = [clock.now, 0];
    return { value, elapsed, work, disturbed, deliveries: ray.deliveries, leaving: ray.leaving };
  };
};
