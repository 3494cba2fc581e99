package api_test

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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

// The linter's rules on imports name folders, so a new one needs a place among them.
func TestEveryFolderHasARuleOnItsImports(t *testing.T) {
	rules := string(must(os.ReadFile(root + "/.golangci.yml")))
	for pkg := range ours() {
		folder := find(`^((?:internal/)?[^/]+)`, pkg)[0]
		if folder != "api" && !strings.Contains(rules, "}/"+folder+"/**") {
			t.Errorf(".golangci.yml does not say what %s may import", folder)
		}
	}
}

func TestPackagesLinkOnlyWhatTheyNeed(t *testing.T) {
	for pkg, unwanted := range map[string][]string{
		"spmm": {
			"gonum.org/v1/plot", "gonum/graph", "james-bowman", "progressbar", "gorgonia.org", "gopickle", "parquet", "encoding/xml",
			module + "train", module + "autograd", module + "attention", module + "dataset",
		},
		"hostcsr": {module + "internal/driver", "purego", "parquet", "encoding/xml"},
		"dataset": {module + "internal/driver", "purego"},
		// The oracles must not share a bug with an operation.
		"gputest": {module + "csr", module + "spmm", module + "sddmm", module + "spgemm", module + "blas", module + "attention"},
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
