package handle_test

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

// service looks ids up in a table of 10 rows, of which row i holds i+1.
type service struct {
	c     *gputest.Case
	h     *handle.Handle
	table tensor
}

func newService(c *gputest.Case) service {
	h := open(c, 0)
	table, err := dense.FromSlice(h, []float32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, 10)
	c.Must(err)
	return service{c, h, table}
}

// lookUp sets dst to twice the row of id, by way of a tensor that it closes.
func (s service) lookUp(dst tensor, id int32) error {
	index, err := dense.FromSlice(s.h, []int32{id}, 1)
	row, rowErr := dense.FromSlice(s.h, []float32{-1}, 1)
	return errors.Join(err, rowErr, dense.Gather(s.h, row, s.table, 0, index), dense.Scale(s.h, dst, 2, row), row.Close(), index.Close())
}

func (s service) refuses(result tensor, id int32) {
	s.c.Helper()
	_, err := result.ToSlice(s.h)
	wantError(s.c, err, handle.ErrArgument, fmt.Sprintf("dense.Gather: index holds %d,", id))
}

func TestABadIndexIsReportedToItsCallerAlone(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s := newService(c)
		rows := filled(c, s.h, 3, 7)
		for _, results := range [][]tensor{
			{filled(c, s.h, 1, 7), filled(c, s.h, 1, 7), filled(c, s.h, 1, 7)},
			{rows.Slice(0, 0, 1), rows.Slice(0, 1, 2), rows.Slice(0, 2, 3)},
		} {
			c.Must(errors.Join(s.lookUp(results[0], 99), s.lookUp(results[1], 3), s.lookUp(results[2], -5)))
			wantAll(c, s.h, results[1], 8)
			s.refuses(results[2], -5)
			s.refuses(results[0], 99)
			wantAll(c, s.h, results[0], 0)
			c.Must(s.h.Sync())
		}
	})
}

func TestASyncDoesNotHideABadIndexFromItsCaller(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s := newService(c)
		result := filled(c, s.h, 1, 7)
		c.Must(s.lookUp(result, 99))
		wantError(c, s.h.Sync(), handle.ErrArgument, "holds 99")
		c.Must(s.h.Sync())
		s.refuses(result, 99)
	})
}

func TestAnOverwrittenResultOwesNothingToABadIndex(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s := newService(c)
		result := filled(c, s.h, 1, 7)
		c.Must(errors.Join(s.lookUp(result, 99), s.lookUp(result, 3)))
		wantAll(c, s.h, result, 8)
		wantError(c, s.h.Sync(), handle.ErrArgument, "holds 99")
	})
}

func TestABadIndexIsReportedOnAnotherHandle(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s, other := newService(c), open(c, 0)
		result, copied := filled(c, s.h, 1, 7), filled(c, other, 1, 7)
		c.Must(s.lookUp(result, 99))
		c.Must(errors.Join(other.WaitFor(mark(c, s.h)), dense.Copy(other, copied, result)))
		service{c: c, h: other}.refuses(copied, 99)
	})
}

// There are more of them than a stream keeps pending, and more parts than a tensor tells apart.
func TestABadIndexIsFoundAmongManyWithoutAWait(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s := newService(c)
		rows, total, apart := filled(c, s.h, 700, 0), filled(c, s.h, 1, 0), filled(c, s.h, 1, 0)
		for i := range 700 {
			id, row := int32(3), rows.Slice(0, i, i+1)
			if i == 5 {
				id = 99
			}
			c.Must(errors.Join(s.lookUp(row, id), dense.Add(s.h, total, total, row)))
		}
		c.Must(s.lookUp(apart, 3))
		wantAll(c, s.h, apart, 8)
		s.refuses(total, 99)
		wantAll(c, s.h, total, 8*699)
	})
}

func TestEachReplayHasItsOwnBadIndex(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s, row := newService(c), gputest.Output[float32](c, gputest.Contiguous, nil, 1)
		index := gputest.Output[int32](c, gputest.Contiguous, []float64{0}, 1)
		r := record(c, s.h, func(h *handle.Handle) error { return dense.Gather(h, row, s.table, 0, index) })
		c.Must(c.H.Sync())
		stall(c, s.h)
		var results []tensor
		for _, id := range []int32{3, 99, 4, -1} {
			results = append(results, filled(c, s.h, 1, 7))
			c.Must(errors.Join(index.SetSlice(s.h, []int32{id}), r.Replay(), dense.Copy(s.h, results[len(results)-1], row)))
		}
		c.Must(r.Close())
		wantAll(c, s.h, results[2], 5)
		wantAll(c, s.h, results[0], 4)
		s.refuses(results[3], -1)
		s.refuses(results[1], 99)
	})
}

func TestGoroutinesGetTheirOwnErrors(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s := newService(c)
		var all sync.WaitGroup
		for g := range 8 {
			all.Go(func() {
				for i := range 100 {
					id := int32((g + 3*i) % 14)
					result, err := dense.Zeros[float32](s.h, 1)
					if err = errors.Join(err, s.lookUp(result, id)); err != nil {
						c.Error(err)
						return
					}
					runtime.Gosched()
					if got, err := result.At(s.h, 0); (err != nil) != (id >= 10) || err == nil && got != float32(2*id+2) {
						c.Errorf("id %d gives %v and %v", id, got, err)
					}
					_ = result.Close()
				}
			})
		}
		all.Wait()
	})
}
