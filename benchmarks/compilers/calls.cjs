// Print what tsc says each call in some files is a call of: one JSON line a call.
// Usage: node calls.cjs NODE_MODULES ROOT < the files' paths, one a line
const fs = require("fs");
const path = require("path");
const [modules, root] = process.argv.slice(2).map((each) => path.resolve(each));
const ts = require(path.join(modules, "typescript"));

const files = fs.readFileSync(0, "utf8").split("\n").filter(Boolean).map((each) => path.join(root, each));
const program = ts.createProgram(files, {
  allowJs: true,
  allowImportingTsExtensions: true,
  jsx: ts.JsxEmit.Preserve,
  module: ts.ModuleKind.Preserve,
  noEmit: true,
  strict: true,
  target: ts.ScriptTarget.ESNext,
  typeRoots: [path.join(modules, "@types")],
  types: ["node"],
});
const checker = program.getTypeChecker();

const isLocal = (node) => ts.isFunctionLike(node) || ts.isCallExpression(node) || ts.isBlock(node);

function isNamed(node) {
  if (ts.isIntersectionTypeNode(node)) return isNamed(node.parent);
  return ts.isTypeAliasDeclaration(node) || (ts.isVariableDeclaration(node) && !node.initializer);
}

// The words that one piece of syntax adds to the names of what it holds.
function wordsOf(node, declaration) {
  const target = ts.isBinaryExpression(node) ? node.left : ts.isPropertyAccessExpression(node) && node;
  if (target && (node === declaration || target !== declaration))
    return target.getText().split(".").filter((word) => !/^(this|prototype|module|exports)$/.test(word));
  if (ts.isFunctionExpression(node) || ts.isClassExpression(node) || target) return [];
  if (ts.isModuleDeclaration(node) && ts.isStringLiteral(node.name)) return [`"${node.name.text}"`];
  if (node.name) return ts.isObjectBindingPattern(node.name) || ts.isArrayBindingPattern(node.name) ? [] : [node.name.text];
  return ts.isExportAssignment(node) || ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node) ? ["default"] : [];
}

// The names from a declaration's module down to it, or null if it is local or its type has no name.
function namesOf(declaration) {
  const names = [];
  const isField = ts.isParameterPropertyDeclaration(declaration, declaration.parent) || /^this\./.test(declaration.getText());
  if (ts.isParameter(declaration) && !isField) return null;
  let node = declaration;
  if (isField) {
    names.push(...wordsOf(declaration, declaration));
    node = ts.findAncestor(declaration, ts.isClassLike);
    if (!node) return null;
  }
  for (; !ts.isSourceFile(node); node = node.parent) {
    if (node !== declaration && (isLocal(node) || (ts.isTypeLiteralNode(node) && !isNamed(node.parent)))) return null;
    names.unshift(...wordsOf(node, declaration));
  }
  return names;
}

function calleeOf(node) {
  let callee = null;
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) callee = node.expression;
  else if (ts.isTaggedTemplateExpression(node)) callee = node.tag;
  else if (ts.isJsxOpeningLikeElement(node) && !/^[a-z][^.]*$/.test(node.tagName.getText())) callee = node.tagName;
  while (callee && (ts.isParenthesizedExpression(callee) || ts.isNonNullExpression(callee))) callee = callee.expression;
  return callee && (ts.isPropertyAccessExpression(callee) ? callee.name : callee);
}

function visit(node, file) {
  const name = calleeOf(node);
  if (name && ts.isMemberName(name) && !/^require\(\s*["'`][^$]*$/.test(node.getText())) {
    let symbol = checker.getSymbolAtLocation(name);
    if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
    const declarations = (symbol?.declarations ?? []).map((each) => [
      path.relative(root, each.getSourceFile().fileName),
      ts.isSourceFile(each) ? null : namesOf(each),
    ]);
    const line = file.getLineAndCharacterOfPosition(node.getStart()).line + 1;
    const offset = ts.isJsxOpeningElement(node) ? node.parent.end : node.end;
    const last = file.getLineAndCharacterOfPosition(offset);
    const end = (last.line + 1) * 2 ** 16 + Buffer.byteLength(file.text.slice(offset - last.character, offset));
    console.log(JSON.stringify({ path: path.relative(root, file.fileName), line, end, word: name.text, declarations }));
  }
  ts.forEachChild(node, (child) => visit(child, file));
}

for (const file of files.map((name) => program.getSourceFile(name))) {
  if (file && !file.isDeclarationFile) visit(file, file);
}
