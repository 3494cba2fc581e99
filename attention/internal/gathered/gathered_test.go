package gathered

import "testing"

// Both ways give right results, so only this shows that the faster is taken.
func TestWhichWayThePassesGo(t *testing.T) {
	for name, tc := range map[string]struct {
		rows, blockSize             int
		queriesInParts, keysInParts bool
	}{
		"whole tiles": {64, 64, false, false},
		"MoBA":        {1, 128, true, false},
		"NSA":         {16, 64, false, false},
		"DeepSeek's":  {64, 1, false, true},
		"single":      {1, 1, false, false},
	} {
		if q, k := inParts(tc.rows, tc.blockSize), inParts(tc.blockSize, tc.rows); q != tc.queriesInParts || k != tc.keysInParts {
			t.Errorf("%s: in parts for the queries %v, and for the keys %v", name, q, k)
		}
	}
}
