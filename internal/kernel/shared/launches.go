package shared

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"path"
	"regexp"
)

// Launcher is a Go file that calls core.Launch.
type Launcher struct {
	Dir string
	// Unshared has the position of each launch whose argument is not a shared struct.
	Unshared []token.Position
	// NameParts has the file's strings in snake_case, from which it spells kernels' names.
	NameParts []string
}

var snakeCase = regexp.MustCompile(`^[a-z0-9]*_[a-z0-9_]*$`)

// Launchers lists the files that launch kernels.
func (m *Module) Launchers() []Launcher {
	structs := map[types.Object]bool{}
	for _, file := range m.files {
		for decl := range sharedIn(file) {
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok {
					structs[m.info.Defs[spec.Name]] = true
				}
			}
		}
	}
	var list []Launcher
	for _, file := range m.files {
		l, launches := Launcher{Dir: path.Dir(m.fset.File(file.Pos()).Name())}, false
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.CallExpr:
				if types.ExprString(node.Fun) != "core.Launch" {
					continue
				}
				launches = true
				if t, ok := types.Unalias(m.info.TypeOf(node.Args[len(node.Args)-1])).(*types.Named); !ok || !structs[t.Obj()] {
					l.Unshared = append(l.Unshared, m.fset.Position(node.Pos()))
				}
			case *ast.BasicLit:
				if v := constant.MakeFromLiteral(node.Value, node.Kind, 0); node.Kind == token.STRING && snakeCase.MatchString(constant.StringVal(v)) {
					l.NameParts = append(l.NameParts, constant.StringVal(v))
				}
			}
		}
		if launches {
			list = append(list, l)
		}
	}
	return list
}
