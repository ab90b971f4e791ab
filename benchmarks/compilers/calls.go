// Prints each call in some files of a module: path, line, last word, callee, and whether the callee is the
// standard library's or the module's own. Conversions and built-in functions get no callee.
//
// Usage: go run calls.go ROOT GOPATH < the files' paths, one a line
package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	root, module string
	files        = token.NewFileSet()
	imported     = map[string]*types.Package{"unsafe": types.Unsafe}
	counted      = map[*types.Package]bool{nil: true}
	fieldOwners  = map[token.Pos]string{}
)

type importer struct{ from string }

func (i importer) Import(name string) (*types.Package, error) {
	if known := imported[name]; known != nil {
		return known, nil
	}
	found, err := build.Import(name, i.from, 0)
	rest, isOwn := strings.CutPrefix(name+"/", module+"/")
	if isOwn {
		found, err = build.ImportDir(filepath.Join(root, rest), 0)
	}
	if err != nil {
		return nil, err
	}
	imported[name], _ = check(name, found.Dir, found.GoFiles, nil)
	counted[imported[name]] = isOwn || found.Goroot
	return imported[name], nil
}

func check(name, folder string, names []string, info *types.Info) (*types.Package, []*ast.File) {
	var parsed []*ast.File
	for _, each := range names {
		file, _ := parser.ParseFile(files, filepath.Join(folder, each), nil, parser.SkipObjectResolution)
		parsed = append(parsed, file)
		ast.Inspect(file, func(node ast.Node) bool {
			if spec, ok := node.(*ast.TypeSpec); ok {
				if fields, ok := spec.Type.(*ast.StructType); ok {
					for _, field := range fields.Fields.List {
						for _, word := range field.Names {
							fieldOwners[word.Pos()] = spec.Name.Name
						}
					}
				}
			}
			return true
		})
	}
	config := types.Config{Importer: importer{folder}, IgnoreFuncBodies: info == nil, Error: func(error) {}}
	checked, _ := config.Check(name, files, parsed, info)
	return checked, parsed
}

// The full name of a function, a method, or a variable or field that holds a function.
func fullName(callee types.Object) string {
	prefix := "builtins."
	if callee.Pkg() != nil {
		prefix = callee.Pkg().Path() + "."
	}
	switch callee := callee.(type) {
	case *types.Func:
		if receiver := callee.Signature().Recv(); receiver != nil {
			owner := types.Unalias(receiver.Type())
			if pointer, ok := owner.(*types.Pointer); ok {
				owner = types.Unalias(pointer.Elem())
			}
			if named, ok := owner.(*types.Named); ok {
				return prefix + named.Obj().Name() + "." + callee.Name()
			}
			return "<local>"
		}
		return prefix + callee.Name()
	case *types.Var:
		if owner := fieldOwners[callee.Pos()]; owner != "" {
			return prefix + owner + "." + callee.Name()
		} else if callee.Parent() == callee.Pkg().Scope() {
			return prefix + callee.Name()
		}
		return "<local>"
	}
	return ""
}

func lastWord(callee ast.Expr) *ast.Ident {
	switch callee := callee.(type) {
	case *ast.Ident:
		return callee
	case *ast.SelectorExpr:
		return callee.Sel
	case *ast.ParenExpr:
		return lastWord(callee.X)
	case *ast.StarExpr:
		return lastWord(callee.X)
	case *ast.IndexExpr:
		return lastWord(callee.X)
	case *ast.IndexListExpr:
		return lastWord(callee.X)
	}
	return nil
}

func report(name, folder string, names []string) {
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	checked, parsed := check(name, filepath.Join(root, folder), names, info)
	counted[checked] = true
	for number, file := range parsed {
		ast.Inspect(file, func(node ast.Node) bool {
			if call, ok := node.(*ast.CallExpr); ok && lastWord(call.Fun) != nil {
				word, full, isCounted := lastWord(call.Fun), "", false
				if callee := info.Uses[word]; callee != nil {
					full = fullName(callee)
					_, isFunction := callee.Type().Underlying().(*types.Signature)
					isCounted = isFunction && full != "<local>" && counted[callee.Pkg()]
				}
				line := files.PositionFor(call.Pos(), false).Line
				fmt.Printf("%s\t%d\t%s\t%s\t%t\n", path.Join(folder, names[number]), line, word.Name, full, isCounted)
			}
			return true
		})
	}
}

func main() {
	root, build.Default.GOPATH = os.Args[1], os.Args[2]
	text, _ := os.ReadFile(filepath.Join(root, "go.mod"))
	module = string(regexp.MustCompile(`(?m)^module (\S+)`).FindSubmatch(text)[1])
	listed, _ := io.ReadAll(os.Stdin)
	folders := map[string]bool{}
	for _, each := range strings.Split(string(listed), "\n") {
		folders[path.Dir(each)] = true
	}
	for folder := range folders {
		if found, err := build.ImportDir(filepath.Join(root, folder), 0); err == nil {
			report(path.Join(module, folder), folder, append(found.GoFiles, found.TestGoFiles...))
			report(path.Join(module, folder)+"_test", folder, found.XTestGoFiles)
		}
	}
}
