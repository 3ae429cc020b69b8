// The bar's choice of run and its progress, kept up to date while the run goes on.

import { ALL_RUNS, address, go, here, showAgain } from "./address.js";
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { count, joined, plural } from "./format.js";
import { chip, select } from "./widgets.js";

const RUNNING_MS = 3000;
const IDLE_MS = 10000;
const status = document.querySelector("#progress");
let timer;
let seen = {};

function showRuns({ store, runs }) {
  const mixed = new Set(runs.flatMap((run) => run.version ?? [])).size > 1;
  const label = (run) =>
    joined(run.recipe, run.resumed_at?.slice(0, 16), run.run_id, mixed && run.version && `evalray ${run.version}`);
  const options = runs.map((run) => [run.run_id, label(run)]);
  const onchange = ({ target }) => go(address(location.pathname, { ...here(), run: target.value, of: null }));
  fill(
    document.querySelector("#runs"),
    h("span.muted.cut", { title: store }, store.split("/").at(-1)),
    runs.length > 1 &&
      select({ "aria-label": "Run", onchange }, [...options, [ALL_RUNS, "All runs: each model's latest"]], here().run),
  );
}

function showProgress({ planned, pending, faults }) {
  fill(
    status,
    pending > 0 && h("progress", { max: planned, value: planned - pending, "aria-label": "Samples done" }),
    pending > 0 ? `${count(planned - pending)} of ${count(planned)} done` : plural(planned, "sample"),
    faults > 0 &&
      h("a", { href: address("/samples", { outcome: "harness_fault" }) }, chip(plural(faults, "fault"), "warn")),
  );
}

/** Calls `changed` each time that the run that is shown has new results. */
export async function followRun(changed) {
  const { run } = here();
  const now = document.hidden ? seen.overview : await get("overview").catch(() => null);
  clearTimeout(timer);
  timer = setTimeout(followRun, now?.pending ? RUNNING_MS : IDLE_MS, changed);
  if (now === null) {
    fill(status, chip("no answer from the store", "bad"));
    seen = {};
  } else if (now && (run !== seen.run || JSON.stringify(now) !== JSON.stringify(seen.overview))) {
    if (run !== seen.run || JSON.stringify(now.runs) !== JSON.stringify(seen.overview?.runs)) showRuns(now);
    showProgress(now);
    if (!run && now.run_id)
      showAgain(); // the store's first run has begun
    else if (seen.overview && run === seen.run) changed();
    seen = { run, overview: now };
  }
}
