// `vite build`, with source maps and without minifying.
const { load, report, run, site } = require("./project.cjs");

run(async () => {
  const vite = await load("vite");
  let base;
  await (vite.build ?? vite.default.build)({
    logLevel: "silent", // or it prints the error that it also throws
    build: { outDir: site, emptyOutDir: false, sourcemap: "hidden", minify: false, reportCompressedSize: false },
    plugins: [{ name: "evalray", configResolved: (config) => void (base ??= config.base) }],
  });
  report(base);
});
