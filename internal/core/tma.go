package core

import "github.com/edgewise-go/edgewise/internal/driver/cuda"

// OnHopper tells whether the GPU runs a module, which has the named kernel, from its machine code
// for sm_90a. The card alone does not say so: a driver can refuse that code, or be told to pass it over.
func (c *Call) OnHopper(module *cuda.Module, kernel string) bool {
	if c.err != nil || c.GPU() == nil || c.GPU().Major != 9 {
		return false
	}
	k, err := module.Kernel(c.GPU(), kernel)
	c.Fail(err)
	return k.Target() == 90
}

// MapMatrices describes v, whose rows are contiguous and aligned, to TMA. The axes are its columns, its
// rows, the steps of [layout.Layout.ItemSteps], and so many planes, which lie planeStep elements apart.
func (c *Call) MapMatrices(v View, planes, planeStep int, box cuda.Box) cuda.TensorMap {
	const leastStep = 16 // bytes
	if c.err != nil {
		return cuda.TensorMap{}
	}
	itemStep, items := v.ItemSteps(2)
	shape, steps := [4]int{v.Size(-1), v.Size(-2), items, planes}, [3]int{v.Step(-2), itemStep, planeStep}
	box.Element = v.Type.Size()
	for i := range steps {
		if steps[i] *= box.Element; shape[i+1] == 1 { // Its step can then be anything, which TMA may not take.
			steps[i] = leastStep
		}
	}
	m, err := c.GPU().MapTensor(v.Ptr(), shape, steps, box)
	c.Fail(err)
	return m
}
