package cuda

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/errs"
)

var (
	cuModuleLoadDataEx         = declare("cuModuleLoadDataEx")
	cuModuleUnload             = declare("cuModuleUnload")
	cuModuleGetFunctionCount   = declare("cuModuleGetFunctionCount")
	cuModuleEnumerateFunctions = declare("cuModuleEnumerateFunctions")
	cuFuncGetName              = declare("cuFuncGetName")
)

// UserModule is a user's PTX, cubin or fatbin on one device. Unlike a [Module] it is
// loaded whole, its kernels take any parameters, and it can be unloaded.
type UserModule struct {
	device *Device
	handle uintptr
	image  []uint64 // which the driver may read again when a kernel is first used

	mu      sync.Mutex
	kernels map[string]*UserKernel
}

// UserKernel is a kernel of a [UserModule].
type UserKernel struct {
	Params  []int // the size of each, in bytes
	Threads int   // the most that a block can have
	Shared  int   // the most bytes of dynamic shared memory that a block can have
	handle  uintptr
}

// LoadUserModule loads an image, and compiles it if it has no machine code for d.
func (d *Device) LoadUserModule(image []byte) (*UserModule, error) {
	const errorLog, errorLogBytes = 5, 6
	const badImage, badPTX, badSource = 200, 218, 300
	// The driver wants the image aligned, and PTX to end in a zero.
	m := &UserModule{device: d, image: make([]uint64, len(image)/8+1), kernels: map[string]*UserKernel{}}
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&m.image[0])), len(image)), image)
	log := new([8 << 10]byte)
	options, values := [...]int32{errorLog, errorLogBytes}, struct {
		log   *byte
		bytes int
	}{&log[0], len(log) - 1}
	code, err := d.try(cuModuleLoadDataEx, uintptr(unsafe.Pointer(&m.handle)), uintptr(unsafe.Pointer(&m.image[0])),
		uintptr(len(options)), uintptr(unsafe.Pointer(&options)), uintptr(unsafe.Pointer(&values)))
	switch {
	case err == nil:
		return m, nil
	case code == badImage || code == badPTX || code == badSource:
		err = errs.Argument("the driver refuses the module: %s", describe(code))
	case errors.Is(err, errNoMachineCode):
		err = errs.Device("the module has no code for %s, of compute capability %d.%d", d.Name, d.Major, d.Minor)
	}
	if text := strings.TrimSpace(goString(&log[0])); text != "" {
		err = fmt.Errorf("%w\n%s", err, text)
	}
	return nil, err
}

// try is [Device.call] for a caller who tells the driver's codes apart.
//
//go:uintptrescapes
func (d *Device) try(e *entry, args ...uintptr) (code int32, err error) {
	err = d.With(func() error {
		code = e.invoke(args...)
		return e.failure(code)
	})
	return code, err
}

// Close unloads m, whose kernels must have ended.
func (m *UserModule) Close() error {
	defer runtime.KeepAlive(m)
	return m.device.call(cuModuleUnload, m.handle)
}

// Kernel returns the named kernel.
func (m *UserModule) Kernel(name string) (*UserKernel, error) {
	const notFound = 500
	m.mu.Lock()
	defer m.mu.Unlock()
	if k := m.kernels[name]; k != nil {
		return k, nil
	}
	k, text := &UserKernel{}, append([]byte(name), 0)
	code, err := m.device.try(cuModuleGetFunction, uintptr(unsafe.Pointer(&k.handle)), m.handle, uintptr(unsafe.Pointer(&text[0])))
	if code == notFound {
		return nil, errs.Argument("the module has no such kernel, but has %v", m.names())
	} else if err != nil {
		return nil, err
	}
	if err := errors.Join(k.readParams(m.device), k.readLimits(m.device)); err != nil {
		return nil, err
	}
	m.kernels[name] = k
	return k, nil
}

// names lists the kernels for an error message, as far as the driver tells them.
func (m *UserModule) names() (names []string) {
	var count uint32
	if m.device.call(cuModuleGetFunctionCount, uintptr(unsafe.Pointer(&count)), m.handle) != nil || count == 0 {
		return nil
	}
	handles := make([]uintptr, count)
	if m.device.call(cuModuleEnumerateFunctions, uintptr(unsafe.Pointer(&handles[0])), uintptr(count), m.handle) != nil {
		return nil
	}
	for _, handle := range handles {
		var name *byte
		if m.device.call(cuFuncGetName, uintptr(unsafe.Pointer(&name)), handle) == nil {
			names = append(names, goString(name))
		}
	}
	slices.Sort(names)
	return names
}

// readParams asks for one parameter after another, as no call tells how many there are.
func (k *UserKernel) readParams(d *Device) error {
	const invalidValue = 1
	for {
		var offset, size int
		code, err := d.try(cuFuncGetParamInfo, k.handle, uintptr(len(k.Params)), uintptr(unsafe.Pointer(&offset)), uintptr(unsafe.Pointer(&size)))
		if code == invalidValue {
			return nil
		} else if err != nil {
			return err
		}
		k.Params = append(k.Params, size)
	}
}

func (k *UserKernel) readLimits(d *Device) (err error) {
	const mostThreads = 0
	var threads int32
	if err := d.call(cuFuncGetAttribute, uintptr(unsafe.Pointer(&threads)), mostThreads, k.handle); err != nil {
		return err
	}
	k.Threads = int(threads)
	k.Shared, err = d.allowAllShared(k.handle)
	return err
}

// Launch queues k on s. Each of params points to a value of the size in k.Params.
func (k *UserKernel) Launch(s Stream, grid, block [3]uint32, shared int, params []unsafe.Pointer) error {
	config := launchConfig{grid: grid, block: block, shared: uint32(shared), stream: s.handle}
	return s.device.call(cuLaunchKernelEx, uintptr(unsafe.Pointer(&config)), k.handle, uintptr(unsafe.Pointer(unsafe.SliceData(params))), 0)
}
