import { mkdirSync, statSync } from "node:fs";
import { throwError } from "./errors";

/** A working directory and, for a worktree, the project's main checkout. */
interface CheckoutPaths {
  directory: string;
  root?: string;
}

/** Returns the first of `directory` and `root` that was moved or deleted. */
export function findMissingDirectory({ directory, root = directory }: CheckoutPaths): string | undefined {
  return [directory, root].find((path) => !statSync(path, { throwIfNoEntry: false })?.isDirectory());
}

export function requireCheckout(checkout: CheckoutPaths): void {
  const directory = findMissingDirectory(checkout);
  if (directory) throwError("directoryMissing", { directory });
}

/** Creates `paths` with their parents, but never the checkout. Nothing is awaited between the check and mkdir. */
export function createDirectories(checkout: CheckoutPaths, paths: string[]): void {
  requireCheckout(checkout);
  for (const path of paths) mkdirSync(path, { recursive: true });
}
