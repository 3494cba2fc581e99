package cuda

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/errs"
)

var (
	cuPrimaryCtxRetain  = declare("cuDevicePrimaryCtxRetain")
	cuPrimaryCtxRelease = declare("cuDevicePrimaryCtxRelease_v2")
	cuCtxPushCurrent    = declare("cuCtxPushCurrent_v2")
	cuCtxPopCurrent     = declare("cuCtxPopCurrent_v2")
	cuCtxGetDevice      = declare("cuCtxGetDevice")
	cuCtxGetID          = declare("cuCtxGetId")
)

// Device is a GPU with a context. There is one for each context, and it is never
// closed: what is loaded on it ends with the context.
type Device struct {
	Properties
	context uintptr
	failure atomic.Pointer[error]
}

var probeKernels Module

var opened = struct {
	sync.Mutex
	primary map[int]*Device // by ordinal
	// By the context's id, as a new context may get the address of a destroyed one.
	devices map[uint64]*Device
}{primary: map[int]*Device{}, devices: map[uint64]*Device{}}

// Open returns the GPU with the given ordinal and its primary context, which it
// shares with any other CUDA code in the process. It fails unless a kernel loads.
func Open(ordinal int) (*Device, error) {
	list, err := Devices()
	if err != nil {
		return nil, err
	}
	if ordinal >= len(list) {
		return nil, errs.Device("there is no GPU %d: the driver sees %d", ordinal, len(list))
	}
	if err := list[ordinal].check(); err != nil {
		return nil, err
	}
	opened.Lock()
	defer opened.Unlock()
	if d := opened.primary[ordinal]; d != nil {
		return d, nil
	}
	var context uintptr
	if err := cuPrimaryCtxRetain.call(uintptr(unsafe.Pointer(&context)), uintptr(list[ordinal].id)); err != nil {
		return nil, err
	}
	d, err := deviceOf(context, list)
	if err != nil {
		cuPrimaryCtxRelease.invoke(uintptr(list[ordinal].id)) // A context holds hundreds of MiB.
		return nil, err
	}
	opened.primary[ordinal] = d
	return d, nil
}

// OpenContext returns the GPU of a CUcontext, which stays the caller's.
func OpenContext(context uintptr) (*Device, error) {
	list, err := Devices()
	if err != nil {
		return nil, err
	}
	opened.Lock()
	defer opened.Unlock()
	return deviceOf(context, list)
}

// deviceOf finds or makes the device of a context. The caller has locked opened.
func deviceOf(context uintptr, list []Properties) (*Device, error) {
	d := &Device{context: context}
	var id uint64
	if err := d.call(cuCtxGetID, context, uintptr(unsafe.Pointer(&id))); err != nil {
		return nil, err
	}
	if known := opened.devices[id]; known != nil {
		return known, nil
	}
	var gpu int32
	if err := d.call(cuCtxGetDevice, uintptr(unsafe.Pointer(&gpu))); err != nil {
		return nil, err
	}
	d.Properties = list[slices.IndexFunc(list, func(p Properties) bool { return p.id == gpu })]
	if err := d.check(); err != nil {
		return nil, err
	}
	// Formulas need the driver's compiler, also on a card for which the images have machine code.
	for _, probe := range []*Module{&probeKernels, {PTX: probeKernels.PTX}} {
		if _, err := probe.Kernel(d, "probe"); err != nil {
			return nil, errs.In("the driver cannot load our kernels on "+d.Name, err)
		}
	}
	opened.devices[id] = d
	return d, nil
}

func (p Properties) check() error {
	if p.capability() < 75 {
		return errs.Device("%s has compute capability %d.%d, and 7.5 is needed", p.Name, p.Major, p.Minor)
	}
	return nil
}

// With runs f with d's context current, as calls into CUDA libraries need. A
// context belongs to an OS thread, so f's goroutine is held on one.
func (d *Device) With(f func() error) error {
	if failure := d.failure.Load(); failure != nil {
		return *failure
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cuCtxPushCurrent.call(d.context); err != nil {
		return err
	}
	defer cuCtxPopCurrent.invoke(0)
	err := f()
	if failure := d.failure.Load(); failure != nil {
		return *failure
	}
	return err
}

// Fail makes err that of every call on d that has yet to return, as a kernel's fault would be.
func (d *Device) Fail(err error) { d.failure.Store(&err) }

//go:uintptrescapes
func (d *Device) call(e *entry, args ...uintptr) error {
	return d.With(func() error { return e.call(args...) })
}
