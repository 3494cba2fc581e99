package cuda

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/errs"
)

var (
	cuModuleLoadData    = declare("cuModuleLoadData")
	cuModuleGetFunction = declare("cuModuleGetFunction")
	cuFuncGetParamInfo  = declare("cuFuncGetParamInfo")
	cuLaunchKernel      = declare("cuLaunchKernel")
)

// Module is the kernels of one .cu file. It is loaded on a device at first use.
type Module struct {
	// Image is the fatbin. The generated file beside the source sets it.
	Image []byte

	mu     sync.Mutex
	loaded map[*Device]*loadedModule
}

type loadedModule struct {
	handle  uintptr
	kernels map[string]Kernel
}

// Kernel is a loaded kernel, which takes one struct.
type Kernel struct {
	name     string
	handle   uintptr
	argBytes uintptr
}

// Kernel returns the named kernel on d.
func (m *Module) Kernel(d *Device, name string) (Kernel, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	module, err := m.load(d)
	if err != nil {
		return Kernel{}, err
	}
	k, ok := module.kernels[name]
	if !ok {
		if k, err = module.find(d, name); err != nil {
			return Kernel{}, fmt.Errorf("kernel %s: %w", name, err)
		}
		module.kernels[name] = k
	}
	return k, nil
}

func (m *Module) load(d *Device) (*loadedModule, error) {
	if module := m.loaded[d]; module != nil {
		return module, nil
	}
	// The driver wants the image aligned, and embedded bytes need not be.
	aligned := make([]uint64, len(m.Image)/8+1)
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&aligned[0])), len(m.Image)), m.Image)
	m.Image = unsafe.Slice((*byte)(unsafe.Pointer(&aligned[0])), len(m.Image))

	module := &loadedModule{kernels: map[string]Kernel{}}
	if err := d.call(cuModuleLoadData, uintptr(unsafe.Pointer(&module.handle)), uintptr(unsafe.Pointer(&aligned[0]))); err != nil {
		return nil, err
	}
	if m.loaded == nil {
		m.loaded = map[*Device]*loadedModule{}
	}
	m.loaded[d] = module
	return module, nil
}

func (m *loadedModule) find(d *Device, name string) (Kernel, error) {
	k := Kernel{name: name}
	text := append([]byte(name), 0)
	if err := d.call(cuModuleGetFunction, uintptr(unsafe.Pointer(&k.handle)), m.handle, uintptr(unsafe.Pointer(&text[0]))); err != nil {
		return k, err
	}
	var offset uintptr
	err := d.call(cuFuncGetParamInfo, k.handle, 0, uintptr(unsafe.Pointer(&offset)), uintptr(unsafe.Pointer(&k.argBytes)))
	return k, err
}

// Grid is the shape of a launch.
type Grid struct {
	Blocks  int // at most 2³¹−1, so every kernel numbers its blocks along one axis
	Threads int // in a block
	Shared  int // bytes of dynamic shared memory for a block, at most 48 KiB
}

// Launch queues k on s. The layout of A must be that of the kernel's struct.
func Launch[A any](s Stream, k Kernel, grid Grid, args *A) error {
	if size := unsafe.Sizeof(*args); size != k.argBytes {
		return errs.Device("kernel %s takes %d bytes, and is given %d", k.name, k.argBytes, size)
	}
	params := [1]unsafe.Pointer{unsafe.Pointer(args)}
	return s.device.call(cuLaunchKernel, k.handle, uintptr(grid.Blocks), 1, 1, uintptr(grid.Threads), 1, 1,
		uintptr(grid.Shared), s.handle, uintptr(unsafe.Pointer(&params)), 0)
}
