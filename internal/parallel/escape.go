package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// Escape is a panic or a [runtime.Goexit], on its way from a goroutine of the library
// to the one that waits for it.
type Escape struct {
	value any // nil for Goexit
}

// Guard calls f, and then done, with nil if f has returned. It stops a panic of f. It
// cannot stop a Goexit, so that ends the goroutine after done.
func Guard(f func(), done func(*Escape)) {
	returned := false
	defer func() {
		if returned {
			done(nil)
			return
		}
		value := recover()
		if fault, ok := value.(runtime.Error); ok {
			if _, nested := fault.(located); !nested {
				value = located{fault, debug.Stack()}
			}
		}
		done(&Escape{value})
	}()
	f()
	returned = true
}

// Resume panics with the same value, or calls Goexit. On nil it does nothing.
func (e *Escape) Resume() {
	switch {
	case e == nil:
	case e.value == nil:
		runtime.Goexit()
	default:
		panic(e.value)
	}
}

// located is a run-time error with the stack where it happened, since its text alone,
// such as "index out of range", does not lead to the fault.
type located struct {
	cause runtime.Error
	stack []byte
}

func (e located) Error() string { return fmt.Sprintf("%v\n\n%s", e.cause, e.stack) }
func (e located) Unwrap() error { return e.cause }
func (located) RuntimeError()   {}
