package cuda

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/driver/ptx"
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

// Module is the kernels of one .cu file. Each is loaded on a device at first use:
// from the machine code if the card can run that, and else from the PTX.
type Module struct {
	// The generated file beside the source sets these. PTX is packed by package ptx.
	Fatbin, PTX []byte
	// Generate, if set, takes the place of PTX. It gives that of a kernel, for a card with
	// ten times this compute capability.
	Generate func(name string, capability int) (string, error)

	mu       sync.Mutex
	loaded   map[*Device]*loadedModule
	unpacked []ptx.Module
}

type loadedModule struct {
	machineCode uintptr // 0 if there is none for the card
	kernels     map[string]Kernel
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
		if k, err = m.prepare(d, module.machineCode, name); err != nil {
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
	module := &loadedModule{kernels: map[string]Kernel{}}
	if !d.emulated && m.Fatbin != nil {
		// The driver wants the image aligned, and embedded bytes need not be. It
		// may read them again when a kernel is first used, so they are kept.
		if uintptr(unsafe.Pointer(unsafe.SliceData(m.Fatbin)))%8 != 0 {
			aligned := unsafe.Slice((*byte)(unsafe.Pointer(&make([]uint64, len(m.Fatbin)/8+1)[0])), len(m.Fatbin))
			copy(aligned, m.Fatbin)
			m.Fatbin = aligned
		}
		var err error
		if module.machineCode, err = d.loadModule(m.Fatbin); err != nil && !errors.Is(err, errNoMachineCode) {
			return nil, err
		}
	}
	if m.loaded == nil {
		m.loaded = map[*Device]*loadedModule{}
	}
	m.loaded[d] = module
	return module, nil
}

// prepare takes a kernel from the machine code, or without that has the driver
// compile it alone, from the newest PTX that the card can run.
func (m *Module) prepare(d *Device, machineCode uintptr, name string) (k Kernel, err error) {
	if machineCode != 0 {
		// A driver that loads lazily may find out only now.
		if k, err := d.find(machineCode, name); !errors.Is(err, errNoMachineCode) {
			return k, err
		}
	}
	generate := m.Generate
	if generate == nil {
		generate = m.stored
	}
	text, err := generate(name, d.capability())
	if err != nil {
		return k, err
	}
	module, err := d.loadModule(append([]byte(text), 0))
	if err != nil {
		return k, err
	}
	return d.find(module, name)
}

func (m *Module) stored(name string, capability int) (text string, err error) {
	if m.unpacked == nil {
		if m.unpacked, err = ptx.Unpack(m.PTX); err != nil {
			return "", errs.Device("%v", err)
		}
	}
	for _, source := range slices.Backward(m.unpacked) {
		if text, ok := source.Kernel(name); ok && source.Target <= capability {
			return text, nil
		}
	}
	return "", errs.Device("there is no code for compute capability %d.%d", capability/10, capability%10)
}

// loadModule loads a fatbin, or PTX that ends in a zero.
func (d *Device) loadModule(image []byte) (module uintptr, err error) {
	// The driver ignores the length, which is there for cu.
	if err := d.call(cuModuleLoadData, uintptr(unsafe.Pointer(&module)), uintptr(unsafe.Pointer(unsafe.SliceData(image))), uintptr(len(image))); err != nil {
		return 0, err
	}
	return module, nil
}

func (d *Device) find(module uintptr, name string) (Kernel, error) {
	k := Kernel{name: name}
	text := append([]byte(name), 0)
	if err := d.call(cuModuleGetFunction, uintptr(unsafe.Pointer(&k.handle)), module, uintptr(unsafe.Pointer(&text[0]))); err != nil {
		return k, err
	}
	const ptxVersion = 5
	var offset uintptr
	_, err := d.allowAllShared(k.handle)
	return k, errors.Join(err,
		d.call(cuFuncGetParamInfo, k.handle, 0, uintptr(unsafe.Pointer(&offset)), uintptr(unsafe.Pointer(&k.argBytes))),
		d.call(cuFuncGetAttribute, uintptr(unsafe.Pointer(&k.target)), ptxVersion, k.handle))
}

// allowAllShared lifts a kernel's limit of 48 KiB on dynamic shared memory, and returns the new one.
func (d *Device) allowAllShared(kernel uintptr) (bytes int, err error) {
	const staticShared, mostDynamicShared = 1, 8
	var static int32
	if err := d.call(cuFuncGetAttribute, uintptr(unsafe.Pointer(&static)), staticShared, kernel); err != nil {
		return 0, err
	}
	bytes = d.Shared - int(static)
	return bytes, d.call(cuFuncSetAttribute, kernel, mostDynamicShared, uintptr(bytes))
}

// Grid is the shape of a launch.
type Grid struct {
	Blocks  int // at most 2³¹−1, so every kernel numbers its blocks along one axis
	Threads int // in a block
	Shared  int // bytes of dynamic shared memory for a block
	// Dependent asks for programmatic dependent launch, on cards that have it. The kernel
	// must call awaitPriorGrid before it touches what may change.
	Dependent bool
	// Cluster, if set, is how many adjacent blocks run together, and can wait for each other.
	// The kernel's [Kernel.Target] must be at least 90.
	Cluster int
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

// The ids of CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION and PROGRAMMATIC_STREAM_SERIALIZATION.
const clusterDimension, dependentLaunch = 4, 6

// Launch queues k on s. The layout of A must be that of the kernel's struct.
func Launch[A any](s Stream, k Kernel, grid Grid, args *A) error {
	if size := unsafe.Sizeof(*args); size != k.argBytes {
		return errs.Device("kernel %s takes %d bytes, and is given %d", k.name, k.argBytes, size)
	}
	config := launchConfig{
		grid: [3]uint32{uint32(grid.Blocks), 1, 1}, block: [3]uint32{uint32(grid.Threads), 1, 1},
		shared: uint32(grid.Shared), stream: s.handle,
	}
	attributes := make([]launchAttribute, 0, 2)
	// In code for older cards awaitPriorGrid is empty, whichever card runs it.
	if grid.Dependent && k.target >= 90 {
		attributes = append(attributes, launchAttribute{dependentLaunch, [16]int32{1}})
	}
	if grid.Cluster > 0 {
		attributes = append(attributes, launchAttribute{clusterDimension, [16]int32{int32(grid.Cluster), 1, 1}})
	}
	config.attributes, config.count = unsafe.SliceData(attributes), uint32(len(attributes))
	params := [1]unsafe.Pointer{unsafe.Pointer(args)}
	return s.device.call(cuLaunchKernelEx, uintptr(unsafe.Pointer(&config)), k.handle, uintptr(unsafe.Pointer(&params)), 0)
}
