// Decoding, printing and colouring numbers. Colours fade to transparent at 0, so they suit both themes.

export const POSITIVE = [217, 95, 2];
export const NEGATIVE = [38, 118, 205];
export const WEIGHT = [112, 76, 230];

export const rgba = (colour, alpha = 1) => `rgba(${colour},${alpha})`;

export function bytesOf(base64) {
  if (typeof base64 !== "string") return base64;
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

export function floatsOf(packed) {
  return typeof packed === "string" ? new Float32Array(bytesOf(packed).buffer) : packed;
}

export function printed(value, decimals = 2) {
  if (Number.isNaN(value)) return "NaN";
  const size = Math.abs(value);
  const digits = size === Infinity ? "∞" : size >= 1e5 ? size.toExponential(0) : size.toFixed(decimals);
  return (value < 0 && Number(digits) !== 0 ? "−" : "") + digits;
}

// About four characters wide, whatever the size.
export function compact(value) {
  const size = Math.abs(value);
  return printed(value, size >= 100 ? 0 : size >= 10 ? 1 : 2);
}

export function precise(value) {
  if (!Number.isFinite(value)) return printed(value);
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(4))).replace("-", "−");
}

export function largestFinite(values) {
  let largest = 0;
  for (const value of values) if (Number.isFinite(value)) largest = Math.max(largest, Math.abs(value));
  return largest || 1;
}
