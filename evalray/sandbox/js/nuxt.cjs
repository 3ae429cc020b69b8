// `nuxt build` for a Node.js server, with source maps and without minifying.
const fs = require("node:fs");
const path = require("node:path");
const { load, report, run, site } = require("./project.cjs");

const overrides = {
  buildDir: ".nuxt",
  buildId: "build",
  devtools: { enabled: false },
  logLevel: "silent",
  sourcemap: { client: true, server: true },
  telemetry: false,
  vite: { build: { minify: false, reportCompressedSize: false } },
  // The server is given the project's packages, so none is copied.
  nitro: { preset: "node-server", minify: false, externals: { trace: false }, output: { dir: ".output" } },
};

/** The paths of pages, as vue-router has them. */
function paths(pages, parent) {
  return pages.flatMap((page) =>
    [page.path, page.alias ?? []].flat().flatMap((own) => {
      const whole = own.startsWith("/") ? own : path.posix.join(parent, own);
      return [whole, ...paths(page.children ?? [], whole)];
    }),
  );
}

run(async () => {
  const kit = await load("nuxt/kit");
  const nuxt = await kit.loadNuxt({ cwd: process.cwd(), dev: false, overrides });
  const nitro = kit.useNitro(); // out of reach after the build
  await kit.writeTypes(nuxt); // the project's tsconfig.json extends them
  await kit.buildNuxt(nuxt);
  fs.cpSync(".output/public", site, { recursive: true });
  for (const each of [".nuxt", ".output/public/_nuxt"]) fs.rmSync(each, { recursive: true, force: true });
  const { options, scannedHandlers } = nitro;
  const served = [...scannedHandlers.map((each) => each.route), ...Object.keys(options.routeRules)].filter(Boolean);
  const pages = nuxt.apps.default.pages?.length ? paths(nuxt.apps.default.pages, "/") : ["/"];
  report(nuxt.options.app.baseURL, { served: true, paths: [...pages, ...served.filter((each) => each !== "/**")] });
});
