// The pinned provider executables. Each runs with a clean environment, a temporary HOME, a dummy API key and the
// scripted model on loopback.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const resolveInstalledPath = (path) => join(import.meta.dirname, "node_modules", path);

export const OPENCODE_PATH = resolveInstalledPath(
  `opencode-${process.platform}-${process.arch}/bin/opencode`,
);
export const OPENCODE_2_PATH = resolveInstalledPath(
  `@opencode/cli-${process.platform}-${process.arch}/bin/opencode`,
);
export const CLAUDE_PATH = resolveInstalledPath(
  `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}/claude`,
);
export const CODEX_PATH = resolveInstalledPath("@openai/codex/bin/codex.js");

const buildCodexConfig = (modelUrl) => `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false }
[model_providers.scripted]
name = "scripted"
base_url = "${modelUrl}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
`;

const buildOpenCodeConfig = (modelUrl) => ({
  model: "anthropic/claude-sonnet-4-5",
  share: "disabled",
  snapshot: false,
  enabled_providers: ["anthropic"],
  provider: { anthropic: { options: { baseURL: `${modelUrl}/v1`, apiKey: "dummy" } } },
});

/**
 * Creates a home directory under `directory` and returns the complete environment. `settings` maps paths in that home
 * to the contents of the user's settings files, and `codexToml` is prepended to Codex's configuration.
 */
export function createProviderEnvironment(directory, modelUrl, { settings, codexToml = "" } = {}) {
  const HOME = join(directory, "home");
  const TMPDIR = join(directory, "tmp");
  const files = {
    ".codex/config.toml": codexToml + buildCodexConfig(modelUrl),
    "scripted-opencode.json": JSON.stringify(buildOpenCodeConfig(modelUrl)),
    ...settings,
  };
  mkdirSync(TMPDIR, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(HOME, name)), { recursive: true });
    writeFileSync(join(HOME, name), text);
  }
  return {
    HOME,
    TMPDIR,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    SHELL: "/bin/bash",
    npm_config_offline: "true",
    npm_config_update_notifier: "false",
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_TMPDIR: TMPDIR,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_AUTOUPDATER: "1",
    SCRIPTED_KEY: "dummy",
    OPENCODE_CONFIG: join(HOME, "scripted-opencode.json"),
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
  };
}
