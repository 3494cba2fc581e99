package cuda

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/errs"
)

var (
	cuModuleLoadData    = declare("cuModuleLoadData")
	cuModuleGetFunction = declare("cuModuleGetFunction")
	cuFuncGetParamInfo  = declare("cuFuncGetParamInfo")
	cuFuncGetAttribute  = declare("cuFuncGetAttribute")
	cuFuncSetAttribute  = declare("cuFuncSetAttribute")
	cuLaunchKernelEx    = declare("cuLaunchKernelEx")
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
	target   int32
}

// Target returns ten times the compute capability that k was compiled for. It is
// that of the PTX where the image has no machine code for the card.
func (k Kernel) Target() int { return int(k.target) }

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
	// The driver ignores the length, which is there for cu.
	if err := d.call(cuModuleLoadData, uintptr(unsafe.Pointer(&module.handle)), uintptr(unsafe.Pointer(&aligned[0])), uintptr(len(m.Image))); err != nil {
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
	const staticShared, ptxVersion, mostDynamicShared = 1, 5, 8
	var offset uintptr
	var static int32
	err := errors.Join(
		d.call(cuFuncGetParamInfo, k.handle, 0, uintptr(unsafe.Pointer(&offset)), uintptr(unsafe.Pointer(&k.argBytes))),
		d.call(cuFuncGetAttribute, uintptr(unsafe.Pointer(&k.target)), ptxVersion, k.handle),
		d.call(cuFuncGetAttribute, uintptr(unsafe.Pointer(&static)), staticShared, k.handle))
	if err != nil {
		return k, err
	}
	// Without this a launch may take only 48 KiB.
	return k, d.call(cuFuncSetAttribute, k.handle, mostDynamicShared, uintptr(d.Shared-int(static)))
}

// Grid is the shape of a launch.
type Grid struct {
	Blocks  int // at most 2³¹−1, so every kernel numbers its blocks along one axis
	Threads int // in a block
	Shared  int // bytes of dynamic shared memory for a block
	// Early lets the blocks start while the kernel before them ends, on cards that
	// can. The kernel must call awaitEarlier before it touches what may change.
	Early bool
}

// launchConfig is CUlaunchConfig.
type launchConfig struct {
	grid, block [3]uint32
	shared      uint32
	stream      uintptr
	attributes  *launchAttribute
	count       uint32
}

type launchAttribute struct {
	id    int64
	value [16]int32
}

// startEarly is CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, set.
var startEarly = launchAttribute{id: 6, value: [16]int32{1}}

// Launch queues k on s. The layout of A must be that of the kernel's struct.
func Launch[A any](s Stream, k Kernel, grid Grid, args *A) error {
	if size := unsafe.Sizeof(*args); size != k.argBytes {
		return errs.Device("kernel %s takes %d bytes, and is given %d", k.name, k.argBytes, size)
	}
	config := launchConfig{
		grid: [3]uint32{uint32(grid.Blocks), 1, 1}, block: [3]uint32{uint32(grid.Threads), 1, 1},
		shared: uint32(grid.Shared), stream: s.handle,
	}
	// In code for older cards awaitEarlier is empty, whichever card runs it.
	if grid.Early && k.target >= 90 {
		config.attributes, config.count = &startEarly, 1
	}
	params := [1]unsafe.Pointer{unsafe.Pointer(args)}
	return s.device.call(cuLaunchKernelEx, uintptr(unsafe.Pointer(&config)), k.handle, uintptr(unsafe.Pointer(&params)), 0)
}
