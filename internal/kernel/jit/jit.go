// Package jit puts a formula into a kernel that was compiled ahead to PTX with a place for
// one (see hole.cuh), and has the driver compile the result at its first use.
//
// Only our own instructions and the bits of constants reach the PTX, and no text of a user's.
package jit

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/driver/ptx"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Filling is what goes into the places of a template.
type Filling struct {
	// Programs has that of each place, and nil for one that the kernel never reaches.
	Programs  [4]*expr.Program
	Compute   num.Type
	Constants [8]int32
}

// Template is the kernels of a source that have a place for a formula.
type Template struct {
	// The generated file beside the source sets this.
	PTX []byte

	unpack  sync.Once
	sources []ptx.Module
	err     error
	filled  sync.Map // of *cuda.Module, by Filling
}

// Module returns t's kernels with f in them. Fillings with equal programs share one, which
// compiles each kernel once.
func (t *Template) Module(f Filling) *cuda.Module {
	m, ok := t.filled.Load(f)
	if !ok {
		m, _ = t.filled.LoadOrStore(f, &cuda.Module{Generate: func(name string, capability int) (string, error) {
			return t.Fill(name, capability, f)
		}})
	}
	return m.(*cuda.Module)
}

// source returns the newest PTX that a card can run, given ten times its compute capability.
func (t *Template) source(capability int) (ptx.Module, error) {
	t.unpack.Do(func() { t.sources, t.err = ptx.Unpack(t.PTX) })
	for _, source := range slices.Backward(t.sources) {
		// The PTX for Hopper has instructions that later cards lack.
		if source.Target == capability || source.Target < min(capability, 90) {
			return source, nil
		}
	}
	return ptx.Module{}, errs.Device("there is no PTX for the compute capability %d (%v)", capability, t.err)
}

// Fill returns a module that has the named kernel alone, with f in it.
func (t *Template) Fill(name string, capability int, f Filling) (string, error) {
	template, err := t.source(capability)
	if err != nil {
		return "", err
	}
	functions, err := functionsKernels.source(capability)
	if err != nil {
		return "", err
	}
	kernel, ok := template.Entry(name)
	if !ok {
		return "", errs.Device("the template has no such kernel")
	}
	var replacements []string
	for place, p := range f.Programs {
		var code string
		if p != nil {
			code = emit(p, f.Compute, functions)
		}
		replacements = append(replacements, fmt.Sprintf("pmevent %d;\n", place), code)
	}
	for k, constant := range f.Constants {
		replacements = append(replacements, fmt.Sprintf("%%envreg%d;", k), fmt.Sprint(constant, ";"))
	}
	filled := strings.NewReplacer(replacements...).Replace(template.Declarations(kernel) + kernel)
	return template.Header() + functions.Declarations(strings.Join(replacements, "")) + filled, nil
}
