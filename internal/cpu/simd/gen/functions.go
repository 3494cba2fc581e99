package main

import "math"

const (
	// tolerance is the relative error of a polynomial: under 1/150 of float32's last place.
	tolerance = 3.9e-10
	// Adding rounder to a float64 rounds it to an integer, and leaves that in the low bits.
	rounder = 0x1.8p52
)

// functions emits the elementary functions of float32. They work in float64, where no step
// overflows or needs a correction term, and round once.
func functions() {
	soon := []string{"a", "b", "c", "d"}
	loop := func(name string, f func(operands) lanes) { elementwise(name, f32, 2, f, soon...) }
	loop("exp", func(o operands) lanes { return exp2(o.x().atLeast(-110).atMost(89).widen(), math.Log2E).narrow() })
	loop("expm1", func(o operands) lanes { return exp2m1(o.x().atLeast(-20).atMost(89).widen(), math.Log2E).narrow() })
	loop("tanh", tanh)
	loop("log", func(o operands) lanes {
		return logEdges(log(func() lanes { return o.x().widen() }, tolerance).narrow(), o.x())
	})
	loop("log1p", log1p)
	loop("sin", func(o operands) lanes { return sine(o, 0) })
	loop("cos", func(o operands) lanes { return sine(o, 0.5) })
	loop("erf", erf)
	loop("erfc", erfc)
	elementwise("pow", f32, 1, pow, soon...)
	elementwise("roughExp", f32, 3, roughExp)
}

// split returns n and r with scale·x = n + r and |r| ≤ ½. n is in the place of an exponent.
func split(x lanes, scale float64) (n, r lanes) {
	n = x.timesPlus(scale, rounder)
	r = x.timesMinus(scale, n.minus(rounder))
	return n.left(52), r
}

// growth approximates (2ʳ − 1)/r.
var growth = fit(func(r float64) float64 {
	if math.Abs(r) < 1e-20 {
		return math.Ln2
	}
	return math.Expm1(r*math.Ln2) / r
}, -0.5, 0.5, tolerance)

// exp2 returns 2 to the power of scale·x.
func exp2(x lanes, scale float64) lanes {
	n, r := split(x, scale)
	return r.polynomial(append([]float64{1}, growth...)).plusBits(n)
}

// exp2m1 returns 1 less than exp2.
func exp2m1(x lanes, scale float64) lanes {
	n, r := split(x, scale)
	rest, power := r.polynomial(growth).times(r), n.plusBits(1)
	return rest.timesMinus(power, x.like(1).minus(power)) // Adding power − 1 would turn −0 into 0.
}

func tanh(o operands) lanes {
	e := exp2m1(o.x().atLeast(-10).atMost(10).widen(), 2*math.Log2E)
	return e.over(e.plus(2)).narrow()
}

// odd returns x·p(x²), with a polynomial p that makes it f(x) as far as ±limit.
func odd(x lanes, f func(float64) float64, limit, tolerance float64) lanes {
	p := fit(func(square float64) float64 { return f(math.Sqrt(square)) / math.Sqrt(square) }, 0, limit*limit, tolerance)
	return x.times(x).polynomial(p).times(x)
}

// log splits a positive, finite x into 2ⁿ·m with √½ ≤ m < √2, and ln m is 2·atanh((m − 1)/(m + 1)).
// It takes x twice, for want of registers.
func log(x func() lanes, tolerance float64) lanes {
	least, one := bits(math.Float64bits(math.Sqrt2/2)), bits(math.Float64bits(1))
	moved := func() lanes { return x().plusBits(one - least) } // Its exponent is n.
	m := moved().and(bits(1<<52 - 1)).plusBits(least)
	logM := odd(m.minus(1).over(m.plus(1)), func(s float64) float64 { return 2 * math.Atanh(s) }, 3-2*math.Sqrt2, tolerance)
	return moved().right(52).or(rounder).minus(rounder+1023).timesPlus(math.Ln2, logM)
}

// logEdges corrects y = log(x) where x is not positive and finite. A set mask is a NaN.
func logEdges(y, x lanes) lanes {
	y = x.is(less, math.Inf(1)).where(y, x)
	return x.is(equal, 0).where(math.Inf(-1), y).or(x.is(less, 0))
}

