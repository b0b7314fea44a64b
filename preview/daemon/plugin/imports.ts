// Paseo's import boundaries: the files and modules that each bundle of a plugin may import, including type imports.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, relative, resolve, sep } from "node:path";
import ts from "typescript";

export type BundleSide = "client" | "server";

type ModuleOwner = BundleSide | "shared";

/** The first matching rule determines which owner may import the module, and its description in the error. */
const MODULE_RULES: [RegExp, ModuleOwner | null, string][] = [
  [/^(@getpaseo\/plugin|zod(\/.*)?)$/, "shared", ""],
  [/^@getpaseo\/plugin\/client(\/ui|\/react-native)?$/, "client", "client-only"],
  [/^(react|react-native|@tanstack\/react-query)(\/|$)/, "client", "client-only"],
  [/^@getpaseo\/plugin\/server(\/provider|\/acp|\/usage)?$/, "server", "server-only"],
  [/^(node:|node$)/, "server", "Node"],
  [/^@getpaseo\/plugin\/client\/host$/, null, "host-private"],
  [/^@(getpaseo\/plugin\/|paseo\/plugin)/, null, "Unknown SDK"],
];

const RESOLUTION_OPTIONS: ts.CompilerOptions = {
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  allowJs: true,
  resolveJsonModule: true,
};

function listImports(file: string): { specifier: string; isTypeOnly: boolean }[] {
  const source = ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest);
  const imports = [
    ...source.referencedFiles.map(({ fileName }) => ({ specifier: `./${fileName}`, isTypeOnly: true })),
    ...source.typeReferenceDirectives.map(({ fileName }) => ({ specifier: fileName, isTypeOnly: true })),
  ];
  const addImport = (node: ts.Node | undefined, isTypeOnly = false): void => {
    if (!node || !ts.isStringLiteralLike(node)) return;
    imports.push({ specifier: node.text, isTypeOnly: isTypeOnly || source.isDeclarationFile });
  };
  const isDynamicImport = (callee: ts.Node): boolean =>
    callee.kind === ts.SyntaxKind.ImportKeyword || (ts.isIdentifier(callee) && callee.text === "require");
  const visitNode = (node: ts.Node): void => {
    if (ts.isImportDeclaration(node)) {
      addImport(node.moduleSpecifier, node.importClause?.isTypeOnly);
    } else if (ts.isExportDeclaration(node)) {
      addImport(node.moduleSpecifier, node.isTypeOnly);
    } else if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument)) {
      addImport(node.argument.literal, true);
    } else if (ts.isCallExpression(node) && isDynamicImport(node.expression)) {
      addImport(node.arguments[0]);
    }
    ts.forEachChild(node, visitNode);
  };
  visitNode(source);
  return imports;
}

function resolveImport(specifier: string, importer: string): string | undefined {
  const literalPath = resolve(dirname(importer), specifier);
  const resolvedPath = ts.resolveModuleName(specifier, importer, RESOLUTION_OPTIONS, ts.sys).resolvedModule
    ?.resolvedFileName;
  const path =
    resolvedPath ?? (specifier.startsWith(".") && existsSync(literalPath) ? literalPath : undefined);
  return path && realpathSync(path);
}

/** Returns a function that checks a file and its transitive imports, each once. */
export function createImportChecker(root: string, side: BundleSide): (file: string) => void {
  const visitedModules = new Set<string>();
  const getOwner = (file: string, importer: ModuleOwner): ModuleOwner => {
    const parts = relative(root, file).split(sep);
    if (parts.includes("node_modules")) return importer;
    const match = /^(?:index\.(client|server)\.tsx?$|(client|server|shared)\/)/.exec(parts.join("/"));
    if (!match) throw new Error(`Plugin modules belong in client/, server/, or shared/: ${file}`);
    return (match[1] ?? match[2]) as ModuleOwner;
  };
  const checkFile = (file: string, importer: ModuleOwner): void => {
    const owner = getOwner(file, importer);
    if (owner !== "shared" && owner !== importer) {
      throw new Error(`${owner}-only module cannot be imported into the plugin ${importer} bundle: ${file}`);
    }
    if (visitedModules.has(`${owner} ${file}`) || !/\.[cm]?[jt]sx?$/.test(file)) return;
    visitedModules.add(`${owner} ${file}`);
    for (const { specifier, isTypeOnly } of listImports(file)) {
      const [, allowedOwner, kind] =
        MODULE_RULES.find(([name]) => name.test(isBuiltin(specifier) ? "node:" : specifier)) ?? [];
      const importerText = `imported by ${file}`;
      if (allowedOwner === "shared" || allowedOwner === owner) continue;
      if (kind) {
        throw new Error(
          `${kind} module cannot be imported into the plugin ${owner} bundle: ${specifier} ${importerText}`,
        );
      }
      if (isTypeOnly && specifier.startsWith("@getpaseo/protocol/")) continue;
      const target = resolveImport(specifier, file);
      if (target) {
        checkFile(target, owner);
      } else if (isTypeOnly) {
        throw new Error(`Could not resolve type dependency "${specifier}" ${importerText}`);
      }
    }
  };
  return (file) => checkFile(file, side);
}
