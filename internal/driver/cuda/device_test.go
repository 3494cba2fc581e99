//go:build gpu

package cuda_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
)

func must(t *testing.T, all ...error) {
	t.Helper()
	if err := errors.Join(all...); err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) *cuda.Device {
	t.Helper()
	d, err := cuda.Open(0)
	must(t, err)
	return d
}

func TestThereIsOneDeviceForEachGPU(t *testing.T) {
	d := open(t)
	if d != open(t) || d.Name == "" || d.Major < 7 || d.SMs <= 0 || d.L2 <= 0 || d.Memory < 1<<30 || d.UUID == [16]byte{} {
		t.Errorf("got %+v", d.Properties)
	}
	list, err := cuda.Devices()
	must(t, err)
	if _, err := cuda.Open(len(list)); !errors.Is(err, errs.ErrDevice) {
		t.Errorf("one past the last GPU gives %v", err)
	}
}

func TestFreeMemoryLeavesOutWhatIsAllocated(t *testing.T) {
	const bytes = 1 << 30
	d := open(t)
	memory, err := d.Alloc(bytes)
	must(t, err)
	free, err := d.FreeMemory()
	must(t, err, d.Free(memory))
	if free <= 0 || free > d.Memory-bytes {
		t.Errorf("%d of %d bytes are free", free, d.Memory)
	}
}

func TestAGraphRunsOnlyWhenReplayed(t *testing.T) {
	d := open(t)
	s, noStream := d.NewStream()
	memory, noMemory := d.Alloc(8)
	pinned, noPinned := d.AllocPinned(8)
	must(t, noStream, noMemory, noPinned)
	copy(pinned.Bytes, "abcdefgh")
	must(t, s.Upload(memory, pinned.Bytes))
	graph, err := d.Capture(func(s cuda.Stream) error { return errors.Join(s.Copy(memory, memory+4, 3), s.Clear(memory+6, 1)) })
	must(t, err)
	before, after := make([]byte, 8), make([]byte, 8)
	must(t, s.Download(before, memory), s.Replay(graph), graph.Close(), s.Download(after, memory))
	if !bytes.Equal(before, []byte("abcdefgh")) || !bytes.Equal(after, []byte("efgdef\x00h")) {
		t.Errorf("got %q, and then %q", before, after)
	}
	must(t, d.Free(memory), d.FreePinned(pinned), s.Close())
}

func TestRefusalsLeaveTheDeviceWorking(t *testing.T) {
	d := open(t)
	if _, err := d.Alloc(2 * int(d.Memory)); !errors.Is(err, errs.ErrOutOfMemory) {
		t.Errorf("twice the GPU's memory gives %v", err)
	}
	if _, err := (&cuda.Module{Fatbin: []byte("not a kernel image")}).Kernel(d, "name"); !errors.Is(err, errs.ErrDevice) {
		t.Errorf("a bad image gives %v", err)
	}
	cause := errors.New("cause")
	if _, err := d.Capture(func(cuda.Stream) error { return cause }); !errors.Is(err, cause) {
		t.Errorf("a failed capture gives %v", err)
	}
	memory, err := d.Alloc(8)
	must(t, err, d.Free(memory))
}
