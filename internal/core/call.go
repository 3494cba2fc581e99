package core

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"runtime"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Call is one public call in progress. It keeps its first error, and from then
// on its methods do nothing, so an operation need not check each of them.
type Call struct {
	name    string
	queue   *queue
	capture *recording // nil when work runs at once
	home    *Stream    // whose pool Alloc takes from
	err     error
	uses    []*use   // of the operands and the results, which it holds
	scratch []*block // which it holds too
	made    []*storage
	check   *check // of its own indices

	// These are room for the lists above.
	fewUses   [16]*use
	fewBlocks [4]*block
	fewMade   [2]*storage

	partlyDone bool // even if it fails, it may have written its destinations

	// awaited is an open capture that writes the named operand. An internal call works
	// for another one, which has been checked.
	awaited     *recording
	awaitedName string
	internal    bool
}

// Do runs body as the named call on s, which is locked meanwhile.
func Do(s *Stream, name string, body func(c *Call) error) error {
	if err := s.enter(); err != nil {
		return errs.In(name, err)
	}
	defer s.queue.mu.Unlock()
	s.queue.calls++
	c := &s.queue.call
	if s.capture != nil { // Recorded work may refer to its call.
		c = new(Call)
	}
	*c = Call{name: name, queue: s.queue, capture: s.capture, home: s}
	c.uses, c.scratch, c.made = c.fewUses[:0], c.fewBlocks[:0], c.fewMade[:0]
	if s.parent != nil {
		c.home = s.parent
	}
	defer runtime.KeepAlive(s)
	if c.queue.config.Debug && c.capture == nil {
		return errs.In(name, c.run(func(c *Call) error {
			if c.Fail(body(c)); c.err == nil {
				c.Wait()
			}
			return nil
		}))
	}
	return errs.In(name, c.run(body))
}

func (c *Call) run(body func(c *Call) error) error {
	returned := false
	defer func() {
		if !returned { // A user's function has panicked.
			c.Fail(errPanic)
		}
		c.end()
	}()
	c.Fail(body(c))
	returned = true
	return c.err
}

var errPanic = errors.New("panic")

func (c *Call) end() {
	if c.err != nil {
		for _, s := range c.made {
			s.close()
		}
	}
	if c.GPU() == nil { // Its work is done.
		c.queue.log.settle()
	}
	memory.Lock()
	defer memory.Unlock()
	c.queue.pool.ended++
	if c.err == nil || c.partlyDone || errors.Is(c.err, errs.ErrOutOfMemory) { // A refusal has written nothing.
		c.noteWrites()
	}
	for _, u := range c.uses {
		u.block.release()
	}
	for _, b := range c.scratch {
		b.release()
	}
	if c.capture == nil && !c.internal { // Only then does no view outlive the call.
		c.queue.recycle(c.uses)
	}
	// Recorded work may refer to c, and must not keep its user's objects alive.
	c.home, c.made, c.uses, c.scratch, c.awaited = nil, nil, nil, nil, nil
	clear(c.fewUses[:])
	clear(c.fewBlocks[:])
	clear(c.fewMade[:])
}

// Build runs body at once, even under capture, and waits for it. It is for
// what is computed once and then shared between streams, such as a plan. What
// body allocates comes from the pool of beside, if that is present, and so lives
// as long as that may.
func (c *Call) Build(beside Array, body func(c *Call) error) {
	c.nested(nil, beside, func(inner *Call) error {
		inner.Fail(body(inner))
		return c.queue.drain()
	})
}

// Now is [Call.Build] without the wait. Other streams need the [Origin] of what body makes.
func (c *Call) Now(body func(c *Call) error) { c.nested(nil, Array{}, body) }

// nested runs body as a call within c, which records into capture unless that is nil.
func (c *Call) nested(capture *recording, beside Array, body func(c *Call) error) {
	if c.err != nil {
		return
	}
	inner := &Call{name: c.name, queue: c.queue, capture: capture, home: c.home, internal: true}
	if beside.Present() && capture == nil {
		inner.home = beside.storage.home
	}
	c.Fail(inner.run(body))
}

// Beside runs body as a call on a side of c's stream, whose error becomes that of c. If s is nil
// or c's own stream, that call is c.
func (c *Call) Beside(s *Stream, body func(c *Call)) {
	if s == nil || s.queue == c.queue {
		body(c)
		return
	}
	c.Fail(Do(s, "a side stream", func(side *Call) error {
		body(side)
		c.Fail(side.err)
		return nil
	}))
}

// Err returns the call's first error.
func (c *Call) Err() error { return c.err }

