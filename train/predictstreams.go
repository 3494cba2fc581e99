package train

import (
	"errors"
	"runtime"
	"sync"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// streams lends each call a stream beside a handle's own, on which calls would take turns.
type streams struct {
	h *handle.Handle
	// turns bounds the calls in progress, and so their memory. There are more than threads, so
	// that a few long calls do not hold up the short ones.
	turns chan struct{}
	busy  sync.WaitGroup

	mu     sync.Mutex
	idle   []*core.Stream
	closed bool
}

func newStreams(h *handle.Handle) *streams {
	const mostOnGPU = 32 // There each stream keeps pinned memory, and a workspace that the handle does not count.
	turns := 4 * runtime.GOMAXPROCS(0)
	if h.Backend() == handle.CUDA {
		turns = min(turns, mostOnGPU)
	}
	return &streams{h: h, turns: make(chan struct{}, turns)}
}

var errPredictorClosed = errs.Closed("the predictor is closed")

// do runs work on a stream that nothing else uses meanwhile.
func (s *streams) do(work func(h *handle.Handle) error) error {
	s.turns <- struct{}{}
	defer func() { <-s.turns }()
	stream, err := s.take()
	if err != nil {
		return err
	}
	defer s.put(stream)
	return work((*handle.Handle)(stream))
}

func (s *streams) take() (stream *core.Stream, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch last := len(s.idle) - 1; {
	case s.closed:
		err = errPredictorClosed
	case last >= 0:
		stream, s.idle = s.idle[last], s.idle[:last]
	default:
		err = core.Do((*core.Stream)(s.h), "making a stream", func(c *core.Call) error {
			stream = c.Side()
			return nil
		})
	}
	if err == nil {
		s.busy.Add(1)
	}
	return stream, err
}

func (s *streams) put(stream *core.Stream) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, stream)
	s.busy.Done()
}

func (s *streams) check() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errPredictorClosed
	}
	return nil
}

// Close waits for the work in progress.
func (s *streams) Close() (err error) {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.busy.Wait()
	for _, stream := range s.idle {
		err = errors.Join(err, stream.Close())
	}
	return err
}
