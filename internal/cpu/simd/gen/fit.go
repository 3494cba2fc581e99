package main

import (
	"math"
	"slices"
)

// fit returns the coefficients of the shortest polynomial through Chebyshev's nodes
// that is within a relative tolerance of f, from lo to hi.
func fit(f func(float64) float64, lo, hi, tolerance float64) []float64 {
	const samples = 999 // An odd number keeps clear of 0/0 in the middle.
	for n := 2; n < 30; n++ {
		c, worst := interpolate(f, lo, hi, n), 0.0
		for i := range samples + 1 {
			x, sum := lo+(hi-lo)*max(float64(i), 1e-3)/samples, 0.0
			for _, term := range slices.Backward(c) {
				sum = math.FMA(sum, x, term)
			}
			worst = max(worst, math.Abs(sum/f(x)-1))
		}
		if worst <= tolerance {
			return c
		}
	}
	panic("no polynomial fits")
}

// interpolate returns the polynomial that meets f at n nodes. It drops the last bits
// of package math's results and fuses no products, so that every machine gives the same.
func interpolate(f func(float64) float64, lo, hi float64, n int) []float64 {
	const kept = 0x1p40
	x, c := make([]float64, n), make([]float64, n)
	for i := range x {
		x[i] = float64(float32((lo+hi)/2 - (hi-lo)/2*math.Cos(math.Pi*(float64(i)+0.5)/float64(n))))
		fraction, exponent := math.Frexp(f(x[i]))
		c[i] = math.Ldexp(math.Round(fraction*kept)/kept, exponent)
	}
	for k := 1; k < n; k++ { // Newton's divided differences,
		for i := n - 1; i >= k; i-- {
			c[i] = (c[i] - c[i-1]) / (x[i] - x[i-k])
		}
	}
	for k := n - 2; k >= 0; k-- { // multiplied out.
		for i := k; i < n-1; i++ {
			c[i] -= float64(x[k] * c[i+1])
		}
	}
	return c
}
