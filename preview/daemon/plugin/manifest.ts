import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import semver from "semver";
import { z } from "zod";
import type { Profile } from "../../sdk/types.ts";

export const PASEO_VERSIONS: Record<Profile, string> = {
  "0.13": "0.13.0",
  later: "0.18.1",
  opencode2: "0.18.1",
};

const nonBlankText = z.string().regex(/\S/, "must not be blank");
const assetPath = z
  .string()
  .refine(
    (path) =>
      path === path.trim() &&
      !/[\\:?#\p{Cc}]/u.test(path) &&
      path.split("/").every((part) => part && part !== ".."),
    "must be a relative path inside the plugin",
  );

const manifestSchema = z.object({
  id: z.string().regex(/^[a-z][a-z0-9-]*$/),
  requirements: z
    .strictObject({
      paseo: nonBlankText.refine((range) => semver.validRange(range), "must be a semver range"),
    })
    .default({ paseo: "<0.8.0" }),
  name: nonBlankText.optional(),
  description: nonBlankText.optional(),
  icon: assetPath.endsWith(".png").optional(),
  media: z.array(assetPath.or(z.url({ protocol: /^https$/ }))).optional(),
  build: z.array(nonBlankText.array().min(1)).min(1).optional(),
});
export type Manifest = z.infer<typeof manifestSchema>;

export function readManifest(directory: string, profile: Profile): Manifest {
  const path = join(directory, "paseo-plugin.json");
  if (!existsSync(path)) throw new Error(`Plugin manifest is missing: ${path}`);
  const { data: manifest, error } = manifestSchema.safeParse(JSON.parse(readFileSync(path, "utf8")));
  if (error) throw new Error(`Invalid plugin manifest ${path}: ${z.prettifyError(error)}`);
  const range = manifest.requirements.paseo;
  if (semver.satisfies(PASEO_VERSIONS[profile], range)) return manifest;
  throw new Error(`Plugin "${manifest.id}" requires Paseo ${range}, and this is ${PASEO_VERSIONS[profile]}`);
}
