// SvelteKit's `vite build`, with source maps, without minifying, and without its adapter for a host.
const fs = require("node:fs");
const { pathToFileURL } = require("node:url");
const { load, report, run, site } = require("./project.cjs");

const OUTPUT = ".svelte-kit/output";

function wrapConfig() {
  if (!fs.existsSync("svelte.config.js")) return;
  fs.renameSync("svelte.config.js", "svelte.own.config.js");
  const kit = `{ ...own.kit, adapter: undefined, outDir: ".svelte-kit", version: { name: "build" } }`;
  const config = `import own from "./svelte.own.config.js";\nexport default { ...own, kit: ${kit} };\n`;
  fs.writeFileSync("svelte.config.js", config);
}

run(async () => {
  wrapConfig();
  const vite = await load("vite");
  await vite.build({ logLevel: "silent", build: { sourcemap: true, minify: false, reportCompressedSize: false } });
  const { manifest } = await import(pathToFileURL(`${OUTPUT}/server/manifest-full.js`));
  const base = `/${manifest.appPath}`.slice(0, -manifest.appDir.length - 1);
  fs.cpSync(`${OUTPUT}/client`, site, { recursive: true });
  for (const each of ["client", "prerendered"]) fs.rmSync(`${OUTPUT}/${each}`, { recursive: true, force: true });
  const routes = manifest._.routes.map(({ pattern }) => `^${base}${pattern.source.slice(1).replaceAll("[^]", ".")}`);
  report(base, { served: true, routes });
});
