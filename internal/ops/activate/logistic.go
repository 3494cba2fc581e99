package activate

import "math"

// Logistic returns 1/(1 + e⁻ˣ).
func Logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// LogOnePlusExp returns ln(1 + eˣ).
func LogOnePlusExp(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }
