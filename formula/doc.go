// Package formula defines scalar functions that run as one fused pass over tensors, on any
// device: see dense.Map, and autograd.Map for their gradients.
//
// A formula is a function in Go's syntax, without types:
//
//	func(a, b) { g := exp(-b*b); return g*sin(a) + (1-g)*b }
//
// Its body has any number of := and one return, and no loop or if. Every value is a real
// number, so 1/2 is 0.5. A comparison gives 1 or 0, and anything but 0 counts as true.
//
//	operators    + - * /   < <= == != >= >   && || !
//	constants    pi, inf
//	choice       where(condition, x, y), min(x, y, …), max(x, y, …), clamp(x, lo, hi)
//	functions    abs, floor, sqrt, pow(x, y), exp, expm1, log, log1p, sin, cos, tanh, erf, erfc
//	activations  relu, leaky_relu(x, slope), elu, gelu, gelu_tanh, silu, sigmoid, softplus
//
// Arithmetic is IEEE's, in float32 for that type and for half precision, and in float64
// for float64. Half precision is rounded once, at the end. An expression of constants is
// worked out in float64. min and max pass a NaN on.
//
// A formula of attention's scores can also read tables by index, and the names batch, head,
// query and key. Package attention has the rules, and every other call refuses such a formula.
//
// The branch that where does not take adds nothing to a gradient, even if it is NaN there.
// A formula has at most 8 parameters, 256 operations and 16 KiB of text. docs/formulas.md
// has the rest.
package formula
