package attention

import (
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/sparse"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

func maskOfRule(c *gputest.Case, queries, keys int, rule Rule) *Mask {
	m, err := NewMask(c.H, queries, keys, rule)
	return sparsetest.Own(c, m, err)
}

func maskOfGraph(c *gputest.Case, g sparsetest.Graph) *Mask {
	m, err := FromPattern(c.H, sparsetest.Pattern(c, g))
	return sparsetest.Own(c, m, err)
}

func graphWhere(rows, cols int, has func(row, col int) bool) sparsetest.Graph {
	lists := make([][]int32, rows)
	for row := range lists {
		for col := range cols {
			if has(row, col) {
				lists[row] = append(lists[row], int32(col))
			}
		}
	}
	return sparsetest.Listed(cols, lists...)
}

func inCall(h *handle.Handle, body func(call *core.Call)) error {
	return core.Do((*core.Stream)(h), "test", func(call *core.Call) error {
		body(call)
		return nil
	})
}

// expectRows fails the test unless row gives the columns that want has in each row.
func expectRows(c *gputest.Case, want sparsetest.Graph, row func(i int) []int32) {
	lists := make([][]int32, want.Rows)
	for e, i := range want.Row {
		lists[i] = append(lists[i], want.Col[e])
	}
	for i, list := range lists {
		if got := row(i); !slices.Equal(got, list) {
			c.Fatalf("row %d is %v, want %v", i, got, list)
		}
	}
}

func expectPattern(c *gputest.Case, p *csr.Pattern, want sparsetest.Graph) {
	if rows, cols := p.Dims(); rows != want.Rows || cols != want.Cols {
		c.Fatalf("the pattern is %dx%d, want %v", rows, cols, want)
	}
	var got tiling.Blocks
	c.Must(inCall(c.H, func(call *core.Call) {
		got = masks.DownloadRows(call, sparse.InPattern(call, "p", (*sparse.Pattern)(p)).Structure(call), 0, want.Rows)
	}))
	expectRows(c, want, func(i int) []int32 { return got.ColIdx[got.RowPtr[i]:got.RowPtr[i+1]] })
}

func expectEntries(c *gputest.Case, m *Mask, want sparsetest.Graph) {
	if queries, keys := m.Dims(); queries != want.Rows || keys != want.Cols || m.Entries() != want.Entries() {
		c.Fatalf("the mask is %dx%d with %d entries, want %v", queries, keys, m.Entries(), want)
	}
	p, err := m.Pattern(c.H)
	expectPattern(c, sparsetest.Own(c, p, err), want)
}

func bandGraph(n, reach int) sparsetest.Graph {
	return graphWhere(n, n, func(row, col int) bool { return col <= row && col >= row-reach })
}

func TestAPatternOutlivesItsMask(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		want := bandGraph(900, 500) // More than one upload.
		for _, m := range []*Mask{maskOfRule(c, 900, 900, Window(500, 0)), maskOfGraph(c, want)} {
			first, err := m.Pattern(c.H)
			c.Must(errors.Join(err, first.Close()))
			second, err := m.Pattern(c.H)
			c.Must(errors.Join(err, m.Close()))
			expectPattern(c, sparsetest.Own(c, second, nil), want)
		}
	})
}

func TestWhichMasksAreClustered(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		// Its sampled bands are empty, so only the whole tells.
		sparseTop := graphWhere(2048, 2048, func(row, col int) bool { return row/32%4 == 0 && col%32 == row%32 })
		for name, tc := range map[string]struct {
			mask *Mask
			want bool
		}{
			"window":             {maskOfRule(c, 999, 999, Window(15, 0)), true},
			"diagonal":           {maskOfRule(c, 999, 999, Window(0, 0)), false},
			"decoding":           {maskOfRule(c, 1, 999, Causal()), true},
			"empty":              {maskOfRule(c, 99, 99, Union()), false},
			"small band":         {maskOfGraph(c, bandGraph(100, 15)), true},
			"sampled band":       {maskOfGraph(c, bandGraph(999, 15)), true},
			"scattered":          {maskOfGraph(c, sparsetest.Scattered(5000, sparsetest.Cycle(5000, 9)...)), false},
			"short rows":         {maskOfGraph(c, bandGraph(999, 6)), false},
			"past the sample":    {maskOfGraph(c, sparseTop), false},
			"pattern of no rows": {maskOfGraph(c, sparsetest.Listed(5)), false},
		} {
			c.Must(inCall(c.H, func(call *core.Call) {
				if got := tc.mask.stored().Clustered(call); got != tc.want {
					c.Errorf("%s: got %t", name, got)
				}
			}))
		}
	})
}

func TestFormsAreMadeOnceByManyHandlesUnderCapture(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		want := bandGraph(600, 20)
		upper := graphWhere(600, 600, func(row, col int) bool { return col >= row && col <= row+20 })
		for _, m := range []*Mask{maskOfRule(c, 600, 600, Window(20, 0)), maskOfGraph(c, want), maskOfGraph(c, upper.T())} {
			var tiles [3][2]*tiling.Tiles
			var group sync.WaitGroup
			for i := range tiles {
				h := sparsetest.Another(c, c.H.Backend())
				group.Go(func() {
					recording, err := h.Capture(func(h *handle.Handle) error {
						return inCall(h, func(call *core.Call) {
							if m.stored().Operand(call); m.stored().Clustered(call) {
								tiles[i] = [2]*tiling.Tiles{m.stored().Tiles(call, false), m.stored().Tiles(call, true)}
							}
						})
					})
					// What was made belongs to the mask's handle, and outlives this one.
					if err := errors.Join(err, recording.Close(), h.Close()); err != nil {
						c.Error(err)
					}
				})
			}
			if group.Wait(); tiles[0][0] == nil || tiles[0] != tiles[1] || tiles[0] != tiles[2] {
				c.Fatalf("the handles got the tiles %v", tiles)
			}
			expectRows(c, want, func(i int) []int32 { return tiles[0][0].AppendRow(nil, i) })
			expectRows(c, upper, func(i int) []int32 { return tiles[0][1].AppendRow(nil, i) })
			expectEntries(c, m, want)
		}
	})
}

func TestMasksThatCannotBeUsed(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		closed := maskOfRule(c, 2, 2, Full())
		c.Must(closed.Close())
		for m, sentinel := range map[*Mask]error{nil: handle.ErrArgument, {}: handle.ErrArgument, closed: handle.ErrClosed} {
			_, err := m.Pattern(c.H)
			if drawn := m.WritePNG(c.H, io.Discard, 8); !errors.Is(err, sentinel) || !errors.Is(drawn, sentinel) {
				c.Errorf("got %v and %v, want %v", err, drawn, sentinel)
			}
			if queries, keys := m.Dims(); m != closed && (queries != 0 || keys != 0 || m.Entries() != 0 || m.Density() != 0) {
				c.Errorf("%v has a size", m)
			}
			c.Must(m.Close())
		}
		if _, err := NewMask(nil, 2, 2, Full()); !errors.Is(err, handle.ErrArgument) {
			c.Errorf("a nil handle gives %v", err)
		}
		_, err := maskOfRule(c, 1<<16, 1<<15, Full()).Pattern(c.H)
		if !errors.Is(err, handle.ErrShape) || !strings.Contains(err.Error(), "2147483648 entries") {
			c.Errorf("too many entries give %v", err)
		}
	})
}
