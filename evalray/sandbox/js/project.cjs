// What the build scripts share. They run in the project's folder, and leave the site and its address in ../out.
const crypto = require("node:crypto");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { pathToFileURL } = require("node:url");

// Webpack 4 names its files by MD4, which Node.js has lacked since 17.
const { createHash } = crypto;
crypto.createHash = (name, options) => createHash(name === "md4" ? "md5" : name, options);

const root = process.cwd();
const out = path.resolve("../out");

/** Import a package as one of the project's own modules would. */
async function load(name) {
  const file = path.join(root, "node_modules/.tmp/load.mjs");
  fs.writeFileSync(file, `export default () => import(${JSON.stringify(name)});`);
  return (await import(`${pathToFileURL(file)}?${name}`)).default();
}

/** `base` is the path under which the site expects to be served. */
function report(base, more = {}) {
  const { pathname } = new URL(base || "/", "http://app.localhost/");
  fs.writeFileSync(path.join(out, "report.json"), JSON.stringify({ base: pathname, ...more }));
}

/** Ends the process, which a plugin's open handle would otherwise keep alive. */
function run(build) {
  // Bound now, since Nuxt replaces them with functions that never call back.
  const [writeError, write] = [process.stderr, process.stdout].map((stream) => stream.write.bind(stream));
  const exit = (code) => writeError("", () => write("", () => process.exit(code)));
  build().then(
    () => exit(0),
    (error) => {
      const message = error?.message ?? String(error);
      const file = error?.loc?.file ?? error?.id;
      const place = file && `file: ${file}${error.loc?.line ? `:${error.loc.line}:${error.loc.column}` : ""}`;
      const more = [place, error?.frame, error?.hint, error?.cause?.message, error?.cause?.code];
      console.error([message, ...more.filter((each) => each && !message.includes(each))].join("\n"));
      exit(1);
    },
  );
}

module.exports = { load, own: createRequire(path.join(root, "package.json")), report, root, run, site: `${out}/site` };
