// The samples that the gallery showed last in this tab, so that a sample's page can step through them.

import { here, keyOf } from "./address.js";

const named = (row) => ({ ...keyOf(row), run: here().run });

export function keepOrder(rows) {
  sessionStorage.listed = JSON.stringify(rows.map(named));
}

export function neighbours(row) {
  const listed = JSON.parse(sessionStorage.listed ?? "[]");
  const at = listed.findIndex((key) => JSON.stringify(key) === JSON.stringify(named(row)));
  return at < 0 ? {} : { previous: listed[at - 1], next: listed[at + 1] };
}
