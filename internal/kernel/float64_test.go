package kernel_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/driver/ptx"
)

// Most cards run float64 at 1/64 of the rate, so these families use it only on
// float64 and int32. A kernel may still round its scalar arguments to float32.
func TestNarrowKernelsDoNoFloat64(t *testing.T) {
	families := regexp.MustCompile(`^(convert|fill|map|mapsum|norm|normalize|index_add|rotary)_`)
	wide := regexp.MustCompile(`(?m)^\s*(add|sub|mul|fma|div|rcp|sqrt|setp|cvt\.f64|cvt\.rn\.f64)[.\w]*\b`)
	seen := map[string]bool{}
	for _, source := range sources(t) {
		packed, err := os.ReadFile(filepath.Join(root, source.PTX()))
		if err != nil {
			t.Fatal(err)
		}
		modules, err := ptx.Unpack(packed)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range strings.Split(modules[0].Text(), ".entry ")[1:] {
			name, body, _ := strings.Cut(text, "(")
			family := families.FindString(name)
			if family == "" || strings.Contains(name, "f64") || strings.Contains(name, "i32") {
				continue
			}
			seen[family] = true
			for _, instruction := range wide.FindAllString(body, -1) {
				if strings.Contains(instruction, ".f64") {
					t.Errorf("%s has %s", name, strings.TrimSpace(instruction))
					break
				}
			}
		}
	}
	if len(seen) != 8 {
		t.Errorf("found only the families %v", seen)
	}
}
