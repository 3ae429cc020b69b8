// The finding kinds of the run that is showing.

import { here } from "./address.js";
import { get } from "./api.js";

let loaded = null;

export async function loadKinds() {
  const { run } = here();
  if (!loaded || loaded.run !== run) loaded = { run, kinds: new Map(Object.entries((await get("overview")).kinds)) };
}

/** Empty for a kind that the run did not define. */
export const kindNamed = (name) => loaded.kinds.get(name) ?? {};

export const findingTone = (name) => (kindNamed(name).minor ? "warn" : "bad");
