// The finding kinds of the run that is showing.

import { here, remember } from "./address.js";
import { get } from "./api.js";

let loaded = null;

/** An address that names no run gets the latest, so that a bookmark of it keeps its meaning. */
export async function loadKinds() {
  const { href } = location;
  const { run } = here();
  if (run && loaded?.run === run) return;
  const overview = await get("overview");
  loaded = { run: run ?? overview.run_id, kinds: new Map(Object.entries(overview.kinds)) };
  if (location.href === href) remember({ run: loaded.run });
}

/** Empty for a kind that the run did not define. */
export const kindNamed = (name) => loaded.kinds.get(name) ?? {};

export const findingTone = (name) => (kindNamed(name).minor ? "warn" : "bad");
