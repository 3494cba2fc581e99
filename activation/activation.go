// Package activation names the functions that autograd.Activate and the layers of
// package nn apply to each element.
//
// Each means what PyTorch's function of that name does by default. None
// overflows on the way to a result that is finite. At an infinity each gives its
// limit, and a NaN passes through.
package activation

import "github.com/edgewise-go/edgewise/internal/ops/activate"

// Func is an activation function. The zero value is the identity.
type Func activate.Func

// Check returns an error if f cannot be applied, as with a negative slope.
func (f Func) Check() error { return activate.Pass{Func: activate.Func(f)}.Check() }

// ReLU is max(x, 0). Its gradient at 0 is 0.
func ReLU() Func { return Func(activate.New("relu", 0)) }

// LeakyReLU is x where that is positive, and slope·x elsewhere. Its gradient at 0
// is the slope, which must be finite and not negative.
func LeakyReLU(slope float64) Func {
	if slope == 0 {
		return ReLU()
	}
	return Func(activate.New("leaky_relu", slope))
}

// ELU is x where that is positive, and eˣ − 1 elsewhere.
func ELU() Func { return Func(activate.New("elu", 0)) }

// GELU is x·Φ(x), with the exact normal distribution function Φ.
func GELU() Func { return Func(activate.New("gelu", 0)) }

// GELUTanh is x·(1 + tanh(√(2/π)·(x + 0.044715x³)))/2, the approximation of [GELU] that GPT-2
// and Gemma were trained with, and PyTorch's gelu with approximate="tanh".
func GELUTanh() Func { return Func(activate.New("gelu_tanh", 0)) }

// SiLU is x/(1 + e⁻ˣ).
func SiLU() Func { return Func(activate.New("silu", 0)) }

// Sigmoid is 1/(1 + e⁻ˣ).
func Sigmoid() Func { return Func(activate.New("sigmoid", 0)) }

// Tanh is the hyperbolic tangent.
func Tanh() Func { return Func(activate.New("tanh", 0)) }

// Softplus is ln(1 + eˣ).
func Softplus() Func { return Func(activate.New("softplus", 0)) }
