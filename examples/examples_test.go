package examples_test

import (
	"go/doc"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// list returns the lines that go list prints in the module's root.
func list(t *testing.T, args ...string) []string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	command.Dir = ".."
	output, err := command.Output()
	if err != nil || len(output) == 0 {
		t.Fatalf("go list %v gives %q, %v", args, output, err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func TestEveryExportedPackageHasARunnableExample(t *testing.T) {
	for _, line := range list(t, "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}} {{.Dir}}{{end}}`, "./...") {
		path, dir, _ := strings.Cut(line, " ")
		if !strings.Contains(path+"/", "/internal/") && !hasRunnableExample(t, dir) {
			t.Errorf("%s has no Example with an Output comment", path)
		}
	}
}

// hasRunnableExample looks under every build tag.
func hasRunnableExample(t *testing.T, dir string) bool {
	names, _ := filepath.Glob(filepath.Join(dir, "*_test.go"))
	return slices.ContainsFunc(names, func(name string) bool {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		return slices.ContainsFunc(doc.Examples(file), func(e *doc.Example) bool { return e.Output != "" })
	})
}

func TestAProgramThatOnlyMultipliesLinksLittle(t *testing.T) {
	unwanted := []string{
		"gonum.org/v1/plot", "gonum/graph", "james-bowman", "progressbar", "gorgonia.org", "gopickle",
		"edgewise/train", "edgewise/autograd", "edgewise/attention", "edgewise/dataset",
	}
	for _, path := range list(t, "-deps", "./spmm") {
		if slices.ContainsFunc(unwanted, func(part string) bool { return strings.Contains(path, part) }) {
			t.Errorf("spmm links %s", path)
		}
	}
}
