package cublas

import (
	"cmp"
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
)

// Handle is a cuBLAS handle with a workspace of its own, so its products must
// run one after another. They repeat bit for bit, and no partial sum is rounded
// to a half.
type Handle struct {
	device    *cuda.Device
	handle    uintptr
	workspace cuda.Ptr
}

// idle keeps the handles that were closed, for reuse. To destroy one waits for
// the whole device, which would break a capture that is under way on any stream.
var idle = struct {
	sync.Mutex
	handles map[*cuda.Device][]uintptr
}{handles: map[*cuda.Device][]uintptr{}}

// New makes a handle on d. The caller closes it.
func New(d *cuda.Device) (*Handle, error) {
	if _, err := Load(); err != nil {
		return nil, err
	}
	workspace, err := d.Alloc(workspaceBytes(d))
	if err != nil {
		return nil, err
	}
	handle, err := take(d)
	if err != nil {
		return nil, cmp.Or(err, d.Free(workspace))
	}
	return &Handle{device: d, handle: handle, workspace: workspace}, nil
}

// workspaceBytes is the size that NVIDIA recommends.
func workspaceBytes(d *cuda.Device) int {
	if d.Major >= 9 {
		return 32 << 20
	}
	return 4 << 20
}

func take(d *cuda.Device) (handle uintptr, err error) {
	const noReducedPrecisionSums, noAtomics = 16, 0
	idle.Lock()
	defer idle.Unlock()
	if list := idle.handles[d]; len(list) > 0 {
		idle.handles[d] = list[1:]
		return list[0], nil
	}
	err = d.With(func() error {
		if err := create.call(uintptr(unsafe.Pointer(&handle))); err != nil {
			return err
		}
		return cmp.Or(setMathMode.call(handle, noReducedPrecisionSums), setAtomicsMode.call(handle, noAtomics))
	})
	return handle, err
}

// on runs queue with h set to s. Setting the stream resets the workspace, and
// without ours cuBLAS would allocate one in every captured graph.
func (h *Handle) on(s cuda.Stream, queue func() error) error {
	return h.device.With(func() error {
		if err := setStream.call(h.handle, s.Handle()); err != nil {
			return err
		}
		if err := setWorkspace.call(h.handle, uintptr(h.workspace), uintptr(workspaceBytes(h.device))); err != nil {
			return err
		}
		return queue()
	})
}

// Close frees the workspace. No queued work may still use it.
func (h *Handle) Close() error {
	idle.Lock()
	idle.handles[h.device] = append(idle.handles[h.device], h.handle)
	idle.Unlock()
	return h.device.Free(h.workspace)
}
