// `next build`, around the project's own configuration. Only webpack lets us answer next/font's downloads.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { own, report, run, site } = require("./project.cjs");

const major = parseInt(own("next/package.json").version);

/** The project's file keeps its ending, which decides how it is read. */
function wrapConfig() {
  const endings = ["js", "mjs", ...(major >= 15 ? ["ts"] : [])];
  const ending = endings.find((each) => fs.existsSync(`next.config.${each}`));
  const wrap = JSON.stringify(path.relative(".", path.join(__dirname, "next-config.cjs")));
  if (ending) fs.renameSync(`next.config.${ending}`, `next.own.config.${ending}`);
  if (ending === "ts") {
    const imports = `// @ts-nocheck\nimport own from "./next.own.config";\n`;
    return fs.writeFileSync("next.config.ts", `${imports}export default require(${wrap})(own);\n`);
  }
  const given = ending ? `import own from "./next.own.config.${ending}";` : "const own = {};";
  fs.writeFileSync("next.config.mjs", `${given}\nimport wrap from ${wrap};\nexport default wrap(own);\n`);
}

function next(...words) {
  const env = { ...process.env, NEXT_FONT_GOOGLE_MOCKED_RESPONSES: path.join(__dirname, "fonts.cjs") };
  const done = spawnSync(process.execPath, [own.resolve("next/dist/bin/next"), ...words], { env, stdio: "inherit" });
  if (done.signal) process.kill(process.pid, done.signal);
  if (done.status) process.exit(done.status);
}

run(async () => {
  wrapConfig();
  next("build", ...(major >= 16 ? ["--webpack"] : []));
  const read = (name) => JSON.parse(fs.readFileSync(`.next/${name}.json`, "utf8"));
  const { basePath, staticRoutes = [], dynamicRoutes, redirects, rewrites } = read("routes-manifest");
  if (fs.existsSync(".next/export-detail.json") && fs.existsSync("out")) {
    fs.cpSync("out", site, { recursive: true });
    return report(basePath);
  }
  if (fs.existsSync("public")) fs.cpSync("public", site, { recursive: true });
  fs.cpSync(".next/static", `${site}/_next/static`, { recursive: true });
  for (const each of ["public", ".next/cache", ".next/static", ".next/trace", ".next/types"])
    fs.rmSync(each, { recursive: true, force: true });

  // Next.js's own rules for a trailing slash match any path, and middleware may answer any.
  const rules = [...redirects, ...Object.values(rewrites).flat()].filter((each) => !each.internal);
  const pages = [...staticRoutes, ...dynamicRoutes].map((each) => `^${basePath}${each.regex.slice(1)}`);
  const handlers = fs.existsSync(".next/app-path-routes-manifest.json") ? read("app-path-routes-manifest") : {};
  const named = Object.keys(read("server/pages-manifest")).concat(Object.values(handlers));
  const fixed = named.map((each) => `^${basePath}${each.replace(/\[.*\]/, ".+")}/?$`);
  const open = Object.keys(read("server/middleware-manifest").middleware ?? {}).length ? [""] : [];
  const routes = [...pages, ...fixed, ...rules.map((each) => each.regex), ...open];
  report(basePath, { served: true, routes: routes.map((each) => each.replace(/\(\?<\w+>/g, "(")) });
});
