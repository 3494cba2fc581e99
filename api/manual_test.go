package api_test

import (
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func pages() []string {
	return append(must(filepath.Glob(root+"/docs/*.md")), root+"/README.md")
}

func TestLinksResolve(t *testing.T) {
	for _, page := range pages() {
		prose := regexp.MustCompile("(?s)```.*?```|`.*?`").ReplaceAllString(string(must(os.ReadFile(page))), "")
		for _, link := range find(`\]\(([^):]+)\)`, prose) {
			file, anchor, _ := strings.Cut(link, "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors(target), anchor) {
				t.Errorf("%s links to %s, which is not there", page, link)
			}
		}
	}
}

func anchors(page string) (all []string) {
	for _, heading := range find(`(?m)^#+ (.*)`, string(must(os.ReadFile(page)))) {
		words := regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(heading), "")
		all = append(all, strings.ReplaceAll(words, " ", "-"))
	}
	return all
}

// It follows every pkg.Name and pkg.Type.Member, in prose and in code.
func TestTheManualNamesWhatExists(t *testing.T) {
	packages := public()
	for _, page := range pages() {
		for _, name := range find(`[^\w.]([a-z]+(?:\.[A-Z]\w*)+)`, string(must(os.ReadFile(page)))) {
			parts := strings.Split(name, ".")
			p := packages[parts[0]]
			if p == nil || parts[1] == "NAME" {
				continue
			}
			object := p.Scope().Lookup(parts[1])
			if object != nil && len(parts) > 2 {
				object, _, _ = types.LookupFieldOrMethod(object.Type(), true, p, parts[2])
			}
			if object == nil {
				t.Errorf("%s names %s, which is not there", page, name)
			}
		}
	}
}