// log1p relies on 1 + x being exact in float64, unless x is so small that it is the result.
func log1p(o operands) lanes {
	y := log(func() lanes { return o.x().widen().plus(1) }, tolerance).narrow()
	x := o.x()
	return logEdges(x.abs().is(less, 0x1p-26).where(x, y), x.plus(1))
}

// pow is exp(y·ln |x|), with the signs and special cases of math.Pow.
func pow(o operands) lanes {
	const limit = 110 // The exponent multiplies the error of the logarithm by up to this.
	size := o.x().abs().widen()
	exponent := logEdges(log(func() lanes { return size }, tolerance/limit), size).times(o.y().widen())
	power := exp2(exponent.atLeast(-limit).atMost(limit), math.Log2E).narrow()

	x, y := o.x(), o.y()
	isOne := y.is(equal, 0).or(x.is(equal, 1)).or(x.is(equal, -1).and(y.is(equal, y)))
	whole, half := y.floor().is(equal, y), y.times(0.5)
	sign := x.and(x.sign()).and(whole).and(half.floor().is(notEqual, half))
	notReal := x.is(less, 0).and(x.is(notEqual, math.Inf(-1)))
	return isOne.where(1, power).or(sign).or(whole.where(0, notReal))
}

// sine returns sin(x + phase·π), which is ±sin r for r = x − (n − phase)·π within ±π/2.
// It passes on a huge x unchanged, since two words of π cannot reduce every float32.
func sine(o operands, phase float64) lanes {
	const piHigh = 0x1.921fb54442d18p1
	x := o.x().widen()
	var n, turns lanes
	if phase == 0 {
		n = x.timesPlus(1/math.Pi, rounder)
		turns = n.minus(rounder)
	} else {
		n = x.timesPlus(1/math.Pi, phase).plus(rounder)
		turns = n.minus(rounder).minus(phase)
	}
	r := x.minusTimes(turns, piHigh).minusTimes(turns, math.Pi-piHigh)
	y := odd(r.xor(n.left(63)), math.Sin, math.Pi/2, tolerance).narrow()
	x = o.x()
	huge := x.like(0x1p29).is(less, x.abs())
	o.pass(huge)
	return huge.where(x, y)
}

func erf(o operands) lanes {
	const limit = 4 // It rounds to 1 from 3.92 on.
	return odd(o.x().atLeast(-limit).atMost(limit).widen(), math.Erf, limit, tolerance).narrow()
}

// erfc of a = |x| is exp(−a²) times a function that is nearly linear in t = 1/(a + shift).
func erfc(o operands) lanes {
	const limit, shift = 10.125, 3.5 // It rounds to 0 from 10.06 on.
	p := fit(func(t float64) float64 {
		a := 1/t - shift
		return math.Erfc(a) * math.Exp(a*a) / t
	}, 1/(limit+shift), 1/shift, tolerance)
	magnitude := func() lanes { return o.x().abs().atMost(limit).widen() }
	a := magnitude()
	bell := exp2(a.times(a), -math.Log2E)
	t := a.like(1).over(magnitude().plus(shift))
	y := bell.times(t).times(t.polynomial(p))
	return o.x().widen().negative().where(y.like(2).minus(y), y).narrow()
}

// roughExp works in float32. It splits x into n·ln 2 + r, and multiplies 2ⁿ by the
// Taylor series of eʳ, whose first term left out is a tenth of a rounding.
func roughExp(o operands) lanes {
	const rounder, ln2High = 0x1.8p23, 0x1.62ep-1 // n·ln2High is exact
	x := o.x()
	normal := x.is(notLess, -126*math.Ln2+1e-5)
	x = x.atMost(89).and(normal)
	n := x.timesPlus(math.Log2E, rounder)
	whole := n.minus(rounder)
	r := x.minusTimes(whole, ln2High).minusTimes(whole, math.Ln2-ln2High)
	series := r.polynomial([]float64{1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040})
	return series.times(n.left(23).plusBits(1)).and(normal)
}
