package masks

import (
	"math"

	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

const (
	// tileWaste is the most pairs that the tensor cores can compute for each entry,
	// and still beat gathering.
	tileWaste = 16
	// shortLine is the entries that the rows and the columns of a pattern need on average, to be looked at.
	shortLine = 8
	// sampledBands of a pattern are looked at before all of it is downloaded.
	sampledBands = 16
	// uploadEntries are listed in Go memory at a time.
	uploadEntries = 1 << 18
)

// Clustered tells whether the tiles of m are full enough for the tensor cores.
// It can be so of a mask that was made from a pattern, and is taken to be of one of ranges on the device.
func (m *Mask) Clustered(c *core.Call) bool {
	if m.onDevice {
		return m.choice.Fills(tileWaste)
	}
	// To find the tiles of a pattern the host must wait for it, which short rows or columns do not repay.
	if m.fromPattern && m.entries*tiling.Side < shortLine*max(m.queries, m.keys)*min(m.queries, m.keys, tiling.Side) {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.ownTiles(c)
	// Too many entries for a pattern leave no choice.
	return t != nil && (m.fills(m.entries, len(t.List)) || m.entries > math.MaxInt32)
}

// fills tells whether so many entries of m are clustered in so many tiles.
func (m *Mask) fills(entries, tiles int) bool {
	return entries > 0 && entries*tileWaste >= tiles*min(m.queries, tiling.Side)*min(m.keys, tiling.Side)
}

// Tiles returns the tiles of a mask that was made as tiles or is clustered, or those
// of its transpose. It returns nil if c has failed.
func (m *Mask) Tiles(c *core.Call, transposed bool) *tiling.Tiles {
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.ownTiles(c)
	if t == nil || !transposed {
		return t
	}
	if m.tiles[1] == nil {
		m.tiles[1] = t.Transpose()
	}
	return m.tiles[1]
}

// ownTiles returns nil for a pattern that is scattered or padded, or if c fails. m is locked.
func (m *Mask) ownTiles(c *core.Call) *tiling.Tiles {
	m.Hold(c)
	if c.Err() == nil && m.fromPattern && !m.padded && !m.examined {
		m.tiles[0] = m.tilePattern(c)
		m.examined = c.Err() == nil
	}
	if c.Err() != nil {
		return nil
	}
	return m.tiles[0]
}

// tilePattern returns the tiles of m's pattern, or nil if it is scattered. Tiles
// that pass a limit are no error, as the pattern still serves.
func (m *Mask) tilePattern(c *core.Call) *tiling.Tiles {
	s := sparse.InPattern(c, "mask", &m.pattern).Structure(c)
	if rowsBytes(s.Rows, s.Entries) > memlimit.Default() || !m.mayCluster(c, s) {
		return nil
	}
	set := DownloadRows(c, s, 0, s.Rows)
	if c.Err() != nil {
		return nil
	}
	if tiles, err := tiling.Count(s.Rows, s.Cols, set); err != nil || !m.fills(s.Entries, tiles) {
		return nil
	}
	t, _ := tiling.Build(s.Rows, s.Cols, set)
	return t
}

// mayCluster tells, from a sample, whether a pattern is worth downloading whole.
func (m *Mask) mayCluster(c *core.Call, s sparse.Structure) bool {
	bands := num.CeilDiv(s.Rows, tiling.Side)
	if bands <= sampledBands {
		return true
	}
	var entries, tiles int
	for i := range sampledBands {
		top := (2*i + 1) * bands / (2 * sampledBands) * tiling.Side
		band := DownloadRows(c, s, top, min(top+tiling.Side, s.Rows))
		if c.Err() != nil {
			return false
		}
		n, _ := tiling.Count(tiling.Side, s.Cols, band) // What passes a limit here does so in the whole.
		entries, tiles = entries+len(band.ColIdx), tiles+n
	}
	// The sample may be off by half, or have met only empty rows.
	return tiles == 0 || m.fills(2*entries, tiles)
}

func rowsBytes(rows, entries int) int64 { return 4 * int64(rows+1+entries) }

// DownloadRows copies the rows from lo up to hi to Go memory, even under capture unless s is padded.
func DownloadRows(c *core.Call, s sparse.Structure, lo, hi int) tiling.Blocks {
	if s.Padded {
		c.Wait()
	}
	rows := tiling.Blocks{Height: 1, Width: 1}
	c.Build(core.Array{}, func(c *core.Call) error {
		download := func(v core.View, lo, hi int) []int32 {
			c.Fail(memlimit.Check(4*int64(hi-lo), 0, "a copy of the pattern"))
			if c.Err() != nil {
				return nil
			}
			dst := make([]int32, hi-lo)
			core.Download(c, dst, v.With(v.Narrow(0, lo, hi)))
			return dst
		}
		if rows.RowPtr = download(s.RowPtr, lo, hi+1); c.Err() != nil {
			return nil
		}
		first := rows.RowPtr[0]
		rows.ColIdx = download(s.ColIdx, int(first), int(rows.RowPtr[hi-lo]))
		for i := range rows.RowPtr {
			rows.RowPtr[i] -= first
		}
		return nil
	})
	return rows
}

// Operand returns m as a CSR pattern, which a mask of tiles builds at first use.
func (m *Mask) Operand(c *core.Call) sparse.Operand {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.Hold(c)
	if m.pattern == (sparse.Pattern{}) {
		c.Build(m.anchor, func(c *core.Call) error {
			if m.entries > math.MaxInt32 {
				return errs.Shape("mask has %d entries, and the limit for listing them one by one is %d", m.entries, math.MaxInt32)
			}
			c.Fail(memlimit.Check(rowsBytes(m.queries, 0), 0, "a list of the mask's %d rows", m.queries))
			m.pattern = sparse.BuildPattern(c, m.keys, m.listEntries)
			return nil
		})
	}
	return sparse.InPattern(c, "mask", &m.pattern)
}

// SharePattern returns m's pattern, which the caller closes.
func (m *Mask) SharePattern(c *core.Call) (sparse.Pattern, error) {
	m.Hold(c)
	if c.Err() == nil {
		m.Operand(c)
	}
	if c.Err() != nil {
		return sparse.Pattern{}, c.Err()
	}
	return m.pattern.Share("mask")
}

// listEntries uploads the entries of m's tiles.
func (m *Mask) listEntries(c *core.Call) (rowPtr, colIdx core.Array) {
	t := m.tiles[0]
	rowPtr, pointers := c.Alloc(num.Int32, t.Rows+1)
	colIdx, columns := c.Alloc(num.Int32, m.entries)
	if c.Err() != nil {
		return rowPtr, colIdx
	}
	before := make([]int32, t.Rows+1)
	tiling.RowPointers(before, t)
	core.Upload(c, pointers, before)
	var waiting []int32
	for row := range t.Rows {
		if waiting = t.AppendRow(waiting, row); len(waiting) >= uploadEntries || row == t.Rows-1 {
			end := int(before[row+1])
			core.Upload(c, columns.With(columns.Narrow(0, end-len(waiting), end)), waiting)
			waiting = waiting[:0]
		}
	}
	return rowPtr, colIdx
}
