// `astro build`, with source maps, without minifying, and with each script in a file of its own.
const { load, report, run, site } = require("./project.cjs");

run(async () => {
  let config;
  const build = { sourcemap: "hidden", minify: false, assetsInlineLimit: 0 };
  const hooks = {
    "astro:config:done": (given) => void (config = given.config),
    "astro:build:setup": ({ vite }) => {
      Object.assign((vite.build ??= {}), build);
      Object.assign(vite.environments?.client?.build ?? {}, build);
    },
  };
  const astro = await load("astro");
  await astro.build({ logLevel: "error", outDir: site, vite: { build }, integrations: [{ name: "evalray", hooks }] });
  report(config.base, { served: Boolean(config.adapter) });
});
