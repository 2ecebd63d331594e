// Asks the server, and asks again until it answers. See ui/routes.py.
// @ts-check
import { BASE } from "./address.js";

const RETRY_AFTER = [200, 500, 1000, 2000];
const GATEWAY_ERRORS = [502, 503, 504];
const SLOW = 6000;
const LONGEST_WAIT = 120_000;
const TAB = String(Math.random()); // lets a proxy send all of one tab's requests to the same cache

/** The server answered, and would answer the same again. */
export class Refusal extends Error {
  /** @param {number} status @param {string} reason */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

/** @param {string} path @param {string} body */
export async function askOnce(path, body) {
  const response = await fetch(new URL(`glass/${path}`, BASE), {
    method: "POST",
    headers: { "Content-Type": "application/json", "Glass-Tab": TAB },
    body,
    referrerPolicy: "origin", // a long address would overflow a proxy's limit on headers
    signal: AbortSignal.timeout(LONGEST_WAIT),
  });
  if (GATEWAY_ERRORS.includes(response.status)) throw new Error(response.statusText);
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

/**
 * A request changes nothing on the server, so repeating one is always safe.
 * @template Result
 * @param {() => Promise<Result>} attempt
 * @param {(state: "" | "slow" | "away") => void} tell
 */
export async function patiently(attempt, tell) {
  for (let failures = 0; ; failures++) {
    const slow = setTimeout(() => failures < 2 && tell("slow"), SLOW);
    try {
      const result = await attempt();
      tell("");
      return result;
    } catch (error) {
      if (error instanceof Refusal && (error.status < 500 || failures > 0)) throw error;
      if (failures > 0) tell("away");
    } finally {
      clearTimeout(slow);
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER[failures] ?? RETRY_AFTER.at(-1)));
  }
}
