// All that a page shows is in its address, so that the address can be shared.

export const here = () => Object.fromEntries(new URLSearchParams(location.search));

/** An address within the run that is shown. Empty values are left out. */
export function address(path, values = {}) {
  const given = Object.entries({ run: here().run, ...values }).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const ALL_RUNS = "all";
/** In a filter, the value of a label that is NULL. */
export const NONE = "∅";

/** The values that name a row's sample. Across runs, that takes its own run too. */
export const keyOf = (row) => ({
  model: row.model,
  task: row.task_id,
  sample: row.sample,
  of: here().run === ALL_RUNS ? row.run_id : null,
});

/** Keep what the address cannot hold with this entry of the history. */
export const keepInHistory = (values) => history.replaceState({ ...history.state, ...values }, "");

/** Note a change within the page, with no new entry in the history. */
export function remember(values) {
  history.replaceState(history.state, "", address(location.pathname, { ...here(), ...values }));
}

export function go(to) {
  keepInHistory({ scroll: scrollY });
  history.pushState(null, "", to);
  showAgain();
}

export const showAgain = () => dispatchEvent(new PopStateEvent("popstate"));
