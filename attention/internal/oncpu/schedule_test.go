package oncpu

import (
	"runtime"
	"testing"

	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
)

// Either engine gives right results with any blocks, so only this shows that the fast ones are used.
func TestScheduleFollowsTheFill(t *testing.T) {
	const tokens = 960
	h, err := handle.New(handle.Options{Device: handle.CPU})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	for name, tc := range map[string]struct {
		set    tiling.Set
		height int // 0 for no schedule
	}{
		"full":            {tiling.Diagonals{First: -tokens, Last: tokens, Step: 1}, stepSide},
		"scattered tiles": {tiling.Predicate(func(row, col int) bool { return col/32 == row/32*7%30 }), tiling.Side},
		"a narrow window": {tiling.Diagonals{First: -5, Step: 1}, 0},
		"every sixth key": {tiling.Diagonals{First: -tokens, Step: 6}, 0},
	} {
		tiles, err := tiling.Build(tokens, tokens, tc.set)
		if err != nil {
			t.Fatal(err)
		}
		height := 0
		err = core.Do((*core.Stream)(h), name, func(c *core.Call) error {
			m := masks.FromTiles(c, tiles, 0, false)
			defer m.Close()
			if s := scheduleOf(c, m); s != nil {
				height = s.height
			}
			return nil
		})
		if err != nil || height != tc.height {
			t.Errorf("%s has row blocks of %d, want %d (%v)", name, height, tc.height, err)
		}
	}
}

// A causal mask of this length has two million tiles.
func TestPlansFollowTheLengthOfAMask(t *testing.T) {
	const tokens, limit = 1 << 16, 16 // bytes for each token
	r := &tiling.Ranges{Rows: tokens, Cols: tokens}
	for query := range int32(tokens) {
		r.Bounds = append(r.Bounds, 0, query+1)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	outline := r.Outline()
	s, byKeys := newSchedule([]*tiling.Outline{outline}, stepTiles), outline.Transposed()
	runtime.ReadMemStats(&after)
	if used := (after.TotalAlloc - before.TotalAlloc) / tokens; used > limit {
		t.Errorf("the plans take %d bytes for each token, and the limit is %d", used, limit)
	}
	if bands := len(byKeys(nil, 5)); s.pairs < tokens*tokens/2 || bands != outline.Bands()-5 {
		t.Errorf("the steps have %d pairs, and a column has %d tiles", s.pairs, bands)
	}
}
