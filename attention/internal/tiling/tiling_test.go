package tiling

import (
	"errors"
	"math"
	"runtime/debug"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/testing/property"
)

type oracle func(row, col int) bool

// drawSet draws a set for a matrix, with its definition entry by entry.
func drawSet(t *rapid.T, rows, cols, depth int) (Set, oracle) {
	number := func(lo, hi int) int { return rapid.IntRange(lo, hi).Draw(t, "") }
	sorted := func(most, hi int) []int {
		return slices.Sorted(slices.Values(rapid.SliceOfN(rapid.IntRange(0, hi), 0, most).Draw(t, "")))
	}
	shift := number(0, 70)
	switch kind := number(-2*depth, 4); kind {
	case 0:
		d := Diagonals{First: number(-rows-40, cols), Step: rapid.SampledFrom([]int{1, 1, 1, 2, 3, 31, 32, 64, 65, 97}).Draw(t, "")}
		d.Last = d.First + number(0, 400)
		return d, func(i, j int) bool { return j-i >= d.First && j-i <= d.Last && (j-i-d.First)%d.Step == 0 }
	case 1:
		c := Crosses{sorted(5, cols+40), shift - 35}
		return c, func(i, j int) bool { return slices.Contains(c.At, i+c.Shift) || slices.Contains(c.At, j) }
	case 2:
		q := Squares{slices.Concat([]int{0}, sorted(6, rows+shift), []int{rows + shift + number(0, 40)}), shift}
		return q, func(i, j int) bool {
			return !slices.ContainsFunc(q.Edges, func(edge int) bool { return (i+shift < edge) != (j < edge) })
		}
	case 3:
		side := rapid.SampledFrom([]int{1, 5, 16, 32, 48, 100})
		b := Blocks{RowPtr: []int32{0}, Height: side.Draw(t, ""), Width: side.Draw(t, ""), Shift: shift}
		for range (rows+shift)/b.Height + 1 {
			for _, col := range sorted(4, cols/b.Width+1) {
				b.ColIdx = append(b.ColIdx, int32(col))
			}
			b.RowPtr = append(b.RowPtr, int32(len(b.ColIdx)))
		}
		return b, func(i, j int) bool {
			row := (i + shift) / b.Height
			return slices.Contains(b.ColIdx[b.RowPtr[row]:b.RowPtr[row+1]], int32(j/b.Width))
		}
	case 4:
		f := func(i, j int) bool { return (i/40*3+j/50+i*j%(shift+1))%3 == 0 }
		return Predicate(f), f
	default:
		sets, oracles := make([]Set, number(0, 3)), []oracle(nil)
		for i := range sets {
			var has oracle
			sets[i], has = drawSet(t, rows, cols, depth-1)
			oracles = append(oracles, has)
		}
		if kind%2 == 0 {
			return Union(sets...), func(i, j int) bool { return slices.ContainsFunc(oracles, func(has oracle) bool { return has(i, j) }) }
		}
		return Intersection(sets...), func(i, j int) bool { return !slices.ContainsFunc(oracles, func(has oracle) bool { return !has(i, j) }) }
	}
}

func TestTilesHaveTheEntriesOfTheirSet(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		for range 5 {
			side := rapid.SampledFrom([]int{200, 129, 160, 64, 33, 31, 1, 0})
			rows, cols := side.Draw(t, "rows"), side.Draw(t, "cols")
			set, has := drawSet(t, rows, cols, 2)
			tiles, err := Build(rows, cols, set)
			if err != nil {
				t.Fatal(err)
			}
			check(t, tiles, rows, cols, has)
			check(t, tiles.Transpose(), cols, rows, func(i, j int) bool { return has(j, i) })
			if rows > 0 && rows <= Side {
				check(t, tiles.Stack(3), 3*rows, cols, func(i, j int) bool { return has(i%rows, j) })
			}
		}
	})
}

func check(t *rapid.T, tiles *Tiles, rows, cols int, has oracle) {
	if tiles.Rows != rows || tiles.Cols != cols || tiles.Bands() != covering(rows) {
		t.Fatalf("%dx%d in %d bands, want %dx%d", tiles.Rows, tiles.Cols, tiles.Bands(), rows, cols)
	}
	before := make([]int64, rows+1)
	RowPointers(before, tiles)
	for i := range rows {
		var want []int32
		for j := range cols {
			if has(i, j) {
				want = append(want, int32(j))
			}
		}
		if got := tiles.AppendRow(nil, i); !slices.Equal(got, want) || before[i+1]-before[i] != int64(len(want)) {
			t.Fatalf("row %d is %v, from %d to %d, want %v", i, got, before[i], before[i+1], want)
		}
	}
	var bits int64
	for _, tile := range tiles.List {
		if bits += int64(tiles.Shapes[tile.Shape].Entries()); tile.Shape == Empty {
			t.Fatal("an empty tile is listed")
		}
	}
	if bits != before[rows] || tiles.Entries != bits {
		t.Fatalf("%d bits are set, and Entries is %d, want %d", bits, tiles.Entries, before[rows])
	}
	distinct := map[Shape]bool{}
	for _, shape := range tiles.Shapes {
		distinct[shape] = true
	}
	if len(distinct) != len(tiles.Shapes) || tiles.Shapes[Empty].Entries() != 0 || tiles.Shapes[Full].Entries() != Side*Side {
		t.Fatal("the shapes repeat, or do not start with Empty and Full")
	}
}

// noise has a shape of its own in each tile.
type noise struct{ Diagonals }

func (noise) keep(s *Shape, band, col int) { s[0], s[1] = uint32(band), uint32(col) }

// watched counts the bands that are looked at.
type watched struct {
	Diagonals
	bands *int
}

func (w watched) spans(dst []span, band int, within span) []span {
	*w.bands++
	return w.Diagonals.spans(dst, band, within)
}

func TestLimits(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(16 << 20))
	if _, err := Build(8192, 8192, noise{Diagonals{-8192, 8192, 2}}); !errors.Is(err, errs.ErrOutOfMemory) {
		t.Errorf("too many shapes give %v", err)
	}
	var bands int
	_, err := Build(math.MaxInt32, math.MaxInt32, watched{Diagonals{0, math.MaxInt32, 1 << 20}, &bands})
	if !errors.Is(err, errs.ErrOutOfMemory) || bands > 1000 {
		t.Errorf("too many tiles give %v, after %d bands", err, bands)
	}
}

func TestLiveRowsAndColumns(t *testing.T) {
	for name, tc := range map[string]struct {
		set        Set
		rows, cols []uint32
		ragged     bool
	}{
		"all":          {Intersection(), []uint32{1<<32 - 1, 0xff}, []uint32{1<<32 - 1, 1}, false},
		"a whole tile": {Predicate(func(i, j int) bool { return i < 32 && j < 32 }), []uint32{1<<32 - 1, 0}, []uint32{1<<32 - 1, 0}, false},
		"a row":        {Predicate(func(i, _ int) bool { return i == 33 }), []uint32{0, 2}, []uint32{1<<32 - 1, 1}, true},
		"a column":     {Predicate(func(_, j int) bool { return j == 2 }), []uint32{1<<32 - 1, 0xff}, []uint32{4, 0}, true},
	} {
		tiles, err := Build(40, 33, tc.set)
		if err != nil {
			t.Fatal(err)
		}
		if rows, cols := tiles.Live(); !slices.Equal(rows, tc.rows) || !slices.Equal(cols, tc.cols) || tiles.Ragged() != tc.ragged {
			t.Errorf("%s: rows %x, columns %x, ragged %t", name, rows, cols, tiles.Ragged())
		}
	}
}
