package cuda

import (
	"errors"
	"os"
	"sync"
	"unsafe"
)

var (
	cuDeviceGetCount     = declare("cuDeviceGetCount")
	cuDeviceGet          = declare("cuDeviceGet")
	cuDeviceGetName      = declare("cuDeviceGetName")
	cuDeviceGetUUID      = declare("cuDeviceGetUuid_v2") // The first version gives the whole card's.
	cuDeviceTotalMem     = declare("cuDeviceTotalMem_v2")
	cuDeviceGetAttribute = declare("cuDeviceGetAttribute")
)

// Properties describe a GPU.
type Properties struct {
	Name         string
	Major, Minor int      // compute capability
	SMs          int      // multiprocessors
	L2           int      // bytes
	Shared       int      // bytes of shared memory that a block can have
	Memory       int64    // bytes
	UUID         [16]byte // of the slice, if MIG divides the card
	id           int32
	emulated     bool // see emulate
}

func (p Properties) capability() int { return p.Major*10 + p.Minor }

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
		if err := list[ordinal].emulate(os.Getenv("EDGEWISE_EMULATE")); err != nil {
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
		cuDeviceGetUUID.call(uintptr(unsafe.Pointer(&p.UUID)), uintptr(p.id)),
		cuDeviceTotalMem.call(uintptr(unsafe.Pointer(&p.Memory)), uintptr(p.id)))
	p.Name = goString(&name[0])
	for attribute, field := range map[uintptr]*int{
		multiprocessors: &p.SMs, l2Bytes: &p.L2, major: &p.Major, minor: &p.Minor, shared: &p.Shared,
	} {
		var value int32
		err = errors.Join(err, cuDeviceGetAttribute.call(uintptr(unsafe.Pointer(&value)), attribute, uintptr(p.id)))
		*field = int(value)
	}
	return err
}
