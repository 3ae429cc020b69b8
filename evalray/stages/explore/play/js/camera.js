// Where a three.js scene is seen from. Each renderer announces itself to three.js's own hook for developer tools.
(ray, { Math, Set }) => {
  const DEGREES = 180 / Math.PI;
  const cameras = new Set(); // those that were used since the last question
  let depth = 0; // a mirror draws its picture from inside another
  let only = null;

  const hook = (window.__THREE_DEVTOOLS__ ??= new window.EventTarget());
  hook.addEventListener("observe", ({ detail: renderer }) => {
    if (!renderer?.domElement) return;
    ray.wrap(renderer, "render", (render, self, args) => {
      const camera = args[1];
      if (!depth && camera?.isPerspectiveCamera && camera.parent?.type !== "CubeCamera") cameras.add(camera);
      depth++;
      try {
        return render.apply(self, args);
      } finally {
        depth--;
      }
    });
  });

  const pose = () => {
    if (cameras.size) only = cameras.size === 1 ? [...cameras][0] : null;
    cameras.clear();
    if (only?.up.y !== 1) return null;
    const matrix = only.matrixWorld.elements;
    if (!matrix.every(window.Number.isFinite)) return null;
    // The columns are the camera's right, its up, its back and its place.
    const [right, up, back, place] = [0, 4, 8, 12].map((at) => matrix.slice(at, at + 3));
    return {
      place: [place[0], -place[2]],
      yaw: Math.atan2(-back[0], back[2]) * DEGREES,
      pitch: Math.atan2(-back[1], Math.hypot(back[0], back[2])) * DEGREES,
      roll: Math.atan2(right[1], up[1]) * DEGREES,
    };
  };

  // As when a mouse is lifted off the desk: a locked pointer goes elsewhere, and the page hears nothing.
  let lifted = false;
  const locked = () => ray.screen.lockedTo() !== null;
  const mute = (event) => lifted && locked() && event.stopImmediatePropagation();
  for (const type of ["pointermove", "mousemove"]) ray.screen.listen.call(window, type, mute, true);

  ray.camera = { pose, locked, lift: (on) => void (lifted = on) };
};
