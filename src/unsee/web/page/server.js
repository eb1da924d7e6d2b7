// Requests. Files, words and regions all travel in the body.

const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) {
  sessionStorage.setItem("token", given); // so that a reload still finds the files of `unsee review`
  history.replaceState(null, "", location.pathname);
}
export const access = { token: sessionStorage.getItem("token") ?? "", isRefused: false };

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function refused() {
  access.isRefused = true;
  const fault = access.token ? "That token is wrong" : "This server needs a token";
  return new Error(`${fault}. Enter the one that it was started with.`);
}

/**
 * @param {string} route
 * @param {BodyInit | null} [body]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
export async function post(route, body, signal) {
  if (/[^!-~]/.test(access.token)) throw refused();
  const headers = new Headers(access.token ? { Authorization: `Bearer ${access.token}` } : {});
  const reply = await fetch(`/page/${route}`, { method: "POST", headers, body, signal }).catch(
    () => {
      throw new Error(
        "The server does not answer. Your edits are still here, and Save regions keeps them. If you can start it again at this address, do so and press Try again.",
      );
    },
  );
  if (reply.status === 401) throw refused();
  access.isRefused = false;
  if (reply.status === 429) return pause(1000).then(() => post(route, body, signal));
  if (reply.ok) return reply;
  const { detail } = await reply.json().catch(() => ({}));
  throw new Error(typeof detail === "string" ? detail : `the server failed (${reply.status})`);
}

/**
 * @param {string} step
 * @param {Blob} file
 * @param {Record<string, string | number | boolean | string[]>} options
 * @param {AbortSignal} [signal]
 * @returns {Promise<unknown>} JSON, or else a Blob.
 */
export async function ask(step, file, options, signal) {
  const form = new FormData();
  for (const [name, values] of Object.entries(options)) {
    for (const value of [values].flat()) form.append(name, String(value));
  }
  form.append("file", file, "file");
  const reply = await post(step, form, signal);
  return reply.headers.get("Content-Type")?.includes("json") ? reply.json() : reply.blob();
}
