//go:build !cu || cpuonly

package cuda

// invoke calls e, and returns the driver's code.
//
//go:uintptrescapes
func (e *entry) invoke(args ...uintptr) int32 { return e.f.Call(args...) }
