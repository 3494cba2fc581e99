//go:build cu && !cpuonly

package cuda

import (
	"errors"
	"unsafe"

	"gorgonia.org/cu"
)

// NeedsGPU tells whether the binding ends a process that has no GPU.
const NeedsGPU = true

// invoke calls e through cu if that has it, and returns the driver's code. Both
// ways lead to the one driver of the process, so they share contexts and streams.
//
//go:uintptrescapes
func (e *entry) invoke(args ...uintptr) int32 {
	through, ok := throughCu[e]
	if !ok {
		return e.f.Call(args...)
	}
	code := cu.Success
	if err := through(args); err != nil && !errors.As(err, &code) {
		code = cu.Unknown
	}
	return int32(code)
}

// words are the arguments of an entry, in the driver's order.
type words []uintptr

// Each handle type of cu is a struct of one pointer, which it does not export.
func as[T any](word uintptr) T { return *(*T)(unsafe.Pointer(&word)) }

func (a words) device(i int) cu.Device    { return cu.Device(a[i]) }
func (a words) ptr(i int) cu.DevicePtr    { return cu.DevicePtr(a[i]) }
func (a words) stream(i int) cu.Stream    { return as[cu.Stream](a[i]) }
func (a words) event(i int) cu.Event      { return as[cu.Event](a[i]) }
func (a words) host(i int) unsafe.Pointer { return as[unsafe.Pointer](a[i]) }

// result stores what a call of cu returns where the first argument points.
func result[T any](call func(a words) (T, error)) func(words) error {
	return func(a words) (err error) {
		*as[*T](a[0]), err = call(a)
		return err
	}
}

// cInt narrows a result to the C int that the driver would have stored.
func cInt[T ~int](v T, err error) (int32, error) { return int32(v), err }

// throughCu leaves out what cu lacks: launches with a struct for an argument,
// setting function attributes, pinned memory, stream capture and tensor maps.
var throughCu = map[*entry]func(words) error{
	cuDeviceGetCount: result(func(words) (int32, error) { return cInt(cu.NumDevices()) }),
	cuDeviceGet:      result(func(a words) (int32, error) { return cInt(cu.GetDevice(int(a[1]))) }),
	cuDeviceTotalMem: result(func(a words) (int64, error) { return a.device(1).TotalMem() }),
	cuDeviceGetAttribute: result(func(a words) (int32, error) {
		return cInt(a.device(2).Attribute(cu.DeviceAttribute(a[1])))
	}),
	cuDeviceGetName: func(a words) error {
		name, err := a.device(2).Name()
		copy(unsafe.Slice(as[*byte](a[0]), a[1]), name+"\x00")
		return err
	},

	cuPrimaryCtxRetain: result(func(a words) (cu.CUContext, error) { return a.device(1).RetainPrimaryCtx() }),
	cuCtxGetDevice:     result(func(words) (int32, error) { return cInt(cu.CurrentDevice()) }),
	cuCtxPushCurrent:   func(a words) error { return cu.PushCurrentCtx(as[cu.CUContext](a[0])) },
	cuCtxPopCurrent: func(words) error {
		_, err := cu.PopCurrentCtx()
		return err
	},

	cuMemAlloc: result(func(a words) (cu.DevicePtr, error) { return cu.MemAlloc(int64(a[1])) }),
	cuMemFree:  func(a words) error { return cu.MemFree(a.ptr(0)) },
	cuMemGetInfo: func(a words) (err error) {
		*as[*int64](a[0]), *as[*int64](a[1]), err = cu.MemInfo()
		return err
	},
	cuMemAddressRange: func(a words) (err error) {
		*as[*int64](a[1]), *as[*cu.DevicePtr](a[0]), err = a.ptr(2).AddressRange()
		return err
	},
	cuMemFreeHost:     func(a words) error { return cu.MemFreeHost(a.host(0)) },
	cuMemcpyHtoDAsync: func(a words) error { return cu.MemcpyHtoDAsync(a.ptr(0), a.host(1), int64(a[2]), a.stream(3)) },
	cuMemcpyDtoHAsync: func(a words) error { return cu.MemcpyDtoHAsync(a.host(0), a.ptr(1), int64(a[2]), a.stream(3)) },
	cuMemcpyDtoDAsync: func(a words) error { return cu.MemcpyDtoDAsync(a.ptr(0), a.ptr(1), int64(a[2]), a.stream(3)) },
	cuMemsetD8Async:   func(a words) error { return cu.MemsetD8Async(a.ptr(0), byte(a[1]), int64(a[2]), a.stream(3)) },

	cuStreamCreate:      result(func(a words) (cu.Stream, error) { return cu.MakeStream(cu.StreamFlags(a[1])) }),
	cuStreamDestroy:     func(a words) error { return new(a.stream(0)).Destroy() },
	cuStreamSynchronize: func(a words) error { return a.stream(0).Synchronize() },
	cuStreamWaitEvent:   func(a words) error { return a.stream(0).Wait(a.event(1), uint(a[2])) },
	cuEventCreate:       result(func(a words) (cu.Event, error) { return cu.MakeEvent(cu.EventFlags(a[1])) }),
	cuEventDestroy:      func(a words) error { return cu.DestroyEvent(new(a.event(0))) },
	cuEventRecord:       func(a words) error { return a.event(0).Record(a.stream(1)) },
	cuEventSynchronize:  func(a words) error { return a.event(0).Synchronize() },
	cuEventElapsedTime: result(func(a words) (float32, error) {
		ms, err := a.event(1).Elapsed(a.event(2))
		return float32(ms), err
	}),
	cuGraphDestroy:     func(a words) error { return as[cu.Graph](a[0]).Destroy() },
	cuGraphExecDestroy: func(a words) error { return as[cu.ExecGraph](a[0]).Destroy() },

	cuModuleLoadData: result(func(a words) (cu.Module, error) { return cu.LoadData(unsafe.String(as[*byte](a[1]), a[2])) }),
	cuModuleGetFunction: result(func(a words) (cu.Function, error) {
		return as[cu.Module](a[1]).Function(goString(as[*byte](a[2])))
	}),
	cuFuncGetAttribute: result(func(a words) (int32, error) {
		return cInt(as[cu.Function](a[2]).Attribute(cu.FunctionAttribute(a[1])))
	}),
}
