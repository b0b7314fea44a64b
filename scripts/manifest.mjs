// Prints Paseo's manifest: node scripts/manifest.mjs > paseo-plugin.json
import { readFileSync } from "node:fs";

const pluginJson = readFileSync(new URL("../plugin.json", import.meta.url), "utf8");
const { id, host, listing, icon, media } = JSON.parse(pluginJson);
const { en, ...translations } = listing;
const build = [["node", "scripts/setup.mjs", "--build"]];
const manifest = { id, ...en, requirements: { paseo: host }, icon, media, build, translations };
console.log(JSON.stringify(manifest, null, 2));
