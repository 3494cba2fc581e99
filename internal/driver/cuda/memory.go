package cuda

import (
	"fmt"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/errs"
)

var (
	cuMemAlloc        = declare("cuMemAlloc_v2")
	cuMemFree         = declare("cuMemFree_v2")
	cuMemGetInfo      = declare("cuMemGetInfo_v2")
	cuMemAddressRange = declare("cuMemGetAddressRange_v2")
	cuMemHostAlloc    = declare("cuMemHostAlloc")
	cuMemFreeHost     = declare("cuMemFreeHost")
	cuMemRegister     = declare("cuMemHostRegister_v2")
	cuMemUnregister   = declare("cuMemHostUnregister")
	cuMemHostPointer  = declare("cuMemHostGetDevicePointer_v2")
	cuMemcpyHtoDAsync = declare("cuMemcpyHtoDAsync_v2")
	cuMemcpyDtoHAsync = declare("cuMemcpyDtoHAsync_v2")
	cuMemcpyDtoDAsync = declare("cuMemcpyDtoDAsync_v2")
	cuMemsetD8Async   = declare("cuMemsetD8Async")
)

// Ptr is an address on the device.
type Ptr uint64

// Alloc allocates device memory.
func (d *Device) Alloc(bytes int) (Ptr, error) {
	var p Ptr
	if err := d.call(cuMemAlloc, uintptr(unsafe.Pointer(&p)), uintptr(bytes)); err != nil {
		return 0, errs.In(fmt.Sprint(bytes, " bytes are asked for"), err)
	}
	return p, nil
}

// Free frees what Alloc returned. No queued work may still use it.
func (d *Device) Free(p Ptr) error { return d.call(cuMemFree, uintptr(p)) }

// FreeMemory returns how many bytes of the GPU no process holds at this moment.
func (d *Device) FreeMemory() (int64, error) {
	var free, total int64
	err := d.call(cuMemGetInfo, uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, err
}

// Allocated returns how many of the bytes from p on are allocated, by anyone.
func (d *Device) Allocated(p Ptr, bytes int) (found int, err error) {
	const invalidValue, notFound = 1, 500
	err = d.With(func() error {
		// Mapped virtual memory is one array to its user, and several to the driver.
		for found < bytes {
			var base Ptr
			var size uint64
			code := cuMemAddressRange.invoke(uintptr(unsafe.Pointer(&base)), uintptr(unsafe.Pointer(&size)), uintptr(p)+uintptr(found))
			if code == invalidValue || code == notFound {
				return nil
			}
			if code != 0 || size == 0 {
				return cuMemAddressRange.failure(code)
			}
			found = min(bytes, int(base+Ptr(size)-p))
		}
		return nil
	})
	return found, err
}

// Pinned is page-locked host memory, which the device can address too.
type Pinned struct {
	Bytes []byte
	Ptr   Ptr
}

// AllocPinned allocates pinned memory.
func (d *Device) AllocPinned(bytes int) (Pinned, error) {
	const deviceMap = 2
	var host *byte
	if err := d.call(cuMemHostAlloc, uintptr(unsafe.Pointer(&host)), uintptr(bytes), deviceMap); err != nil {
		return Pinned{}, errs.In(fmt.Sprint(bytes, " bytes of pinned memory are asked for"), err)
	}
	p := Pinned{Bytes: unsafe.Slice(host, bytes)}
	if err := d.call(cuMemHostPointer, uintptr(unsafe.Pointer(&p.Ptr)), uintptr(unsafe.Pointer(host)), 0); err != nil {
		_ = d.FreePinned(p) // The first error says more.
		return Pinned{}, err
	}
	return p, nil
}

// FreePinned frees what AllocPinned returned. The zero value is fine.
func (d *Device) FreePinned(p Pinned) error {
	if p.Bytes == nil {
		return nil
	}
	return d.call(cuMemFreeHost, uintptr(unsafe.Pointer(&p.Bytes[0])))
}

// Register pins memory in place. It may be a file that is mapped for reading. The device may
// read the whole of each aligned 16 bytes that it touches.
func (d *Device) Register(memory []byte) (Pinned, error) {
	const deviceMap, readOnly = 2, 8
	p := Pinned{Bytes: memory}
	start, bytes := p.extent()
	// Pages that are pinned only for reading would not follow the program's writes.
	err := d.call(cuMemRegister, start, bytes, deviceMap)
	if err != nil {
		err = d.call(cuMemRegister, start, bytes, deviceMap|readOnly)
	}
	if err != nil {
		return Pinned{}, err
	}
	if err := d.call(cuMemHostPointer, uintptr(unsafe.Pointer(&p.Ptr)), uintptr(unsafe.Pointer(&memory[0])), 0); err != nil {
		_ = d.Unregister(p) // The first error says more.
		return Pinned{}, err
	}
	return p, nil
}

func (p Pinned) extent() (start, bytes uintptr) {
	first := uintptr(unsafe.Pointer(&p.Bytes[0]))
	return first &^ 15, (first%16 + uintptr(len(p.Bytes)) + 15) &^ 15
}

// Unregister undoes Register. No queued work may still use the memory. The zero value is fine.
func (d *Device) Unregister(p Pinned) error {
	if p.Bytes == nil {
		return nil
	}
	start, _ := p.extent()
	return d.call(cuMemUnregister, start)
}

// Upload queues a copy from pinned memory. From any other it returns when that has been read.
func (s Stream) Upload(dst Ptr, pinned []byte) error {
	return s.device.call(cuMemcpyHtoDAsync, uintptr(dst), uintptr(unsafe.Pointer(&pinned[0])), uintptr(len(pinned)), s.handle)
}

// Download copies to Go memory, after the queued work.
func (s Stream) Download(dst []byte, src Ptr) error {
	if err := s.device.call(cuMemcpyDtoHAsync, uintptr(unsafe.Pointer(&dst[0])), uintptr(src), uintptr(len(dst)), s.handle); err != nil {
		return err
	}
	return s.Sync()
}

// Copy queues a copy within the device.
func (s Stream) Copy(dst, src Ptr, bytes int) error {
	return s.device.call(cuMemcpyDtoDAsync, uintptr(dst), uintptr(src), uintptr(bytes), s.handle)
}

// Clear queues the zeroing of memory.
func (s Stream) Clear(dst Ptr, bytes int) error {
	return s.device.call(cuMemsetD8Async, uintptr(dst), 0, uintptr(bytes), s.handle)
}
