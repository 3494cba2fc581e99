package cuda

import (
	"errors"
	"runtime"
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/errs"
)

var (
	cuDeviceGetCount     = declare("cuDeviceGetCount")
	cuDeviceGet          = declare("cuDeviceGet")
	cuDeviceGetName      = declare("cuDeviceGetName")
	cuDeviceTotalMem     = declare("cuDeviceTotalMem_v2")
	cuDeviceGetAttribute = declare("cuDeviceGetAttribute")
	cuPrimaryCtxRetain   = declare("cuDevicePrimaryCtxRetain")
	cuCtxPushCurrent     = declare("cuCtxPushCurrent_v2")
	cuCtxPopCurrent      = declare("cuCtxPopCurrent_v2")
)

// Properties describe a GPU.
type Properties struct {
	Name         string
	Major, Minor int   // compute capability
	SMs          int   // multiprocessors
	L2           int   // bytes
	Shared       int   // bytes of shared memory that a block can have
	Memory       int64 // bytes
	id           int32
}

// Devices lists the GPUs, by ordinal.
var Devices = sync.OnceValues(func() ([]Properties, error) {
	if _, err := Load(); err != nil {
		return nil, err
	}
	var count int32
	if err := cuDeviceGetCount.call(uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, err
	}
	list := make([]Properties, count)
	for ordinal := range list {
		if err := list[ordinal].read(ordinal); err != nil {
			return nil, err
		}
	}
	return list, nil
})

func (p *Properties) read(ordinal int) error {
	const multiprocessors, l2Bytes, major, minor, shared = 16, 38, 75, 76, 97
	if err := cuDeviceGet.call(uintptr(unsafe.Pointer(&p.id)), uintptr(ordinal)); err != nil {
		return err
	}
	var name [256]byte
	err := errors.Join(
		cuDeviceGetName.call(uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), uintptr(p.id)),
		cuDeviceTotalMem.call(uintptr(unsafe.Pointer(&p.Memory)), uintptr(p.id)))
	p.Name = goString(&name[0])
	for attribute, field := range map[uintptr]*int{multiprocessors: &p.SMs, l2Bytes: &p.L2, major: &p.Major, minor: &p.Minor, shared: &p.Shared} {
		var value int32
		err = errors.Join(err, cuDeviceGetAttribute.call(uintptr(unsafe.Pointer(&value)), attribute, uintptr(p.id)))
		*field = int(value)
	}
	return err
}

// Device is a GPU with its primary context, which it shares with any other
// CUDA code in the process. There is one for each GPU, and it is never closed.
type Device struct {
	Properties
	context uintptr
}

var opened struct {
	sync.Mutex
	devices map[int]*Device
}

// Open returns the GPU with the given ordinal.
func Open(ordinal int) (*Device, error) {
	list, err := Devices()
	if err != nil {
		return nil, err
	}
	if ordinal >= len(list) {
		return nil, errs.Device("there is no GPU %d: the driver sees %d", ordinal, len(list))
	}
	opened.Lock()
	defer opened.Unlock()
	if d := opened.devices[ordinal]; d != nil {
		return d, nil
	}
	d := &Device{Properties: list[ordinal]}
	if d.Major*10+d.Minor < 75 {
		return nil, errs.Device("%s has compute capability %d.%d, and 7.5 is needed", d.Name, d.Major, d.Minor)
	}
	if err := cuPrimaryCtxRetain.call(uintptr(unsafe.Pointer(&d.context)), uintptr(d.id)); err != nil {
		return nil, err
	}
	if opened.devices == nil {
		opened.devices = map[int]*Device{}
	}
	opened.devices[ordinal] = d
	return d, nil
}

// With runs f with d's context current, as calls into CUDA libraries need. A
// context belongs to an OS thread, so f's goroutine is held on one.
func (d *Device) With(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cuCtxPushCurrent.call(d.context); err != nil {
		return err
	}
	defer cuCtxPopCurrent.f.Call(0)
	return f()
}

//go:uintptrescapes
func (d *Device) call(e *entry, args ...uintptr) error {
	return d.With(func() error { return e.call(args...) })
}
