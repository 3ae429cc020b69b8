// The clock's end of a Playwright test. No tab listens to such a page, so its questions are answered here.
(setTimeout) => {
  const PAUSES = { breath: 20, respite: 700 }; // in real milliseconds, as the tab would take
  const flags = new window.Set();
  const { parse } = window.JSON;
  let ray;
  window.__evalraySend = (text) => {
    const { id, want, kind, detail } = parse(text);
    if (kind === "real_time") flags.add(detail);
    if (want in PAUSES) setTimeout(() => ray.answer(id), PAUSES[want]);
    else if (id) ray.answer(id);
  };

  return (given) => {
    ray = given;

    /** Before a `call` of the test's, a slow page also gets its next frame. `draw` is for a screenshot. */
    ray.pass = async ({ ms, anyway, call, draw }) => {
      if (document.readyState !== "complete" && !anyway) return { loading: true };
      ray.oweFrame();
      await ray.advance(call && ray.clock.frames.size ? window.Math.max(ms, ray.frameMs()) : ms);
      if (draw) ray.pose();
      return { flags: [...flags] };
    };
  };
};
