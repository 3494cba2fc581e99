package faults_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/handle"
)

// elsewhere are the calls that need other CUDA code or allocate nothing, and whose own
// packages test their misuse.
var elsewhere = []string{"dense.FromPointer", "dense.Tensor.Pointer"}

var usesDevice = regexp.MustCompile(`^\*(handle\.Handle|(autograd\.)?Tape|(nn\.)?Model\[T\])$`)

func TestEveryCallIsInATable(t *testing.T) {
	paths := must(filepath.Glob("../../../*/*.go"))
	if !slices.Contains(paths, filepath.FromSlash("../../../dense/doc.go")) {
		if os.Getenv("EDGEWISE_PACKED") != "" {
			t.Skip("packed tests have no source")
		}
		t.Fatalf("the source is not among %q", paths)
	}
	listed := slices.Clone(elsewhere)
	for _, call := range calls {
		names, _, _ := strings.Cut(call.name, ":")
		listed = append(listed, strings.Fields(names)...)
	}
	for _, path := range paths {
		pkg := filepath.Base(filepath.Dir(path))
		if strings.HasSuffix(path, "_test.go") || slices.Contains([]string{"gputest", "cuhandle"}, pkg) {
			continue
		}
		for _, declaration := range must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)).Decls {
			f, ok := declaration.(*ast.FuncDecl)
			if !ok || !f.Name.IsExported() || !slices.ContainsFunc(f.Type.Params.List, func(p *ast.Field) bool {
				return usesDevice.MatchString(types.ExprString(p.Type))
			}) {
				continue
			}
			name := f.Name.Name
			if f.Recv != nil {
				receiver, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*"), "[")
				name = receiver + "." + name
			}
			if token.IsExported(name) && !slices.Contains(listed, pkg+"."+name) {
				t.Errorf("%s.%s is in no table of calls", pkg, name)
			}
		}
	}
}

// ours tells whether a pointer is to a type of this module.
func ours(pointer reflect.Type) bool {
	return strings.HasPrefix(pointer.Elem().PkgPath(), strings.TrimSuffix(reflect.TypeFor[handle.Handle]().PkgPath(), "handle"))
}
