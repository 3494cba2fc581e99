package shared

import (
	"bytes"
	"errors"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const modulePath = "github.com/edgewise-go/edgewise/"

// Module is the type-checked packages that share declarations or launch kernels.
type Module struct {
	root     string
	fset     *token.FileSet
	info     *types.Info
	files    []*ast.File
	packages map[string]*types.Package // by directory, with those that are only imported
	initial  map[types.Object]ast.Expr // of each package-level variable
	err      error
}

// Load reads the module at root. It compiles nothing, and so takes under a second.
func Load(root string) (*Module, error) {
	m := &Module{
		root: root, fset: token.NewFileSet(), packages: map[string]*types.Package{}, initial: map[types.Object]ast.Expr{},
		info: &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}},
	}
	names, err := Find(root, ".go")
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		text, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return m, err
		}
		if bytes.Contains(text, []byte("\n"+directive)) || bytes.Contains(text, []byte("core.Launch(")) {
			m.load(path.Dir(name))
		}
	}
	return m, errors.Join(err, m.err)
}

// Find lists the files of the module at root whose names end in suffix.
func Find(root, suffix string) ([]string, error) {
	var list []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == "build" || name == ".git"):
			return fs.SkipDir
		case strings.HasSuffix(name, suffix):
			list = append(list, name)
		}
		return nil
	})
	return list, err
}

func (m *Module) load(dir string) *types.Package {
	if m.packages[dir] != nil {
		return m.packages[dir]
	}
	context := build.Default // The headers must not depend on where they are generated.
	context.GOOS, context.GOARCH, context.CgoEnabled = "linux", "amd64", false
	listed, err := context.ImportDir(filepath.Join(m.root, dir), 0)
	m.err = errors.Join(m.err, err)
	var files []*ast.File
	for _, name := range listed.GoFiles {
		text, err := os.ReadFile(filepath.Join(m.root, dir, name))
		file, badSyntax := parser.ParseFile(m.fset, path.Join(dir, name), text, parser.ParseComments|parser.SkipObjectResolution)
		m.err, files = errors.Join(m.err, err, badSyntax), append(files, file)
	}
	// Type errors are the compiler's to report. What is shared uses only the module's
	// own packages, and is refused if its type is not known.
	config := types.Config{Importer: m, Sizes: sizes, Error: func(error) {}, IgnoreFuncBodies: !slices.Contains(listed.Imports, modulePath+"internal/driver/cuda")}
	m.packages[dir], _ = config.Check(modulePath+dir, m.fset, files, m.info)
	for _, file := range files {
		m.noteVariables(file)
	}
	m.files = append(m.files, files...)
	return m.packages[dir]
}

func (m *Module) noteVariables(file *ast.File) {
	for _, d := range file.Decls {
		if decl, ok := d.(*ast.GenDecl); ok && decl.Tok == token.VAR {
			for _, s := range decl.Specs {
				spec := s.(*ast.ValueSpec)
				for i, value := range spec.Values {
					m.initial[m.info.Defs[spec.Names[i]]] = value
				}
			}
		}
	}
}

// Import implements [types.Importer] for the module's own packages.
func (m *Module) Import(name string) (*types.Package, error) {
	if name == "unsafe" {
		return types.Unsafe, nil
	}
	if dir, ok := strings.CutPrefix(name, modulePath); ok {
		return m.load(dir), nil
	}
	return nil, errors.ErrUnsupported
}
