import ts from "typescript";

const containsNode = (node: ts.Node, predicate: (node: ts.Node) => boolean): boolean =>
  predicate(node) || !!ts.forEachChild(node, (child) => containsNode(child, predicate));

function capturesLoopVariable(node: ts.Node): boolean {
  if (!ts.isForStatement(node) && !ts.isForOfStatement(node) && !ts.isForInStatement(node)) return false;
  const declarationList = node.initializer;
  if (
    !declarationList ||
    !ts.isVariableDeclarationList(declarationList) ||
    !(declarationList.flags & ts.NodeFlags.BlockScoped)
  ) {
    return false;
  }
  const names = declarationList.declarations.map(({ name }) => (ts.isIdentifier(name) ? name.text : ""));
  const isLoopVariable = (descendant: ts.Node): boolean =>
    ts.isIdentifier(descendant) && names.includes(descendant.text);
  return containsNode(
    node.statement,
    (descendant) => ts.isFunctionLike(descendant) && containsNode(descendant, isLoopVariable),
  );
}

/** Throws if `code` would fail on Hermes. Paseo installs such a bundle, which then fails only on phones. */
export function assertHermesCompatible(code: string): void {
  const source = ts.createSourceFile("client.js", code, ts.ScriptTarget.Latest);
  const throwIncompatible = (problem: string): never => {
    throw new Error(`The client bundle would not work on a phone: it has ${problem}`);
  };
  if (/get: \(\) => from\w*\[key\w*\]/.test(code)) throwIncompatible("a top-level name `key` or `from`");
  if (containsNode(source, ts.isClassLike)) throwIncompatible("class syntax");
  if (containsNode(source, capturesLoopVariable)) throwIncompatible("a closure over a loop variable");
}
