// Runs before an instrumented page. Each of Istanbul's counters reports its first hit at once, so that
// none is lost when the page reloads.
window.__coverage__ = new Proxy(
  {},
  {
    set(all, script, counters) {
      for (const kind of ["f", "s"])
        counters[kind] = new Proxy(counters[kind], {
          set(counts, index, count) {
            if (count === 1) window.istanbulHit(`${kind} ${script} ${index}`);
            return Reflect.set(counts, index, count);
          },
        });
      return Reflect.set(all, script, counters);
    },
  },
);
