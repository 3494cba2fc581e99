// Package interp runs the program of a formula on the CPU, an operation at a time, on
// blocks of elements that stay in L1.
package interp

import (
	"sync"

	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Block is how many elements each operation takes at once. A run of fewer is slower for each.
const Block = 1024

// Code is a program that is ready to run in F. Any goroutine may use it.
type Code[F num.Native] struct{ machines sync.Pool }

type key[F any] struct{ *expr.Program }

var compiled sync.Map

// Compile returns the code of p, which it makes once.
func Compile[F num.Native](p *expr.Program) *Code[F] {
	code, ok := compiled.Load(key[F]{p})
	if !ok {
		code, _ = compiled.LoadOrStore(key[F]{p}, &Code[F]{sync.Pool{New: func() any { return newMachine[F](p) }}})
	}
	return code.(*Code[F])
}

// Run sets the outputs, which have one length. An input has that length too, or one element,
// which stands for all, or is not read. An output may be the very same slice as an input.
func (c *Code[F]) Run(outputs, inputs [][]F) {
	if len(outputs[0]) == 0 {
		return
	}
	m := c.machines.Get().(*machine[F])
	m.run(outputs, inputs)
	c.machines.Put(m)
}