// Fail keeps err if it is the first. A nil err is fine.
func (c *Call) Fail(err error) { c.err = cmp.Or(c.err, err) }

// GPU returns the device, or nil on the CPU.
func (c *Call) GPU() *cuda.Device { return c.queue.config.GPU }

// Config returns the stream's settings.
func (c *Call) Config() Config { return c.queue.config }

// In holds a, which may be the zero Array, as the named operand.
func (c *Call) In(name string, a Array) (v View) {
	c.in(&v, name, &a)
	return v
}

// in is In without copies of the layout, which would be much of a small call.
func (c *Call) in(v *View, name string, a *Array) {
	if c.err != nil || a.storage == nil && a.Err == nil {
		return
	}
	if a.Err != nil {
		c.Fail(fmt.Errorf("%s: %w", name, a.Err))
		return
	}
	memory.Lock()
	defer memory.Unlock()
	switch b := a.storage.lease.block; {
	case b == nil:
		c.Fail(errs.Closed("%s is closed", name))
	case b.pool.gpu != c.GPU():
		c.Fail(errs.Argument("%s is on another device than the handle", name))
	default:
		v.Layout, v.Type, v.Name, v.block = a.Layout, a.Type, name, b
		c.hold(v)
		v.use.readOnly, v.use.padding = a.readOnly, a.padding
	}
}

// hold holds v until the call ends, and under capture until the recording is closed.
// The caller has locked memory.
func (c *Call) hold(v *View) {
	v.block.hold(c.queue.pool)
	if c.capture != nil {
		c.capture.hold(v.block)
	}
	u := c.queue.newUse()
	u.View = *v
	u.lo, u.hi = v.extent()
	v.use, c.uses = u, append(c.uses, u)
	c.refuseStrayUse(u)
}

// Distinct declares dst a destination of the call, which fails if dst is frozen, or
// overlaps itself or an operand. Each operand that a call writes is declared by this,
// by [Call.InPlace], by [Call.DistinctAll] or by [Call.Out].
func (c *Call) Distinct(dst View, operands ...View) {
	c.apart(&dst, operands)
	c.writes(dst.use)
}

// Apart checks the overlaps as [Call.Distinct] does, for a dst that a later call writes.
func (c *Call) Apart(dst View, operands ...View) { c.apart(&dst, operands) }

func (c *Call) apart(dst *View, operands []View) {
	if dst.OverlapsItself() {
		c.Fail(errs.Argument("%s overlaps itself", dst.Name))
	}
	for i := range operands {
		if dst.overlaps(&operands[i]) {
			c.Fail(errs.Argument("%s overlaps %s", dst.Name, operands[i].Name))
		}
	}
}

// InPlace is like Distinct, but lets an operand be the very same view as dst.
func (c *Call) InPlace(dst View, operands ...View) {
	c.Distinct(dst)
	for _, operand := range operands {
		if !dst.Same(operand) {
			c.Distinct(dst, operand)
		}
	}
}

// Scratch returns a contiguous array for the length of the call. It holds
// anything.
func (c *Call) Scratch(t num.Type, shape ...int) View { return c.take(c.queue.pool, t, shape) }

// Alloc is like Scratch, but also returns an Array that owns the memory past the
// call. If the call fails, the array is closed.
func (c *Call) Alloc(t num.Type, shape ...int) (Array, View) {
	v := c.take(c.home.queue.pool, t, shape)
	if c.err != nil {
		return Array{}, v
	}
	a := Array{Layout: v.Layout, Type: t, storage: newStorage(c.home, v.block), owner: true}
	c.made = append(c.made, a.storage)
	memory.Lock()
	defer memory.Unlock()
	c.hold(&v)
	v.use.written = true
	return a, v
}

// AllocIndices is [Call.Alloc] for int32 that later kernels trust. Under capture they are zeros
// until the first replay writes them.
func (c *Call) AllocIndices(shape ...int) (Array, View) {
	a, v := c.Alloc(num.Int32, shape...)
	if c.capture != nil {
		c.Build(Array{}, func(c *Call) error {
			c.Clear(v)
			return nil
		})
	}
	return a, v
}

