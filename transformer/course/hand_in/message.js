// Writes a student's answers as text that survives a chat. entry.py describes the format, and reads it.
// @ts-check
/** @import { Answers, Attempt, Student } from "../progress.js" */

const FORMAT = 1;
const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const LONGEST = 1900; // characters. The strictest chats take 2,000 in a message
const MAX_BYTES = 60_000; // before compression

/** @typedef {Student & { made: number }} Sender */

/** @param {Uint8Array} bytes */
function base32(bytes) {
  const bits = [...bytes].map((byte) => byte.toString(2).padStart(8, "0")).join("");
  return bits.replace(/.{1,5}/g, (five) => BASE32[parseInt(five.padEnd(5, "0"), 2)]);
}

/** @param {Blob} content */
async function compressed(content) {
  const stream = content.stream().pipeThrough(new CompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {Sender} sender @param {[string, Answers[string]][]} answers @param {number} part @param {number} parts */
async function message({ name, browser, made }, answers, part, parts) {
  /** @type {string[]} Each is written once, however many answers were given on it. */
  const runs = [];
  /** @param {Attempt} attempt */
  function written({ run, digest, answer, wasShown }) {
    const json = JSON.stringify(run);
    if (!runs.includes(json)) runs.push(json);
    return [runs.indexOf(json), digest.slice(0, 4), answer, ...(wasShown ? [1] : [])];
  }
  const rows = answers.map(([question, { first, last }]) => [question, written(first), ...(last ? [written(last)] : [])]);
  const entry = new Blob([JSON.stringify([name, browser, made, part, parts, runs.map((run) => JSON.parse(run)), rows])]);
  const label = parts > 1 ? `${name} ${part}/${parts}` : name; // for people, and for when the code is damaged
  const text = `${label} GLASS-${FORMAT}-${base32(await compressed(entry))}-END`;
  return { text, fits: text.length <= LONGEST && entry.size <= MAX_BYTES };
}

/** As few as fit a chat. Each can be read without the others. @param {Student} student @param {Answers} answers */
export async function messages(student, answers) {
  const all = Object.entries(answers);
  const sender = { ...student, made: Math.max(...all.map(([, { first, last }]) => (last ?? first).time)) };
  for (let parts = 1; ; parts++) {
    const start = (/** @type {number} */ at) => Math.floor((at * all.length) / parts);
    const written = await Promise.all(Array.from({ length: parts }, (_, at) => message(sender, all.slice(start(at), start(at + 1)), at + 1, parts)));
    if (parts >= all.length || written.every(({ fits }) => fits)) return written.map(({ text }) => text);
  }
}
