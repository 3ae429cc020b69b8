// Turns one file of a package into an ES module: its own files bundled, other packages left as imports.
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, relative, resolve } from "node:path";

export class NotFound extends Error {}

const IMPORT = "evalray-import:"; // modules.py replaces these with addresses
const BUILTINS_ON_NPM = new Set(["buffer", "events"]);
const RESOLUTION = { mainFields: ["module", "browser", "main"], conditions: ["module", "production"] };
const LOADERS = { ".css": "empty", ".svg": "dataurl", ".png": "dataurl", ".wasm": "binary" };
const PROPERTY_NAMES = [
  /\.([A-Za-z_$][\w$]*)\s*=(?!=)/g,
  /[{,]\s*["']?([A-Za-z_$][\w$]*)["']?\s*(?=[:,}(])/g,
  /\(\s*[\w$.]+\s*,\s*["']([A-Za-z_$][\w$]*)["']\s*,/g,
];
const quoted = JSON.stringify;

/** The file that `name/path` means: by the package's exports, or else as a plain path. */
export async function findEntry({ name, version, path }, tools) {
  const file = await entryFile(name, path, tools);
  if (!file) throw new NotFound(`${name}@${version} has no module ${path || "of its own"}`);
  return relative(tools.folders[name], file);
}

// esm.sh drops a script's ending before it looks, and then tries each one.
function spellings(path) {
  const stem = path.replace(/\.[cm]?js$/, "");
  const endings = ["", ".mjs", ".js", ".cjs", "/index.mjs", "/index.cjs"];
  return path ? [path, ...endings.map((ending) => stem + ending)] : [path];
}

async function entryFile(name, path, { bundle, folders }) {
  let file;
  const look = async (build) => {
    for (const specifier of spellings(path).flatMap((each) => [
      each ? `${name}/${each}` : name,
      join(folders[name], each),
    ])) {
      file ||= (await build.resolve(specifier, { kind: "import-statement", resolveDir: process.cwd() })).path;
    }
  };
  const plugin = { name: "look", setup: (build) => build.onStart(() => look(build)) };
  await bundle("", { ...RESOLUTION, plugins: [plugin] });
  return file;
}

export async function buildModule({ name, path }, tools) {
  const folder = tools.folders[name];
  const file = join(folder, path);
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const main = await entryFile(name, "", tools);
  const plugins = [otherPackages(manifest), ...(main && main !== file ? [sharedMain(name, main)] : [])];
  const define = { "process.env": "{}", "process.browser": "true" };
  const options = { ...RESOLUTION, format: "esm", keepNames: true, loader: LOADERS, define, plugins };

  // Only a build tells what kind of module the file is, and whether it has a default export.
  const trial = await tools.bundle("", { ...options, stdin: undefined, entryPoints: [file] });
  const { inputs, outputs } = trial.metafile;
  const { entryPoint, exports } = outputs["out.js"];
  if (inputs[entryPoint].format === "esm") {
    return { code: trial.outputFiles[0].text, hasDefault: exports.includes("default") };
  }
  const built = await tools.bundle(commonJsFacade(file, trial.outputFiles[0].text), options);
  return { code: built.outputFiles[0].text, hasDefault: true };
}

// Only running a CommonJS module tells its exports for sure. A name too few breaks a sound app, while a name
// too many is merely undefined, so every property name in the code is exported.
function commonJsFacade(file, code) {
  const names = new Set(PROPERTY_NAMES.flatMap((form) => [...code.matchAll(form)].map((match) => match[1])));
  for (const special of ["default", "__esModule", "__proto__"]) names.delete(special);
  return [
    `const all = require(${quoted(file)});`,
    `const read = (name) => { try { return all[name]; } catch {} };`,
    `export default all?.__esModule && "default" in all ? all.default : all;`,
    `export { all as "module.exports" };`,
    ...[...names].map((name, n) => `const e${n} = read(${quoted(name)}); export { e${n} as ${name} };`),
  ].join("\n");
}

// An add-on that reaches the package's main file by a relative path must share its instance with the page.
function sharedMain(name, main) {
  return {
    name: "shared-main",
    setup(build) {
      build.onResolve({ filter: /^\./ }, ({ path, resolveDir, kind }) => {
        const target = resolve(resolveDir, path);
        const isMain = kind === "import-statement" && (target === main || `${target}.js` === main);
        return isMain ? { path: IMPORT + name, external: true } : undefined;
      });
    },
  };
}

function otherPackages(manifest) {
  const declared = { ...manifest.dependencies, ...manifest.peerDependencies, [manifest.name]: "" };

  function place({ path, kind }) {
    if (/^(https?|data):/.test(path) || path.startsWith(IMPORT)) return { path, external: true };
    const swap = manifest.browser?.[path];
    if (typeof swap === "string" && swap.startsWith(".")) return undefined;
    const specifier = (swap || path).replace(/^node:/, "");
    const name = specifier.match(/^(@[^/]+\/)?[^/]*/)[0];
    const onNpm = Object.hasOwn(declared, name) || BUILTINS_ON_NPM.has(name);
    if (swap === false || path.endsWith(".css") || (isBuiltin(path) && !onNpm)) return { path, namespace: "empty" };
    if (kind !== "require-call") return { path: IMPORT + specifier, external: true };
    // An undeclared require() is a probe for something optional, and is meant to throw.
    return { path: specifier, namespace: onNpm ? "required" : "absent" };
  }

  return {
    name: "other-packages",
    setup(build) {
      const load = (namespace, source) =>
        build.onLoad({ filter: /.*/, namespace }, ({ path }) => ({ contents: source(path) }));
      build.onResolve({ filter: /.*/, namespace: "required" }, ({ path }) => ({ path, namespace: "imported" }));
      build.onResolve({ filter: /^[^./#]/ }, place);
      load("empty", () => "module.exports = {};");
      load("absent", (path) => `throw new Error(${quoted(`Cannot find module '${path}'`)});`);
      // A browser has no require(), so it goes through a static import.
      load("imported", (path) => `import * as all from ${quoted(IMPORT + path)}; export { all };`);
      load(
        "required",
        (path) => `const { all } = require(${quoted(path)});
          module.exports = "module.exports" in all ? all["module.exports"] : { __esModule: true, ...all };`,
      );
    },
  };
}
