// Reads one job as JSON on stdin and prints {result}, {notFound} or {failure}. Any other end is our fault.
import { mkdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, sep } from "node:path";

import { NotFound, buildModule, findEntry } from "./module.mjs";
import { buildTailwind } from "./tailwind.mjs";

const JOBS = { entry: findEntry, module: buildModule, tailwind: buildTailwind };

const request = JSON.parse(readFileSync(0, "utf8"));
const esbuild = createRequire(import.meta.url)(request.esbuild);

// esbuild honours a package's `exports` only when it finds the package under node_modules.
const folders = {};
for (const [name, folder] of Object.entries(request.folders)) {
  const link = join("node_modules", name);
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(folder, link);
  folders[name] = realpathSync(folder);
}

// The output goes to an untrusted page, so a package must not pull a file of this machine into it.
const confine = {
  name: "confine",
  setup(build) {
    build.onLoad({ filter: /.*/, namespace: "file" }, ({ path }) => {
      const inside = Object.values(folders).some((folder) => path.startsWith(folder + sep));
      return inside ? undefined : { errors: [{ text: "it imports a file outside the package" }] };
    });
  },
};

function bundle(source, { plugins = [], define = {}, ...options }) {
  return esbuild.build({
    stdin: { contents: source, resolveDir: process.cwd() },
    outfile: "out.js",
    bundle: true,
    write: false,
    metafile: true,
    minifyWhitespace: true, // which also drops the comments that name this machine's paths
    minifyIdentifiers: true,
    platform: "browser",
    logLevel: "silent",
    tsconfigRaw: {},
    define: { "process.env.NODE_ENV": '"production"', global: "globalThis", ...define },
    plugins: [...plugins, confine],
    ...options,
  });
}

async function answer() {
  try {
    return { result: await JOBS[request.job](request.options, { bundle, folders }) };
  } catch (error) {
    if (error instanceof NotFound) return { notFound: error.message };
    if (error.errors?.length) return { failure: error.errors[0].text };
    throw error;
  }
}

process.stdout.write(JSON.stringify(await answer()));
