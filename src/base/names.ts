export const MAX_NAME_LENGTH = 200;

/** Returns the form in which names and titles are compared: trimmed, in lower case and in Unicode NFC. */
export function normalizeName(name: string): string {
  return name.trim().normalize("NFC").toLowerCase();
}

export function isSameName(a: string, b: string): boolean {
  return normalizeName(a) === normalizeName(b);
}

/** Returns `requestedName`, with a random suffix such as `#9C1E` if `existingNames` has it. */
export function createUniqueName(requestedName: string, existingNames: string[]): string {
  const normalizedNames = new Set(existingNames.map(normalizeName));
  let name = requestedName;
  while (normalizedNames.has(normalizeName(name))) {
    const digits = Math.floor(0x10000 * Math.random()).toString(16);
    const suffix = `#${digits.padStart(4, "0").toUpperCase()}`;
    name = requestedName.slice(0, MAX_NAME_LENGTH - suffix.length) + suffix;
  }
  return name;
}
