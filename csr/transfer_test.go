package csr_test

import (
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/hostcsr"
)

func TestDownloadBuildsNoPlanAndNoTranspose(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m, err := hostcsr.FromCOO(2, 3, []int{0, 1}, []int{2, 0}, []float32{5, 7})
		c.Must(err)
		a, err := csr.Upload(c.H, m)
		c.Must(err)
		defer a.Close()
		before := c.H.Memory().InUse
		got, err := a.T().Download(c.H)
		c.Must(err)
		if after := c.H.Memory().InUse; after != before || got.At(2, 0) != 5 || got.At(0, 1) != 7 {
			c.Errorf("got %v, and the memory in use goes from %d to %d", got, before, after)
		}
	})
}
