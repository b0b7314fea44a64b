/** The directories of `src/`, from the top layer down. A directory may import only those on later lines. */
const LAYERS = [
  ["app"],
  ["teams", "teammates", "rewind"],
  ["leads"],
  ["engine", "planner"],
  ["agents"],
  ["providers", "knowledge", "changes", "checks"],
  ["host(?!/sdk/)", "storage", "git", "team-file"],
  ["contracts"],
  ["domain"],
  ["base", "host/sdk"],
  ["i18n"],
];

/** The same for the directories of `src/panels/`. */
const PANEL_LAYERS = [
  ["chat", "team-list"],
  ["team-editor"],
  ["dashboard", "teammates"],
  ["changes"],
  ["components"],
  ["api", "ui"],
  ["runtime"],
];

const CLIENT = "^src/(client\\.tsx|panels/)";

function createRule(name, comment, from, to) {
  return { name, comment, severity: "error", from, to };
}

function matchDirectories(root, directories) {
  return `^${root}/(${directories.join("|")})/`;
}

/** Returns a rule for each directory, which lets it import only itself, lower layers and `otherPaths`. */
function createLayerRules(root, layers, otherPaths = []) {
  return layers.flatMap((directories, index) =>
    directories.map((directory) => {
      const allowedDirectories = [directory, ...layers.slice(index + 1).flat()];
      return createRule(
        "imports-go-down",
        "A directory imports only lower layers.",
        { path: matchDirectories(root, [directory]) },
        { path: "^src/", pathNot: [matchDirectories(root, allowedDirectories), ...otherPaths] },
      );
    }),
  );
}

module.exports = {
  forbidden: [
    ...createLayerRules("src", LAYERS),
    ...createLayerRules("src/panels", PANEL_LAYERS, [
      matchDirectories("src", ["contracts", "domain", "base", "host/sdk", "i18n"]),
    ]),
    createRule(
      "controls-are-generic",
      "A generic control knows nothing of the product.",
      { path: "^src/panels/ui/" },
      { path: matchDirectories("src", ["contracts", "domain"]) },
    ),
    createRule(
      "every-directory-has-a-layer",
      "Add a new directory to LAYERS or PANEL_LAYERS.",
      {
        path: "^src/[^/]+/",
        pathNot: [
          matchDirectories("src", LAYERS.flat()),
          matchDirectories("src/panels", PANEL_LAYERS.flat()),
        ],
      },
      {},
    ),
    createRule("no-cycles", "No module depends on itself, not even for a type.", {}, { circular: true }),
    createRule(
      "domain-is-pure",
      "The domain has no Node, React or I/O.",
      { path: "^src/domain/" },
      { reachable: true, path: "^(node:)?(fs|path|os|crypto|http|events|child_process)|node_modules/react" },
    ),
    createRule(
      "one-transition-function",
      "Only transitionJob uses its cases.",
      { pathNot: "^src/domain/jobs/transition(\\.ts|s/)" },
      { path: "^src/domain/jobs/transitions/" },
    ),
    createRule(
      "repositories-own-collections",
      "Code outside storage/ uses a repository.",
      { path: "^src/", pathNot: "^src/storage/" },
      { path: "^src/storage/collection\\.ts$", dependencyTypesNot: ["type-only"] },
    ),
    createRule(
      "source-is-self-contained",
      "What ships imports no development code.",
      { path: "^src/" },
      { path: "^(preview|test|bench|scripts)/" },
    ),
    createRule(
      "preview-is-independent",
      "The preview host knows nothing of the plugin.",
      { path: "^preview/" },
      { path: "^src/" },
    ),
    createRule(
      "server-has-no-ui",
      "Only the client uses React.",
      { path: "^src/", pathNot: CLIENT },
      { path: `${CLIENT}|node_modules/(react|react-native|@tanstack)/` },
    ),
    createRule(
      "client-has-no-node",
      "The client runs on phones.",
      { path: "^src/client\\.tsx$" },
      {
        reachable: true,
        path: "^(node:)?(fs|path|os|crypto|http|events|child_process)|node_modules/(i18next|yaml|nanoid)/",
      },
    ),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    exclude: "\\.d\\.ts$",
    // Includes type imports.
    tsPreCompilationDeps: true,
  },
};
