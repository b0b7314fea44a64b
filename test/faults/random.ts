/** Returns a Mulberry32 generator, so that a seed reproduces a whole simulation. */
export function createRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  function nextFraction() {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }
  const nextInteger = (limit) => Math.floor(nextFraction() * limit);
  return {
    nextInteger,
    nextBoolean: (probability) => nextFraction() < probability,
    pickItem: (items) => items[nextInteger(items.length)],
  };
}
