package kernel_test

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/driver/ptx"
	"github.com/edgewise-go/edgewise/internal/kernel"
)

var ptxas = flag.String("ptxas", "", "the path of the ptxas of CUDA 12.4, to check all PTX with")

func modules(t *testing.T, source kernel.Source) []ptx.Module {
	t.Helper()
	packed, err := os.ReadFile(filepath.Join(root, source.PTX()))
	if err != nil {
		t.Fatal(err)
	}
	list, err := ptx.Unpack(packed)
	if err != nil {
		t.Fatalf("%s: %v", source.PTX(), err)
	}
	return list
}

func TestThePTXSuitsTheOldestDriverAndUsesTheTensorCores(t *testing.T) {
	withTensorCores := 0
	for _, source := range sources(t) {
		var targets []int
		for _, m := range modules(t, source) {
			targets = append(targets, m.Target)
			if !strings.HasPrefix(m.Text(), ".version 8.4\n") {
				t.Errorf("%s starts with %.12q", source.PTX(), m.Text())
			}
			if m.Target == 80 && strings.Contains(m.Text(), "mma.sync") {
				withTensorCores++
			}
		}
		if want, err := source.Targets(root); err != nil || !slices.Equal(targets, want) {
			t.Errorf("%s is for %v, want %v (%v)", source.PTX(), targets, want, err)
		}
	}
	if withTensorCores < 4 {
		t.Errorf("the PTX of %d sources uses the tensor cores, and two of blas and two of attention should", withTensorCores)
	}
}

func TestTheOldestAssemblerAcceptsEveryKernelAlone(t *testing.T) {
	if *ptxas == "" {
		t.Skip("-ptxas names no assembler")
	}
	if version, err := exec.Command(*ptxas, "--version").Output(); !bytes.Contains(version, []byte("release 12.4,")) {
		t.Fatalf("%s is not of CUDA 12.4: %s (%v)", *ptxas, version, err)
	}
	file, entry := filepath.Join(t.TempDir(), "kernel.ptx"), regexp.MustCompile(`\.entry (\w+)`)
	for _, source := range sources(t) {
		for _, m := range modules(t, source) {
			for _, match := range entry.FindAllStringSubmatch(m.Text(), -1) {
				text, _ := m.Kernel(match[1])
				if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
				// For a virtual architecture it checks the text, and makes no code. Hopper's it knows only as a real one.
				arch := strings.Replace(kernel.Architecture(m.Target), "compute_90a", "sm_90a", 1)
				if output, err := exec.Command(*ptxas, "-arch="+arch, "-O0", "-o", file+".out", file).CombinedOutput(); err != nil {
					t.Errorf("%s for %d: %v\n%s", match[1], m.Target, err, output)
				}
			}
		}
	}
}