func (c *Call) take(p *pool, t num.Type, shape []int) View {
	if err := layout.CheckShape(shape); err != nil {
		c.Fail(err)
		return View{Type: t}
	}
	v := View{Layout: layout.RowMajor(shape...), Type: t}
	if c.err != nil {
		return v
	}
	if c.capture != nil {
		v.block, c.err = c.capture.temporary(v.Len() * t.Size())
	} else {
		v.block, c.err = p.get(v.Len() * t.Size())
	}
	if c.err != nil {
		return v
	}
	memory.Lock()
	defer memory.Unlock()
	c.scratch = append(c.scratch, v.block)
	if own := c.queue.pool; p != own && p.gpu != nil && !p.closed {
		// The block's last user may still be at work on the other stream.
		v.block.readers = append(v.block.readers, own)
		c.Fail(own.stream.Follow(p.stream))
	}
	return v
}

// Queue does work on the stream, or records it under capture.
func (c *Call) Queue(work func(cuda.Stream) error) {
	switch {
	case c.err != nil:
	case c.capture != nil && c.queue.config.Debug:
		c.capture.steps = append(c.capture.steps, func(s cuda.Stream) error {
			err := cmp.Or(work(s), c.queue.drain())
			if report := c.capture.report; err == nil && report != nil {
				err = c.queue.log.take(report)
			}
			return errs.In(c.name, err)
		})
	case c.capture != nil:
		c.capture.steps = append(c.capture.steps, work)
	default:
		c.err = work(c.queue.pool.stream)
	}
}

// Run is Queue for the CPU.
func (c *Call) Run(work func()) {
	if c.err == nil && c.capture == nil {
		work()
		return
	}
	c.Queue(func(cuda.Stream) error {
		work()
		return nil
	})
}

// RunOn is [Call.Run] for a body that is given its operands, and must not keep the pointer. A
// closure would move them to the heap, and that garbage is much of the cost of a small call.
func RunOn[W any](c *Call, body func(*W), operands *W) {
	if c.err != nil {
		return
	}
	if c.capture != nil {
		recorded := *operands
		c.Run(func() { body(&recorded) })
		return
	}
	w, ok := c.queue.operands[reflect.TypeFor[W]()].(*W)
	if !ok {
		w = new(W)
		c.queue.operands[reflect.TypeFor[W]()] = w
	}
	defer func() { *w = *new(W) }()
	*w = *operands
	body(w)
}

// Launch queues the named kernel of a module. An empty grid is fine.
func Launch[A any](c *Call, module *cuda.Module, name string, grid cuda.Grid, args A) {
	if c.err != nil || grid.Blocks == 0 {
		return
	}
	if grid.Blocks > math.MaxInt32 {
		c.Fail(errs.Shape("the work needs %d blocks, and the limit is %d", grid.Blocks, math.MaxInt32))
		return
	}
	if fenced := c.fence(); *fenced {
		grid.Dependent, *fenced = false, false
	}
	kernel, err := module.Kernel(c.GPU(), name)
	c.Fail(err)
	c.Queue(func(s cuda.Stream) error {
		err := cuda.Launch(s, kernel, grid, &args)
		if c.queue.config.Debug {
			return errs.In("kernel "+name, cmp.Or(err, s.Sync()))
		}
		return err
	})
}

// Resource returns what the stream keeps under key, such as a library's handle,
// and makes it at first use. The stream closes it.
func Resource[R io.Closer](c *Call, key any, create func() (R, error)) (resource R) {
	if c.err != nil {
		return resource
	}
	if p := c.queue.pool; p.resourceFailsNow(key) {
		c.err = p.refusal(1)
	} else if kept, ok := c.queue.resources[key]; ok {
		return kept.(R)
	} else if resource, c.err = makingRoom(p, 0, create); c.err == nil {
		c.queue.resources[key] = resource
	}
	return resource
}

// Wait waits for the queued work. It fails the call if the device has failed, or if an
// operand that it holds depends on a bad index.
func (c *Call) Wait() {
	if c.Immediate("waiting for the device"); c.err == nil {
		c.err = c.queue.drain()
	}
	if c.err == nil {
		c.err = c.badIndex()
	}
}

// Sync is [Call.Wait] for the whole stream: it reports any bad index that no call has.
func (c *Call) Sync() {
	if c.Wait(); c.err == nil {
		c.err = c.queue.log.untold()
	}
}

// Capturing tells whether the call's work is recorded.
func (c *Call) Capturing() bool { return c.capture != nil }

// Immediate fails the call under capture, where what it names cannot be done.
func (c *Call) Immediate(what string) {
	if c.capture != nil {
		c.Fail(errs.Argument("%s cannot be captured", what))
	}
}

// Trim waits, and gives the pool's free memory back to the device.
func (c *Call) Trim() {
	if c.Wait(); c.err == nil {
		c.queue.pool.freeSpares()
		c.err = c.queue.pool.trim()
	}
}
