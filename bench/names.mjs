export const numbered = (prefix, count, suffix = "") =>
  Array.from({ length: count }, (_, i) => `${prefix}${i}${suffix}`);
