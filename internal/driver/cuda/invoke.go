//go:build !cu || cpuonly

package cuda

// NeedsGPU tells whether the binding ends a process that has no GPU.
const NeedsGPU = false

// invoke calls e, and returns the driver's code.
//
//go:uintptrescapes
func (e *entry) invoke(args ...uintptr) int32 { return e.f.Call(args...) }
