import { address } from "./address.js";

// The token is kept in localStorage, which belongs to one port. A cookie would go to every server on this host.
const apiAddress = (name, values) => address(`/api/${name}`, { ...values, token: localStorage.token });

async function answered(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The viewer does not answer. Is `evalray view` still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const get = async (name, values) => (await answered(apiAddress(name, values))).json();

export const post = (name, body) => answered(apiAddress(name), { method: "POST", body: JSON.stringify(body) });

export const specAddress = (key, finding) => apiAddress("spec", { ...key, finding });

export const screenshotAddress = (digest) => apiAddress("screenshot", { digest, run: null });

/** Wraps `load` so that, of calls that overlap, only the last one's outcome is shown. */
export function latestOnly(load, show, fail) {
  let calls = 0;
  return async (...values) => {
    const call = ++calls;
    try {
      const loaded = await load(...values);
      if (call === calls) show(loaded);
    } catch (error) {
      if (call === calls) fail(error);
    }
  };
}
