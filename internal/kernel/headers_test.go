package kernel_test

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/edgewise-go/edgewise/internal/kernel"
	"github.com/edgewise-go/edgewise/internal/kernel/shared"
)

var load = sync.OnceValues(func() (*shared.Module, error) { return shared.Load(root) })

func module(t *testing.T) *shared.Module {
	t.Helper()
	m, err := load()
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestGeneratedHeadersAreFresh(t *testing.T) {
	stale, err := kernel.StaleHeaders(root, module(t))
	if err != nil {
		t.Fatal(err)
	}
	for name := range stale {
		t.Errorf("%s differs from its Go file: run go generate ./internal/kernel", name)
	}
}

func TestEveryLaunchPassesASharedStruct(t *testing.T) {
	launchers := module(t).Launchers()
	if len(launchers) < 20 {
		t.Errorf("found only %d files that launch kernels", len(launchers))
	}
	for _, l := range launchers {
		for _, position := range l.Unshared {
			t.Errorf("%v: the argument's type lacks the directive //cuda:shared", position)
		}
	}
}

// captures returns what the expression's first group matches.
func captures(expression string, text []byte) (list []string) {
	for _, match := range regexp.MustCompile(expression).FindAllSubmatch(text, -1) {
		list = append(list, string(match[1]))
	}
	return list
}

// nvcc checks each SAME_LAYOUT. This checks that none is missing.
func TestEveryStructHasItsLayoutAsserted(t *testing.T) {
	var asserted []string
	for _, source := range sources(t) {
		text, err := source.Text(root)
		if err != nil {
			t.Fatal(err)
		}
		asserted = append(asserted, captures(`(?m)^SAME_LAYOUT\((\w+)`, text)...)
		structs, covered := captures(`struct (?:alignas\(\d+\) )?(\w+)`, text), captures(`(?m)^SAME_LAYOUT\(\w+, (\w+)`, text)
		for _, name := range captures(`KERNEL\([^,()]+, (\w+)`, text) {
			// The name may also be a macro's parameter.
			if slices.Contains(structs, name) && !slices.Contains(covered, name) {
				t.Errorf("%s: a kernel takes %s, which has no SAME_LAYOUT", source, name)
			}
		}
	}
	headers, err := module(t).Headers()
	if err != nil {
		t.Fatal(err)
	}
	for header, text := range headers {
		for _, name := range captures(`struct go_(\w+)`, text) {
			if !slices.Contains(asserted, name) {
				t.Errorf("%s: no SAME_LAYOUT names %s", header, name)
			}
		}
	}
}

// Names are put together at run time, so this checks their constant parts. Those of
// variants come from the same table on both sides.
func TestTheImagesHaveTheKernelsThatGoNames(t *testing.T) {
	kernels := map[string]string{} // of each directory
	for _, source := range sources(t) {
		for _, m := range modules(t, source) {
			kernels[path.Dir(string(source))] += strings.Join(captures(`\.entry (\w+)`, []byte(m.Text())), " ") + " "
		}
	}
	for _, l := range module(t).Launchers() {
		for _, part := range l.NameParts {
			if !strings.Contains(kernels[l.Dir], part) {
				t.Errorf("no kernel of %s has %q in its name", l.Dir, part)
			}
		}
	}
}
