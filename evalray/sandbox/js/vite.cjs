// `vite build`, with source maps and without minifying.
const { load, report, run, site } = require("./project.cjs");

/** Each prefix that the dev server passes on, and what it becomes. */
function proxies(rules) {
  const pairs = Object.entries(rules ?? {}).map(([key, rule]) => {
    const prefix = /^\^?([\w/-]*)/.exec(key)[1];
    const rest = prefix.endsWith("/") ? "rest" : "/rest";
    try {
      const rewritten = String(rule.rewrite?.(prefix + rest) ?? prefix + rest);
      const base = URL.canParse?.(rule.target ?? rule) ? new URL(rule.target ?? rule).pathname.replace(/\/$/, "") : "";
      return [prefix, base + (rewritten.endsWith(rest) ? rewritten.slice(0, -rest.length) : prefix)];
    } catch {
      return [prefix, prefix];
    }
  });
  return Object.fromEntries(pairs.filter(([prefix]) => prefix.length > 1));
}

run(async () => {
  const vite = await load("vite");
  let config;
  await (vite.build ?? vite.default.build)({
    logLevel: "silent", // or it prints the error that it also throws
    build: { outDir: site, emptyOutDir: false, sourcemap: "hidden", minify: false, reportCompressedSize: false },
    plugins: [{ name: "evalray", configResolved: (resolved) => void (config ??= resolved) }],
  });
  report(config?.base, { proxies: proxies(config?.server?.proxy) });
});
