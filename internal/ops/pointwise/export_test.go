package pointwise

import "testing"

// LimitUnits has a launch take at most n units until t ends.
func LimitUnits(t *testing.T, n int) {
	before := mostUnits
	mostUnits = n
	t.Cleanup(func() { mostUnits = before })
}
