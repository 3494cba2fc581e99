package api_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A block of statements may follow a comment such as <!-- given: x *dense.Tensor[float32], n int -->,
// which has the variables that it takes for granted. It always has the handle h and err.
var fragment = regexp.MustCompile("(?s)(?:<!-- given: ([^\n]*) -->\r?\n)?```go\r?\n(.*?)```")

// program joins the Go blocks of a page into one file, which imports every package that it may name.
func program(page, text string) string {
	var source strings.Builder
	paths := []string{"cmp", "context", "errors", "fmt", "math", "strings", "testing", "unsafe", "gorgonia.org/cu"}
	for _, pkg := range slices.Sorted(maps.Keys(ours())) {
		if name := path.Base(pkg); regexp.MustCompile(`[^\w.]`+name+`\.[A-Z]`).MatchString(text) && (public()[name] == nil || pkg == name) {
			paths = append(paths, module+pkg)
		}
	}
	source.WriteString("package diff\n")
	for _, pkg := range paths {
		fmt.Fprintf(&source, "import %q\n", pkg)
	}
	for _, at := range fragment.FindAllStringSubmatchIndex(text, -1) {
		code := fmt.Sprintf("//line %s:%d\n%s", page, 1+strings.Count(text[:at[4]], "\n"), text[at[4]:at[5]])
		if _, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+code, 0); err != nil {
			code = fmt.Sprintf("func _(h *handle.Handle, err error, %s) {{\n%s}}\n", text[max(at[2], 0):max(at[3], 0)], code)
		}
		source.WriteString(strings.ReplaceAll(code, " diff.", " ")) // the package that architecture.md adds, in its own test
	}
	if !slices.Contains(paths, module+"handle") {
		return strings.Replace(source.String(), "\n", "\nimport \""+module+"handle\"\n", 1)
	}
	return source.String()
}

var unused = regexp.MustCompile(`(declared|imported)( as \w+)? and not used`)

// mistakes returns what the compiler would say of a page's code, but for unused names.
func mistakes(page, text string) (found []string) {
	set := token.NewFileSet()
	file, err := parser.ParseFile(set, page, program(page, text), 0)
	if err != nil {
		return []string{err.Error()}
	}
	config := types.Config{Importer: must(load()), Error: func(err error) {
		if !unused.MatchString(err.Error()) {
			found = append(found, err.Error())
		}
	}}
	_, _ = config.Check("diff", set, []*ast.File{file}, nil) // Error has had them all.
	return found
}

func TestTheManualsCodeCompiles(t *testing.T) {
	for _, page := range pages() {
		if path.Base(page) == "tutorial.md" { // examples/tutorial tests that it has this page's code.
			continue
		}
		for _, mistake := range mistakes(page, string(must(os.ReadFile(page)))) {
			t.Error(mistake)
		}
	}
	const wrong = "text\n<!-- given: x *dense.Tensor[float32] -->\n```go\nerr = dense.Scale(h, x, x)\n```\n"
	if got := mistakes("page.md", wrong); len(got) != 1 || !strings.HasPrefix(got[0], "page.md:4: not enough arguments") {
		t.Errorf("a wrong call gives %q", got)
	}
}
