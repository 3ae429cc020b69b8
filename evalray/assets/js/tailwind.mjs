// Bundles Tailwind 3's compiler with play.js, which runs it in the page.
import { readFileSync } from "node:fs";
import { join } from "node:path";

export async function buildTailwind({ plugins }, { bundle, folders }) {
  const lib = join(folders.tailwindcss, "lib");
  // The one file that the compiler reads while it works.
  const preflight = readFileSync(join(lib, "css/preflight.css"), "utf8");
  const substitutes = {
    fs: `exports.readFileSync = () => ${JSON.stringify(preflight)};`,
    path: `exports.join = (...parts) => parts.join("/");`,
    log: "export const dim = String; export default { info() {}, warn() {}, risk() {} };",
  };
  const withoutNode = {
    name: "without-node",
    setup(build) {
      build.onResolve({ filter: /^[^./]/ }, ({ path, importer }) => {
        if (Object.hasOwn(folders, path.match(/^(@[^/]+\/)?[^/]*/)[0])) return undefined;
        return { path: importer.startsWith(lib) ? path : "nothing", namespace: "substitute" };
      });
      // Its advice is about a project's build, and would count among the page's console messages.
      build.onResolve({ filter: /\/log(\.js)?$/ }, () => ({ path: "log", namespace: "substitute" }));
      build.onLoad({ filter: /.*/, namespace: "substitute" }, ({ path }) => ({
        contents: substitutes[path] ?? "module.exports = {};",
      }));
    },
  };
  const loader = readFileSync(new URL("play.js", import.meta.url), "utf8");
  const required = plugins.map((name) => `require(${JSON.stringify(name)})`);
  const built = await bundle(`${loader}\nstart([${required}]);`, {
    format: "iife",
    nodePaths: [join(process.cwd(), "node_modules")],
    define: { process: '{"env":{},"versions":{}}', __dirname: '""' },
    plugins: [withoutNode],
  });
  return built.outputFiles[0].text;
}
