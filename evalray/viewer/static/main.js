// The router. A page is an async function of the address's values, which gives
// { title, node } and maybe: keys; shown(), once it is in the document; refresh(), when the run has moved on.

import { address, go, here, remember } from "./address.js";
import { latestOnly } from "./api.js";
import { fill, h, markCurrent } from "./dom.js";
import { bindKeys, showKeys } from "./keys.js";
import { loadKinds } from "./kinds.js";
import { followRun } from "./progress.js";
import { failure } from "./widgets.js";

const PAGES = {
  "/": "./pages/leaderboard.js",
  "/samples": "./pages/gallery.js",
  "/sample": "./sample/page.js",
  "/live": "./pages/live.js",
  "/task": "./pages/task.js",
  "/vote": "./pages/vote.js",
  "/sql": "./pages/sql.js",
};
const MENU = { "/": "Leaderboard", "/samples": "Samples", "/vote": "Vote", "/sql": "SQL", "/task": "Side by side" };

const main = document.querySelector("main");
let current = {};

function show(page) {
  current = page;
  document.title = `${page.title} · evalray`;
  const focused = main.contains(document.activeElement) && document.activeElement.id;
  fill(main, page.node);
  ((focused && document.getElementById(focused)) || main).focus({ preventScroll: true });
  scrollTo(0, history.state?.scroll ?? 0);
  const menuKeys = Object.entries(MENU).map(([path, name], at) => [[`${at + 1}`], name, () => go(address(path))]);
  bindKeys([...(page.keys ?? []), ...menuKeys]);
  showMenu();
  page.shown?.();
  main.removeAttribute("aria-busy");
}

const render = latestOnly(
  async () => {
    const [page] = await Promise.all([import(PAGES[location.pathname]), loadKinds()]);
    return page.default(here());
  },
  show,
  (error) => show({ title: "Error", node: h("div.page", failure(error)) }),
);

function showMenu() {
  const links = Object.entries(MENU).map(([path, name]) => h("a", { href: address(path) }, name));
  const section = location.pathname in MENU ? location.pathname : "/samples";
  markCurrent(links, links[Object.keys(MENU).indexOf(section)]);
  fill(document.querySelector(".bar nav"), links);
}

function route() {
  current = {};
  main.setAttribute("aria-busy", "true");
  showMenu();
  render().then(() => followRun(() => current.refresh?.()));
}

function switchTheme() {
  const dark = (localStorage.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
  document.documentElement.style.colorScheme = localStorage.theme = dark ? "light" : "dark";
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']:not([target], [download])");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute("href"));
});
addEventListener("popstate", route);
document.querySelector("#help").addEventListener("click", showKeys);
document.querySelector("#theme").addEventListener("click", switchTheme);
document.documentElement.style.colorScheme = localStorage.theme ?? "";
if (here().token) localStorage.token = here().token;
remember({ token: null });
route();
