package sample

import (
	"cmp"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// sideStreams are where batches are made ahead of their use.
//
// Each batch that is open has a stream to itself. Closing the batch has that stream wait
// for the work which used it, so that its memory can be taken again. That wait must not
// hold up the batches which come next, and it keeps the program from running further
// ahead of the device.
type sideStreams []*core.Stream

// newSideStreams prepares for so many batches at once. One alone needs no stream but the handle.
func newSideStreams(c *core.Call, atOnce int) (streams sideStreams) {
	for atOnce > 1 && len(streams) < atOnce && c.Err() == nil {
		streams = append(streams, c.Side())
	}
	return streams
}

// of returns the stream of batch i.
func (s sideStreams) of(i int, h *handle.Handle) *core.Stream {
	if len(s) == 0 {
		return (*core.Stream)(h)
	}
	return s[i%len(s)]
}

func (s sideStreams) close() (err error) {
	for _, stream := range s {
		err = cmp.Or(err, stream.Close())
	}
	return err
}

// runAhead builds n batches, as many at once as there are streams, and passes them to use in turn until that returns false.
// It frees them all. A panic in building one goes on here, at that batch's turn or when the loop is left.
func runAhead[M any](s sideStreams, n int, build func(m *M, i int), use func(*M) (more bool, err error), free func(*M)) error {
	type job struct {
		made   M
		escape chan *parallel.Escape
	}
	var coming []*job
	drain := func() (escape *parallel.Escape) {
		for ; len(coming) > 0; coming = coming[1:] {
			escape = cmp.Or(escape, <-coming[0].escape)
			free(&coming[0].made)
		}
		return escape
	}
	defer drain()
	turn := func(j *job) (bool, error) {
		defer free(&j.made)
		(<-j.escape).Resume()
		return use(&j.made)
	}
	for i := range n {
		for ahead := i + len(coming); ahead < min(i+max(len(s), 1), n); ahead++ {
			j := &job{escape: make(chan *parallel.Escape, 1)}
			work := func() {
				parallel.Guard(func() { build(&j.made, ahead) }, func(e *parallel.Escape) { j.escape <- e })
			}
			if coming = append(coming, j); len(s) == 0 { // Waking a thread would cost more than a small batch.
				work()
			} else {
				go work()
			}
		}
		next := coming[0]
		coming = coming[1:]
		if more, err := turn(next); !more {
			drain().Resume()
			return err
		}
	}
	return nil
}

// transposes tells for each of a batch's matrices whether the model has needed its
// transpose. That takes many launches, which are better made ahead.
type transposes[T dense.Float] []atomic.Bool

// plan makes the transposes and the plans of a new batch's matrices, where earlier ones have needed a transpose.
// Other plans are cheap, and no use to a step that pads the batch.
func (t transposes[T]) plan(c *core.Call, matrices []*csr.Matrix[T]) {
	for k, matrix := range matrices {
		if t[k].Load() {
			a := sparse.In(c, "a matrix of the batch", matrix)
			a.Structure(c)
			a.T().Structure(c)
		}
	}
}

// note takes the matrices of a batch that has been used.
func (t transposes[T]) note(matrices []*csr.Matrix[T]) {
	for k, matrix := range matrices {
		if sparse.Unwrap(matrix).Pattern.HasTranspose() {
			t[k].Store(true)
		}
	}
}
