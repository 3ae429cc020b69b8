// Runs before the page's first script, in every frame. A frame of the same origin joins the top frame's
// clock. Any other frame is out of our reach, and keeps real time.
(config, parts) => {
  if (window !== window.top) {
    try {
      window.top.__evalray.adopt(window);
    } catch {
      window.__evalraySend?.(JSON.stringify({ kind: "real_time", detail: "frame" }));
    }
    delete window.__evalraySend;
    return;
  }
  if (location.href === "about:blank") return; // a new tab only compiles us
  const ray = { config };
  for (const part of parts) part(ray, window);
  Object.defineProperty(window, "__evalray", { value: ray });
  ray.adopt(window);
};
