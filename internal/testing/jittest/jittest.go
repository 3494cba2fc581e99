// Package jittest makes random formulas for tests, and checks the PTX that they become without a GPU.
package jittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/edgewise-go/edgewise/internal/kernel/jit"
)

// Assemble fails the test unless ptxas makes machine code of a filled kernel for Turing,
// Ampere, Hopper and Blackwell. Without ptxas it skips, unless $EDGEWISE_REQUIRE_PTXAS is set.
func Assemble(t testing.TB, template *jit.Template, kernel string, f jit.Filling) {
	t.Helper()
	AssembleFrom(t, 0, template, kernel, f)
}

// AssembleFrom is [Assemble] for a kernel that needs a compute capability, given times ten.
func AssembleFrom(t testing.TB, least int, template *jit.Template, kernel string, f jit.Filling) {
	t.Helper()
	if _, err := exec.LookPath("ptxas"); err != nil && os.Getenv("EDGEWISE_REQUIRE_PTXAS") == "" {
		t.Skip("ptxas is not on the PATH")
	}
	file := filepath.Join(t.TempDir(), "kernel.ptx")
	for arch, capability := range map[string]int{"sm_75": 75, "sm_80": 80, "sm_90a": 90, "sm_120": 120} {
		if capability < least {
			continue
		}
		text, err := template.Fill(kernel, capability, f)
		if err == nil {
			err = os.WriteFile(file, []byte(text), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
		if output, err := exec.Command("ptxas", "-arch="+arch, "-o", file+".out", file).CombinedOutput(); err != nil {
			t.Errorf("%s for %s: %v\n%s", kernel, arch, err, output)
		}
	}
}
