// `ng build` of the workspace's first application, for the browser alone, with source maps and without minifying.
// It takes the development configuration, as `ng serve` does: the production one names a host's back end.
const fs = require("node:fs");
const { createRequire } = require("node:module");
const { own, report, run, site } = require("./project.cjs");

const OF_A_HOST = ["appShell", "budgets", "localize", "outputMode", "prerender", "server", "serviceWorker", "ssr"];
const PRODUCTION = "evalray-production.js";

function configure() {
  const cli = createRequire(own.resolve("@angular/cli/package.json"));
  const workspace = cli("jsonc-parser").parse(fs.readFileSync("angular.json", "utf8"));
  const [name, project] =
    Object.entries(workspace?.projects ?? {}).find(([, it]) => it.projectType !== "library") ?? [];
  const build = (project?.architect ?? project?.targets)?.build;
  if (!build) throw new Error("angular.json has no application to build");
  const options = { ...build.options, ...build.configurations?.development };
  for (const each of OF_A_HOST) delete options[each];
  // Only the minifier would turn off the checks that Angular makes in development.
  fs.writeFileSync(PRODUCTION, "globalThis.ngDevMode = false;\n");
  const scripts = [PRODUCTION, ...(options.scripts ?? [])];
  const ours = { outputPath: "dist", baseHref: "/", sourceMap: true, optimization: false, progress: false, scripts };
  Object.assign(build, { options: { ...options, ...ours }, configurations: {}, defaultConfiguration: undefined });
  fs.writeFileSync("angular.json", JSON.stringify(workspace));
  return name;
}

run(async () => {
  // With CI set, it keeps no cache.
  Object.assign(process.env, { CI: "1", NG_CLI_ANALYTICS: "false", NG_BUILD_MAX_WORKERS: "1" });
  process.env.NG_BUILD_PARALLEL_TS = "0";
  const status = await own("@angular/cli").default({ cliArgs: ["build", configure()] });
  if (status) throw new Error("ng build failed");
  fs.cpSync(fs.existsSync("dist/browser") ? "dist/browser" : "dist", site, { recursive: true });
  report("/");
});
