package kernel

import (
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Kernel is a function of a [Module], with its twin for the CPU.
type Kernel struct {
	module *Module
	name   string
	twin   any
}

// Kernel returns the function with the given name, which C++ mangles unless it is declared
// extern "C". twin is a Go function with the same parameters and no result, or nil if the
// kernel is only for GPUs. A wrong name or twin is an error of the launch.
func (m *Module) Kernel(name string, twin any) *Kernel { return &Kernel{m, name, twin} }

// Launch queues k on h's stream, or on the CPU runs its twin. The package's documentation
// lists what args may be.
//
// The tensors must be on h's device. One that the kernel writes must not be frozen, or overlap
// itself or another. The arguments must have the types of the twin's parameters, if there is
// a twin, and on a GPU the sizes of the kernel's. Nothing checks where a kernel reads and writes.
func (k *Kernel) Launch(h *handle.Handle, config Config, args ...any) error {
	if k == nil || k.name == "" {
		return errs.In("Kernel.Launch", errs.Argument("the kernel is nil, or has no name"))
	}
	return core.Do((*core.Stream)(h), "kernel "+k.name, func(c *core.Call) error {
		shape, err := config.check()
		if err != nil {
			return err
		}
		held := holdArguments(c, args)
		if c.Err() != nil {
			return c.Err()
		}
		if err := checkTwin(k.twin, held); err != nil {
			return err
		}
		code, err := k.module.hold(c)
		switch {
		case err != nil:
			return err
		case c.GPU() == nil:
			return onCPU(c, k.twin, shape, held)
		}
		c.Fail(onCUDA(c, code, k.name, shape, held))
		return code.Release()
	})
}
