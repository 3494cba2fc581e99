package kernel

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"sync"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Module is compiled CUDA code. Any goroutine may use it, with any handle.
type Module struct {
	mu     sync.Mutex
	image  []byte
	err    error // why it cannot be used
	loaded map[*cuda.Device]*core.Code
}

// NewModule makes a module of a copy of image, which is PTX, a cubin or a fatbin. It needs no
// device. Each GPU loads it once, at the first launch there, and the driver then compiles PTX.
// What is wrong with the image is an error of the launch, with the compiler's log.
func NewModule(image []byte) *Module {
	return &Module{image: bytes.Clone(image), err: checkImage(image), loaded: map[*cuda.Device]*core.Code{}}
}

// checkImage refuses an image that the driver, which is told no length, would read past.
func checkImage(image []byte) error {
	le, length := binary.LittleEndian, uint64(len(image))
	fits := func(offset, size uint64) bool { return offset <= length && size <= length-offset }
	short := func(at int) uint64 { return uint64(le.Uint16(image[at:])) }
	switch {
	case bytes.HasPrefix(image, []byte("\x7fELF")): // It ends with its tables of segments and sections.
		if length < 64 || !fits(le.Uint64(image[32:]), short(54)*short(56)) || !fits(le.Uint64(image[40:]), short(58)*short(60)) {
			return errs.Argument("the cubin is cut short, at %d bytes", length)
		}
	case bytes.HasPrefix(image, []byte("\x50\xed\x55\xba")): // It starts with the sizes of its header and of the rest.
		if length < 16 || !fits(short(6), le.Uint64(image[8:])) {
			return errs.Argument("the fatbin is cut short, at %d bytes", length)
		}
	case !bytes.Contains(image, []byte(".version")):
		return errs.Argument("the module is not PTX, a cubin or a fatbin, and starts with %.24q", image)
	}
	return nil
}

// hold returns the code of m on the call's GPU, for the caller to release. On the CPU it is nil.
func (m *Module) hold(c *core.Call) (*core.Code, error) {
	if m == nil || m.loaded == nil {
		return nil, errs.Argument("the module is nil, or was not made by NewModule")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	gpu := c.GPU()
	if m.err != nil || gpu == nil {
		return nil, m.err
	}
	if m.loaded[gpu] == nil {
		module, err := gpu.LoadUserModule(m.image)
		if err != nil {
			return nil, err
		}
		m.loaded[gpu] = core.NewCode(module)
	}
	c.HoldCode(m.loaded[gpu])
	return m.loaded[gpu], nil
}

// Close waits for the handles that have launched m's kernels, and unloads it. A recording keeps
// it loaded until that is closed too. Without Close it stays until the process ends. Close is safe
// twice, and on nil.
func (m *Module) Close() (err error) {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, code := range m.loaded {
		err = cmp.Or(err, code.Release())
	}
	clear(m.loaded)
	m.image, m.err = nil, errs.Closed("the module is closed")
	return errs.In("Module.Close", err)
}
