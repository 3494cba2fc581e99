package handle

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Backend is a kind of device.
type Backend int

const (
	// Auto takes a GPU where one works, and else the CPU.
	Auto Backend = iota
	// CPU is the host's processors.
	CPU
	// CUDA is an NVIDIA GPU.
	CUDA
)

// String returns "auto", "cpu" or "cuda".
func (b Backend) String() string {
	if b < Auto || b > CUDA {
		return fmt.Sprintf("Backend(%d)", int(b))
	}
	return [...]string{"auto", "cpu", "cuda"}[b]
}

// Options configure a handle. The zero value is the common case.
type Options struct {
	// Device insists on one back end: if that is missing, New fails.
	Device Backend
	// GPU is the ordinal of the GPU to take. Any but 0 insists on CUDA too.
	GPU int
	// MemoryLimit caps the pool, in bytes. The default is the GPU's memory; on
	// the CPU it follows the machine's, the container's and GOMEMLIMIT, and
	// no more than the first two is taken.
	MemoryLimit int64
	// NoCuBLAS keeps dense products on our own kernels where cuBLAS is installed.
	NoCuBLAS bool
	// TF32 lets float32 dense products round their operands to 10 bits of
	// fraction, which tensor cores multiply faster.
	TF32 bool
	// Debug has every call wait for each of its kernels, also in a replay, so that
	// the error of a fault or of a bad index names the call that caused it. That is
	// slow. EDGEWISE_DEBUG=1 in the environment sets it for all handles.
	Debug bool
	// Context is a CUcontext of the caller's to work in, in place of the primary
	// context of GPU. It insists on CUDA.
	Context uintptr
	// Stream is a CUstream of that context to queue on, in place of a new one. The
	// default stream is 1 here, as CU_STREAM_LEGACY is. It insists on CUDA.
	Stream uintptr
}

// Handle is a stream of work on one device, with a pool of memory.
type Handle core.Stream

func (h *Handle) stream() *core.Stream { return (*core.Stream)(h) }

// New opens a device. A GPU counts as working once a kernel has loaded on it. The caller closes the handle.
func New(options Options) (*Handle, error) {
	config, err := configure(options)
	if err != nil {
		return nil, errs.In("handle.New", err)
	}
	s, err := core.NewStream(config)
	return (*Handle)(s), errs.In("handle.New", err)
}

func configure(o Options) (config core.Config, err error) {
	config = core.Config{Stream: o.Stream, Reason: "it was asked for", MemoryLimit: o.MemoryLimit, NoCuBLAS: o.NoCuBLAS, TF32: o.TF32}
	config.Debug = o.Debug || os.Getenv("EDGEWISE_DEBUG") == "1"
	switch {
	case o.Device < Auto || o.Device > CUDA:
		return config, errs.Argument("Device is %v", o.Device)
	case o.MemoryLimit < 0:
		return config, errs.Argument("MemoryLimit is %d", o.MemoryLimit)
	case o.GPU < 0 || o.GPU > 0 && o.Device == CPU:
		return config, errs.Argument("GPU is %d, and Device is %v", o.GPU, o.Device)
	case o.Device == CPU && (o.Context != 0 || o.Stream != 0):
		return config, errs.Argument("Context or Stream is set, and Device is %v", o.Device)
	case o.Device == CPU:
		return config, nil
	case o.Context != 0 && o.GPU > 0:
		return config, errs.Argument("GPU is %d, and Context names a GPU already", o.GPU)
	case o.Context != 0:
		config.GPU, err = cuda.OpenContext(o.Context)
		return config, err
	}
	config.GPU, err = cuda.Open(o.GPU)
	switch {
	case o.Device == CUDA || o.GPU > 0 || o.Stream != 0:
		return config, err
	case err != nil:
		config.Reason = strings.TrimSuffix(err.Error(), ": "+ErrDevice.Error())
	default:
		config.Reason = "it is the first GPU"
	}
	return config, nil
}

// Backend returns CPU or CUDA.
func (h *Handle) Backend() Backend {
	if h.stream().Config().GPU != nil {
		return CUDA
	}
	return CPU
}

// Info describes the device of a handle.
type Info struct {
	// Name is the GPU's name, or the CPU's with its number of threads.
	Name string
	// Reason says why this device was taken.
	Reason string
	// MemoryLimit is the most bytes that the pool reserves.
	MemoryLimit int64
}

// Info says which device h took, and why.
func (h *Handle) Info() Info {
	config := h.stream().Config()
	name := fmt.Sprintf("%s, %d threads", processor(), runtime.GOMAXPROCS(0))
	if config.GPU != nil {
		name = config.GPU.Name
	}
	return Info{Name: name, Reason: config.Reason, MemoryLimit: config.MemoryLimit}
}

// processor is the CPU's model where the system tells it, and else its architecture.
var processor = sync.OnceValue(func() string {
	text, _ := os.ReadFile("/proc/cpuinfo")
	for line := range strings.Lines(string(text)) {
		if key, model, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(model)
		}
	}
	return runtime.GOARCH
})

// Queue has work put the caller's own CUDA work on the given CUstream, in order
// with the calls on h. It runs on a locked thread with h's context current. Of the
// calls that take h it may make only a tensor's Pointer: the others give an error.
// Under capture it runs once, when the capture ends, and what it queues is recorded;
// with [Options.Debug] it runs in every replay instead.
func (h *Handle) Queue(work func(stream uintptr) error) error {
	return core.Do(h.stream(), "handle.Queue", func(c *core.Call) error {
		gpu := c.GPU()
		switch {
		case work == nil:
			return errs.Argument("the function is nil")
		case gpu == nil:
			return errs.Argument("the handle is on the CPU, which has no stream")
		}
		c.QueueGuest(func(s cuda.Stream) error { return gpu.With(func() error { return work(s.Handle()) }) })
		return nil
	})
}

// Sync waits for the queued work of all goroutines, and reports what went wrong in it:
// a fault of the device, or a bad index that no read of a result has reported.
func (h *Handle) Sync() error {
	return core.Do(h.stream(), "handle.Sync", func(c *core.Call) error {
		c.Sync()
		return nil
	})
}

// Close waits for the queued work, and closes h with every tensor, matrix and
// recording made on it. It is safe twice, and on nil.
func (h *Handle) Close() error { return errs.In("handle.Close", h.stream().Close()) }
