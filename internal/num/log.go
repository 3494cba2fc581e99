package num

import "math"

// Log is math.Log, whose assembly for amd64 is wrong for subnormal numbers.
func Log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}
