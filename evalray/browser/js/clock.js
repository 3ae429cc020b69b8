// Virtual time: what the page reads, and the timers and frame callbacks that wait for it. pace.js moves it.
// Chromium's own virtual time needs a real frame for each animation frame. This one asks for a real frame only when the
// page could tell.
(ray, { Map, Math, Number, Object, Promise, Proxy, Reflect, String, WeakMap }) => {
  const clock = (ray.clock = { now: 0, timers: new Map(), frames: new Map() });
  clock.nextTimer = () => {
    let first = null;
    for (const timer of clock.timers.values()) if (!first || timer.due < first.due) first = timer;
    return first;
  };
  if (!ray.config.virtual) return;
  const PAINTS_IN_A_TASK = 16;
  const epoch = ray.carried.epoch ?? ray.config.epoch;
  let ids = 0;
  let reads = 0;
  let nesting = 0;

  // Each read takes a microsecond, so a busy-wait ends and a measured duration is never zero.
  const read = () => clock.now + ++reads / 1000;
  const date = () => Math.floor(epoch + read());
  ray.carry.set("epoch", date);

  clock.moveTo = (time) => {
    if (time <= clock.now) return;
    clock.now = Math.max(time, clock.now + reads / 1000);
    reads = 0;
  };

  // Browsers hold deeply nested timers to 4 ms, which is also what lets time pass in a zero-delay loop.
  const schedule = (id, timer) => {
    timer.nesting = nesting + 1;
    timer.due = clock.now + Math.max(timer.delay, nesting > 5 ? 4 : timer.repeats ? 1 : 0);
    clock.timers.delete(id);
    clock.timers.set(id, timer);
    return id;
  };

  // Chromium paints a 2D canvas at the end of each task. So callbacks that paint run several to a task, with
  // only their microtasks in between, and a frame that the next one clears is never painted.
  let painting = 0;
  clock.invoke = async ({ win, document, reportError, callback }, args) => {
    const { paints } = ray.canvas;
    try {
      if (document.defaultView) callback.apply(win, args);
    } catch (error) {
      reportError.call(win, error);
    }
    painting = ray.canvas.paints > paints ? (painting + 1) % PAINTS_IN_A_TASK : 0;
    await (painting ? ray.microtasks() : ray.drain());
  };

  clock.fire = async (timer) => {
    nesting = timer.nesting;
    if (timer.repeats && timer.document.defaultView) schedule(timer.id, timer);
    else clock.timers.delete(timer.id);
    await clock.invoke(timer, timer.args);
    nesting = 0;
  };

  const patchTimers = (win) => {
    // A callback belongs to its document: a frame that loads another keeps its window, but not its timers.
    const { document, eval: evaluate, reportError } = win;
    const add = (repeats, handler, delay, args) => {
      const callback = typeof handler === "function" ? handler : () => evaluate(String(handler));
      const id = ++ids;
      return schedule(id, {
        id,
        win,
        document,
        reportError,
        callback,
        args,
        repeats,
        idle: !handler,
        delay: Math.max(0, delay | 0),
      });
    };
    const clear = (id) => void clock.timers.delete(Number(id));
    win.setTimeout = (handler, delay, ...args) => add(false, handler, delay, args);
    win.setInterval = (handler, delay, ...args) => add(true, handler, delay, args);
    win.requestIdleCallback = (callback) => {
      const end = clock.now + 11;
      return add(false, callback, 1, [{ didTimeout: false, timeRemaining: () => Math.max(0, end - read()) }]);
    };
    win.clearTimeout = win.clearInterval = win.cancelIdleCallback = clear;
    win.requestAnimationFrame = win.webkitRequestAnimationFrame = (callback) => {
      if (typeof callback !== "function") throw new win.TypeError("The callback is not a function.");
      clock.frames.set(++ids, { win, document, reportError, callback });
      return ids;
    };
    win.cancelAnimationFrame = win.webkitCancelAnimationFrame = (id) => void clock.frames.delete(id);
    ray.wrap(win.Scheduler.prototype, "postTask", (post, self, [task, options]) =>
      options?.delay
        ? new Promise((resolve) => add(false, resolve, options.delay, [])).then(() =>
            post.call(self, task, { ...options, delay: 0 }),
          )
        : post.call(self, task, options),
    );
    win.AbortSignal.timeout = (delay) => {
      const controller = new win.AbortController();
      add(false, () => controller.abort(new win.DOMException("signal timed out", "TimeoutError")), delay, []);
      return controller.signal;
    };
  };

  const patchDates = (win) => {
    const RealDate = win.Date;
    RealDate.now = date;
    win.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
      apply: () => new RealDate(date()).toString(),
      construct: (target, args, subclass) => Reflect.construct(target, args.length ? args : [date()], subclass),
    });
    const formats = win.Intl.DateTimeFormat.prototype;
    const format = Object.getOwnPropertyDescriptor(formats, "format").get;
    Object.defineProperty(formats, "format", {
      get() {
        return (when = date()) => format.call(this)(when);
      },
    });
    ray.wrap(formats, "formatToParts", (parts, self, [when = date()]) => parts.call(self, when));
  };

  const patchTemporal = ({ Temporal: { Instant, Now } }) => {
    Now.instant = () => Instant.fromEpochMilliseconds(date());
    Now.zonedDateTimeISO = (zone = Now.timeZoneId()) => Now.instant().toZonedDateTimeISO(zone);
    for (const part of ["DateTime", "Date", "Time"])
      Now[`plain${part}ISO`] = (zone) => Now.zonedDateTimeISO(zone)[`toPlain${part}`]();
  };

  const patchReadings = (win) => {
    const define = (owner, name, get) => Object.defineProperty(owner.prototype, name, { get });
    const firstRead = new WeakMap();
    const since = (object) => firstRead.get(object) ?? firstRead.set(object, clock.now).get(object);
    win.Performance.prototype.now = read;
    define(win.Performance, "timeOrigin", () => epoch);
    define(win.DocumentTimeline, "currentTime", () => clock.now);
    define(win.Event, "timeStamp", function () {
      return since(this);
    });
    define(win.AudioContext, "currentTime", function () {
      return (clock.now - since(this)) / 1000;
    });
  };

  ray.patches.push(patchTimers, patchDates, patchReadings);
  if (ray.config.temporal && window.Temporal) ray.patches.push(patchTemporal);
};
