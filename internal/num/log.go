package num

import "math"

// Log is math.Log, whose assembly for amd64 is wrong for subnormal numbers.
func Log(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// Pow is math.Pow, which takes that logarithm for the fraction of an exponent.
func Pow(x, y float64) float64 {
	if x > 0 && x < 0x1p-1022 && math.Abs(y) < 2 { // Beyond that the power is 0 or infinite.
		return math.Pow(x*0x1p64, y) * math.Exp2(-64*y)
	}
	return math.Pow(x, y)
}
