package tensorcore

import (
	"testing"

	"github.com/edgewise-go/edgewise/attention/internal/tiling"
)

func TestLongRowBlocksComeFirst(t *testing.T) {
	// One row sees all the keys, and the others few.
	set := tiling.Union(tiling.Diagonals{First: -63, Step: 1}, tiling.Crosses{At: []int{4010}})
	tiles, err := tiling.Build(8192, 8192, set)
	if err != nil {
		t.Fatal(err)
	}
	sc, err := newSchedule(tiles, scheduleKey{warpgroups: 1, strips: 2})
	if err != nil {
		t.Fatal(err)
	}
	list := sc.sortByClass()
	if sc.longest() != 128 || sc.rowBlocks[0].row != 4010/64*64 || list[1].first != 1 {
		t.Errorf("the first row block is at row %d, the longest has %d steps, and the classes are %v", sc.rowBlocks[0].row, sc.longest(), list)
	}
	for i := 2; i < len(sc.rowBlocks); i++ {
		if sc.rowBlocks[i].row <= sc.rowBlocks[i-1].row {
			t.Fatalf("the short row blocks are out of order at %d", i)
		}
	}
}
