package sample

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"github.com/edgewise-go/edgewise/gputest"
)

// The entries lie in a file with holes, of which only the last page is ever touched.
func TestEntriesPastTwoToThe32(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		offsets := offsetsOf([]int32{math.MaxInt32, math.MaxInt32, 9, 3, 2, 0})
		file, err := os.Create(filepath.Join(c.TempDir(), "entries"))
		c.Must(err)
		defer file.Close()
		c.Must(file.Truncate(4 * offsets[6]))
		content, err := mmap.Map(file, mmap.RDWR, 0)
		c.Must(err)
		defer func() { c.Must(content.Unmap()) }()
		source := unsafe.Slice((*int32)(unsafe.Pointer(&content[0])), offsets[6])
		copy(source[offsets[3]:], []int32{3, 4, 5, 1, 2})

		g, err := newGraph(c.H, "test", GraphOptions{Place: Host, KeepLoops: true}, func(g *Graph[float32]) error {
			g.offsets, g.source = offsets, source
			return nil
		})
		c.Must(err)
		b, err := g.Sample(c.H, []int32{3}, []int{2, All}, 1)
		c.Must(err)
		defer b.Close()
		nodes, err := b.Nodes.ToSlice(c.H)
		if c.Must(err); !slices.Equal(nodes, []int32{3, 4, 5, 1, 2}) || b.Blocks[0].Edges != nil {
			c.Errorf("the nodes are %v, or the edges have numbers", nodes)
		}
	})
}
