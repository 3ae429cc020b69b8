// What was not measured is a dash, never a zero.

const measured =
  (spell) =>
  (value, ...rest) =>
    value === null || value === undefined ? "–" : spell(value, ...rest);

export const fixed = measured((value, digits = 1) =>
  value
    .toFixed(digits)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−"),
);
export const signed = measured((value, digits = 1) => (value > 0 ? "+" : "") + fixed(value, digits));
export const percent = measured((share) => `${Math.round(100 * share)}%`);
export const count = measured((value) => value.toLocaleString("en"));
export const money = measured((value) => `$${value.toFixed(value < 1 ? 4 : 2)}`);
export const seconds = measured((milliseconds) => `${(milliseconds / 1000).toFixed(1)} s`);

export const words = (name) => name.replaceAll("_", " ");
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const joined = (...parts) => parts.filter(Boolean).join(" · ");

/** A step's target by its label, where it has one: "Add" for `button#add "Add"`. */
export const briefly = (target) => target?.match(/^\S+ (".+")$/)?.[1] ?? target;

/** The colour's name for a share from 0 to 1. */
export function tone(share) {
  if (share === null || share === undefined) return "none";
  if (share >= 0.8) return "good";
  return share >= 0.5 ? "warn" : "bad";
}

export const scoreTone = (score) => tone(score === null ? null : score / 100);
