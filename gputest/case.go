package gputest

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/edgewise-go/edgewise/handle"
)

// Case is a test in progress on one back end.
type Case struct {
	testing.TB
	// H is the case's handle. Later cases reuse it, so do not close it.
	H *handle.Handle

	seed    uint64 // the same on every back end
	random  *rand.Rand
	buffers []buffer
}

// Run runs body as a subtest for each back end.
func Run(t *testing.T, body func(c *Case)) {
	t.Helper()
	RunWith(t, handle.Options{}, body)
}

// RunWith is [Run] on handles with the given options. If they name a Device,
// the other back end is left out.
func RunWith(t *testing.T, options handle.Options, body func(c *Case)) {
	t.Helper()
	for _, backend := range backends {
		if own := options; options.Device == handle.Auto || options.Device == backend {
			own.Device = backend
			seed := mix(0, t.Name())
			t.Run(backend.String(), func(t *testing.T) { body(newCase(t, borrow(t, own), seed, nil)) })
		}
	}
}

// RunFloats is [Run] for the four instances of a generic body:
//
//	gputest.RunFloats(t, body[float32], body[float64], body[half.Float16], body[half.BFloat16])
func RunFloats(t *testing.T, f32, f64, f16, bf16 func(c *Case)) {
	t.Helper()
	Run(t, func(c *Case) {
		c.Run("f32", f32)
		c.Run("f64", f64)
		c.Run("f16", f16)
		c.Run("bf16", bf16)
	})
}

// Run runs body as a subtest on the same handle. It can use c's tensors, and
// its own are closed when it ends.
func (c *Case) Run(name string, body func(c *Case)) {
	c.Helper()
	c.TB.(*testing.T).Run(name, func(t *testing.T) { body(newCase(t, c.H, mix(c.seed, name), c.buffers)) })
}

// Must ends the test if err is not nil.
func (c *Case) Must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// Random returns n numbers between −1 and 1. They depend on the test's name and
// on its earlier draws, and not on the back end.
func (c *Case) Random(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = 2*c.random.Float64() - 1
	}
	return values
}

func newCase(t testing.TB, h *handle.Handle, seed uint64, inherited []buffer) *Case {
	before := h.Memory().InUse
	t.Cleanup(func() { // The first cleanup runs last, after the case's own.
		if err := h.Sync(); err != nil {
			t.Errorf("after the case: %v", err)
		}
		if left := h.Memory().InUse - before; left > 0 && !t.Failed() {
			t.Errorf("the case leaks %d bytes: close what it makes", left)
		}
	})
	return &Case{TB: t, H: h, seed: seed, random: rand.New(rand.NewPCG(seed, 0)), buffers: slices.Clip(inherited)}
}

func mix(seed uint64, name string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return 31*seed + hash.Sum64()
}

// idle keeps handles between cases: opening one and warming its pool takes far
// longer on a GPU than most cases do.
var idle = struct {
	sync.Mutex
	handles map[handle.Options][]*handle.Handle
}{handles: map[handle.Options][]*handle.Handle{}}

// borrow returns a handle that is t's alone until t ends.
func borrow(t testing.TB, options handle.Options) (h *handle.Handle) {
	const mostKept = 256 << 20
	idle.Lock()
	defer idle.Unlock()
	var err error
	if list := idle.handles[options]; len(list) > 0 {
		h, idle.handles[options] = list[0], list[1:]
	} else if h, err = handle.New(options); err != nil {
		t.Fatalf("cannot test on %v: %v", options.Device, err)
	}
	t.Cleanup(func() {
		if t.Failed() || h.Memory().Reserved > mostKept {
			_ = h.Close() // The case has reported the state of the device.
			return
		}
		idle.Lock()
		defer idle.Unlock()
		idle.handles[options] = append(idle.handles[options], h)
	})
	return h
}
