package sample_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sample"
)

// ending tells how f ends: by returning, by Goexit, or with the value of a panic.
func ending(f func()) any {
	outcome := make(chan any)
	go func() {
		var how any = "Goexit"
		defer func() {
			if value := recover(); value != nil {
				how = value
			}
			outcome <- how
		}()
		f()
		how = "return"
	}()
	return <-outcome
}

func TestAPanicReachesTheCaller(t *testing.T) {
	const nodes, width = 60, 1 << 13 // So wide that several threads read a batch.
	type batch = *sample.Batch[float64]
	for want, leave := range map[string]func(){"the store is away": func() { panic("the store is away") }, "Goexit": runtime.Goexit} {
		gputest.Run(t, func(c *gputest.Case) {
			x, err := sample.FromFunc(nodes, width, func(_ []float64, node int) error {
				if node == 27 {
					leave()
				}
				return nil
			})
			x = sparsetest.Own(c, x, err) // Closing it would hang on a lock that was kept.
			g, all := graphOf(c, stars[float64](c, nodes, 0), sample.GraphOptions{}), ids.Range(0, nodes)
			l := loaderOf(c, g, x, all, sample.LoaderOptions{Fanout: []int{1}, Batch: 10, InOrder: true})
			infer := func(x *sample.Features[float64], layer func()) {
				_, _ = sample.Infer(c.H, g, x, 4, func(*dense.Tensor[float64], batch) error { layer(); return nil }, sample.InferOptions{Chunk: 10})
			}
			var seen []int32
			for name, call := range map[string]func(){
				"Gather": func() { _, _ = x.Gather(c.H, all) },
				"To":     func() { _, _ = x.To(c.H, sample.Device) },
				"Epoch": func() {
					for b, err := range l.Epoch(0) {
						c.Must(err)
						seen = append(seen, read(c, b).Seeds...)
					}
				},
				"a batch that is never used": func() { l.Epoch(0)(func(batch, error) bool { return false }) },
				"Infer":                      func() { infer(x, func() {}) },
				"a layer":                    func() { infer(nil, leave) },
			} {
				before := c.H.Memory().InUse
				if got := ending(call); got != want || c.H.Memory().InUse != before {
					c.Errorf("%s ends by %v, want %v, and keeps %d bytes", name, got, want, c.H.Memory().InUse-before)
				}
			}
			if !slices.Equal(seen, all[:20]) {
				c.Errorf("the loop saw %v", seen)
			}
		})
	}
}
