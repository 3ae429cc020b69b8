// Finds, from their text, the tests that no page can pass. Reading the text gives every app the same tests: a fault
// that showed only in a run would be hidden from an app that fails before it.
const fs = require("node:fs");
const path = require("node:path");
const own = require("./own.cjs");
const { serialGroupOf, titlesOf } = require("./worker.cjs");

const { babelParse, traverse } = own("playwright/lib/transform/babelBundle");
const { expect } = own("@playwright/test");
const MODIFIERS = ["not", "resolves", "rejects", "soft", "poll"];
const WITH_BASELINE = ["toHaveScreenshot", "toMatchSnapshot"];
// A statement inside any other kind of node may not run.
const ALWAYS_RUN = ["BlockStatement", "ExpressionStatement", "AwaitExpression"];

const nameOf = (node) => node.name ?? (node.type === "MemberExpression" && node.property.name);

function isExpectation(node) {
  if (node.type === "MemberExpression") return MODIFIERS.includes(nameOf(node)) && isExpectation(node.object);
  if (node.type !== "CallExpression") return false;
  const callee = node.callee.expressions?.at(-1) ?? node.callee;
  return nameOf(MODIFIERS.includes(nameOf(callee)) ? callee.object : callee) === "expect";
}

function alwaysRuns({ parentPath: parent }, body) {
  if (parent === body) return true;
  const isStep = parent.isFunction() && parent.parentPath.isCallExpression() && nameOf(parent.parent.callee) === "step";
  if (isStep) return alwaysRuns(parent.parentPath, body);
  return ALWAYS_RUN.includes(parent.type) && alwaysRuns(parent, body);
}

function hasBaseline(file, name) {
  const folder = `${file}-snapshots`;
  if (!fs.existsSync(folder)) return false;
  const { name: stem, ext } = path.parse(name?.type === "StringLiteral" ? name.value : "");
  const letters = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");
  const ending = letters(`${stem}${process.platform}${ext}`);
  return !ext || stem.length > 50 || fs.readdirSync(folder).some((each) => letters(each).endsWith(ending));
}

function faultOfCall({ callee, arguments: [first] }, file, matchers) {
  if (callee.type !== "MemberExpression" || callee.computed || !isExpectation(callee.object)) return null;
  const matcher = nameOf(callee);
  if (!matchers.has(matcher)) return `Playwright has no matcher ${matcher}`;
  if (!WITH_BASELINE.includes(matcher) || hasBaseline(file, first)) return null;
  return `${matcher} has no baseline in ${path.basename(file)}-snapshots`;
}

/** The first call that must fail, unless the function may end before it. */
function faultOfFunction(fn, file, matchers) {
  let [tree, body, fault] = [];
  try {
    tree = babelParse(`(${fn})`, "test.js", false);
  } catch {
    return null; // a method, or a module's own syntax
  }
  traverse(tree, {
    Function: (each) => void (body ??= each),
    ReturnStatement: (each) => void (each.getFunctionParent() === body && each.stop()),
    CallExpression(call) {
      if (nameOf(call.node.callee) === "fail") return call.stop();
      if (alwaysRuns(call, body) && (fault = faultOfCall(call.node, file, matchers))) call.stop();
    },
  });
  return fault ?? null;
}

function knownMatchers(file) {
  const names = new Set();
  for (const name in expect(null)) names.add(name);
  const folder = file.replace(/(\/job-\d+)\/.*/, "$1");
  const scripts = fs.readdirSync(folder, { recursive: true }).filter((name) => /\.[cm]?[jt]s$/.test(name));
  const extended = scripts.some((name) => /expect\s*\.extend/i.test(fs.readFileSync(path.join(folder, name), "utf8")));
  return extended ? { has: () => true } : names;
}

function functionsOf(test) {
  const hooks = [];
  for (let suite = test.parent; suite; suite = suite.parent) hooks.push(...suite._hooks);
  return [...hooks.filter(({ type }) => type.endsWith("Each")), test].map(({ fn }) => fn);
}

function listTests(suite, file) {
  const matchers = knownMatchers(file);
  const brokenGroups = new Map();
  return suite.allTests().map((test) => {
    const listed = { titles: titlesOf(test), line: test.location.file === file ? test.location.line : null };
    if (test.expectedStatus === "skipped") return { ...listed, fault: "it is skipped" };
    if (test.annotations.some(({ type }) => type === "fail")) return listed;
    const group = serialGroupOf(test);
    if (brokenGroups.has(group)) return { ...listed, fault: brokenGroups.get(group) };
    const fault = functionsOf(test).reduce((found, fn) => found ?? faultOfFunction(fn, file, matchers), null);
    if (fault && group) brokenGroups.set(group, `it runs after "${test.title}", which cannot pass`);
    return { ...listed, fault };
  });
}

module.exports = { listTests };
