// Seeded random numbers (mulberry32), the same on every fresh load.
(ray, { Math, Uint8Array }) => {
  let state = ray.carried.chance ?? ray.config.seed | 0;
  ray.carry.set("chance", () => state);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return (mixed ^ (mixed >>> 14)) >>> 0;
  };

  ray.patches.push((win) => {
    win.Math.random = () => next() / 2 ** 32;
    ray.wrap(win.Crypto.prototype, "getRandomValues", (fill, crypto, [array]) => {
      fill.call(crypto, array); // for its argument checks
      const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
      for (let i = 0; i < bytes.length; i++) bytes[i] = next();
      return array;
    });
    ray.wrap(win.Crypto.prototype, "randomUUID", () =>
      "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (digit) =>
        (digit === "x" ? next() & 15 : 8 + (next() & 3)).toString(16),
      ),
    );
  });
};
