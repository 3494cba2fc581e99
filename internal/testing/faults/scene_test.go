package faults_test

import (
	"cmp"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

// call is a use of the library.
type call struct {
	// name lists the exported calls that it stands for. A remark may follow a colon.
	name string
	body func(s *scene) error
	kind kind
}

// kind is what a call is made of.
type kind int

const (
	single   kind = iota // one call, which is refused as a whole
	atomic               // the same, and which changes nothing if memory runs out
	pass                 // calls on a tape, forward and backward
	sequence             // other calls, of which the first may have been made when one is refused
	program              // very many
)

var calls = slices.Concat(denseCalls, kernelCalls, sparseCalls, autogradCalls, modelCalls, programCalls)

// forEachCall runs body as a subtest for each call. On a GPU a short run, which may be under a
// sanitizer, takes only some.
func forEachCall(c *gputest.Case, body func(c *gputest.Case, call call)) {
	for i, call := range calls {
		if testing.Short() && c.H.Backend() == handle.CUDA && (i%4 != 0 || call.kind == program) {
			continue
		}
		c.Run(call.name, func(c *gputest.Case) { body(c, call) })
	}
}

// role is what a call does to an operand.
type role int

const (
	input   role = iota // reads it
	output              // writes it
	weights             // writes it, except on a tape for inference
	passing             // makes it anew in each run, as it does a tape
)

// operand is an argument of a call. They are told apart by the order in which it asks for them.
type operand struct {
	role role
	// value is what the call gets. owner holds its memory, and is the same but for a layer.
	value, owner any
	// optional is set if the call may take nil, and portable if it needs no memory of the operand's handle.
	optional, portable bool
	// watched is set for the value and the gradient of a variable.
	watched bool
	// replace, if set, gives what the call gets instead.
	replace func(value any) any
}

// scene has the operands and the results of a call.
type scene struct {
	h *handle.Handle // for the call
	t *autograd.Tape // for the call, if it is a pass

	testing   testing.TB
	call      call
	home      *handle.Handle // of the operands
	inference bool
	operands  []*operand
	refusal   error // of the making of a passing operand
	asked     int
	results   []any
	leftovers []io.Closer
	folder    string

	beforeBackward func() // of a pass; it may be nil
}

// newScene makes the operands of a call on home, and leaves them unused.
func newScene(t testing.TB, call call, home *handle.Handle) *scene {
	return (&scene{testing: t, call: call, home: home}).fill()
}

// fill makes the operands that s lacks, by a run on no handle.
func (s *scene) fill() *scene {
	if err := s.run(nil); err == nil {
		s.testing.Errorf("%s takes a nil handle", s.call.name)
	}
	return s
}

// fork returns a scene that shares the operands which the call only reads, and has the
// others anew on home.
func (s *scene) fork(home *handle.Handle, inference bool) *scene {
	f := &scene{testing: s.testing, call: s.call, home: home, inference: inference}
	for _, o := range s.operands {
		var shared *operand
		if o.role == input || o.role == weights && inference {
			shared = &operand{role: o.role, value: o.value}
		}
		f.operands = append(f.operands, shared)
	}
	return f.fill()
}

// run makes the call on h. It returns a panic as an error that wraps no sentinel.
func (s *scene) run(h *handle.Handle) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			s.testing.Error(err)
		}
	}()
	s.dropResults()
	s.h, s.asked, s.refusal = h, 0, nil
	err = s.call.body(s)
	return cmp.Or(s.refusal, err)
}

// replay captures the call on h and replays it.
func (s *scene) replay(h *handle.Handle) error {
	recording, err := h.Capture(s.run)
	if err != nil {
		return err
	}
	defer recording.Close()
	return recording.Replay()
}

// ask returns the next operand, which is made at the first time of asking.
func (s *scene) ask(role role, create func() (value, owner any)) any {
	if s.asked == len(s.operands) {
		s.operands = append(s.operands, nil)
	}
	o := s.operands[s.asked]
	if o == nil {
		o = &operand{role: role}
		o.value, o.owner = create()
		s.operands[s.asked] = o
	}
	s.asked++
	if o.replace != nil {
		return o.replace(o.value)
	}
	return o.value
}

// take is ask for an operand that owns its memory.
func take[P any](s *scene, role role, create func() (*P, error)) *P {
	return s.ask(role, func() (any, any) {
		p := must(create())
		return p, p
	}).(*P)
}

// made counts p, which this run has made, among the operands.
func made[P any](s *scene, p *P) *P {
	s.ask(passing, func() (any, any) { return p, nil })
	if o := s.operands[s.asked-1]; o.replace != nil {
		return o.replace(p).(*P)
	}
	return p
}

// optional marks p, the latest operand, as one that may be nil.
func optional[P any](s *scene, p *P) *P {
	s.operands[s.asked-1].optional = true
	return p
}

// portable marks p, the latest operand, as one that may be in the program's own memory.
func portable[P any](s *scene, p *P) *P {
	s.operands[s.asked-1].portable = true
	return p
}

// got keeps a result, to be compared and closed.
func (s *scene) got(result any, err error) error {
	if err == nil {
		s.results = append(s.results, result)
	}
	return err
}

// later closes c before the next run.
func (s *scene) later(c io.Closer) { s.leftovers = append(s.leftovers, c) }

// dropResults closes what the latest run has made.
func (s *scene) dropResults() {
	for _, result := range s.results {
		s.closeTwice(result)
	}
	for _, c := range s.leftovers {
		s.closeTwice(c)
	}
	s.results, s.leftovers = nil, nil
}

func (s *scene) close() {
	s.dropResults()
	for _, o := range s.operands {
		s.closeTwice(o.owner)
	}
}

func (s *scene) closeTwice(v any) {
	if c, ok := v.(io.Closer); ok {
		if first, second := c.Close(), c.Close(); first != nil || second != nil {
			s.testing.Errorf("closing a %T gives %v, and then %v", v, first, second)
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
