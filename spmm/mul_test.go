package spmm_test

import (
	"fmt"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/sparsetest"
)

func TestWidths(t *testing.T) {
	gputest.RunFloats(t, widths[float32], widths[float64], widths[half.Float16], widths[half.BFloat16])
}

func widths[T dense.Float](c *gputest.Case) {
	for _, width := range []int{vector, 0, 1, 2, 4, 7, 8, 16, 24, 32, 41, 64, 128, 200, 602, 1433} {
		c.Run(fmt.Sprint(width), func(c *gputest.Case) { checkProduct[T](c, product{graph: sparsetest.Thin(), width: width}) })
	}
}

func TestStructures(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, s := range sparsetest.Structures() {
			for _, width := range []int{vector, 7, 8, 16, 32} {
				c.Run(fmt.Sprint(s.Name, "/", width), func(c *gputest.Case) { checkProduct[float32](c, product{graph: s.Graph, width: width}) })
				c.Run(fmt.Sprint(s.Name, "/T", width), func(c *gputest.Case) { checkProduct[float32](c, product{graph: s.T(), width: width}) })
			}
		}
	})
}
