package api_test

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// parse reads the files that match a pattern, whatever their build tags.
func parse(pattern string, mode parser.Mode) map[string]*ast.File {
	files := map[string]*ast.File{}
	for _, name := range must(fs.Glob(os.DirFS(root), pattern)) {
		files[name] = must(parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, mode))
	}
	return files
}

// layout gives the row of each package, or of each folder/..., in docs/architecture.md.
type layout map[string]int

func readLayout() layout {
	rows := layout{}
	for _, line := range find(`(?m)^\| (\d+ \|[^|]*)`, string(must(os.ReadFile(root+"/docs/architecture.md")))) {
		for _, name := range find("`(.*?)`", line) {
			rows[name] = must(strconv.Atoi(strings.Fields(line)[0]))
		}
	}
	return rows
}

func (rows layout) of(pkg string) (row int, listed bool) {
	row, listed = rows[pkg]
	for dir := pkg; !listed && dir != "."; dir = path.Dir(dir) {
		row, listed = rows[dir+"/..."]
	}
	return row, listed
}

func TestAPackageImportsOnlyFromItsRowAndThoseAbove(t *testing.T) {
	rows := readLayout()
	for pkg := range rows {
		if _, err := os.Stat(filepath.Join(root, strings.TrimSuffix(pkg, "/..."))); err != nil {
			t.Errorf("docs/architecture.md has a row for %s: %v", pkg, err)
		}
	}
	for depth := range 5 {
		for name, file := range parse(strings.Repeat("*/", depth)+"*.go", parser.ImportsOnly) {
			if strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "build/") {
				continue
			}
			row, listed := rows.of(path.Dir(name))
			if !listed {
				t.Errorf("%s has no row in docs/architecture.md", path.Dir(name))
				continue
			}
			for _, spec := range file.Imports {
				imported, ours := strings.CutPrefix(must(strconv.Unquote(spec.Path.Value)), module)
				if other, _ := rows.of(imported); ours && other > row {
					t.Errorf("%s is in row %d of docs/architecture.md, and imports %s from row %d. An internal package that must do so is named in that row, as internal/recipe is",
						name, row, imported, other)
				}
			}
		}
	}
}

func TestPackagesLinkOnlyWhatTheyNeed(t *testing.T) {
	for pkg, unwanted := range map[string][]string{
		"spmm": {
			"gonum.org/v1/plot", "gonum/graph", "james-bowman", "progressbar", "gorgonia.org", "gopickle", "parquet", "encoding/xml",
			module + "train", module + "autograd", module + "attention", module + "dataset",
		},
		"dataset": {module + "internal/driver", "purego"},
		// The oracles must not share a bug with an operation.
		"gputest": {module + "csr", module + "spmm", module + "sddmm", module + "blas", module + "attention"},
	} {
		for _, linked := range strings.Fields(string(must(goCommand(nil, "list", "-deps", "./"+pkg)))) {
			if slices.ContainsFunc(unwanted, func(part string) bool { return strings.Contains(linked, part) }) {
				t.Errorf("%s links %s", pkg, linked)
			}
		}
	}
}

func TestEveryExportedPackageHasARunnableExample(t *testing.T) {
	for pkg := range public() {
		runnable := false
		for _, file := range parse(pkg+"/*_test.go", parser.ParseComments) {
			runnable = runnable || slices.ContainsFunc(doc.Examples(file), func(e *doc.Example) bool { return e.Output != "" })
		}
		if !runnable {
			t.Errorf("%s has no Example with an Output comment", pkg)
		}
	}
}
