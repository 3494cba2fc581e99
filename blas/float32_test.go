//go:build gpu

package blas_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

// These tests hold float32 on the tensor cores to the rules of the package's documentation.

func onThirds(t *testing.T, body func(*gputest.Case, blas.Way)) {
	gputest.RunWith(t, withoutCuBLAS, eachWay[float32](body))
}

func TestTheIdentityKeepsEveryBit(t *testing.T) {
	onThirds(t, func(c *gputest.Case, way blas.Way) {
		const m, n = 256, 264
		random := rand.New(rand.NewPCG(1, 2))
		values, identity := make([]float64, m*n), make([]float64, n*n)
		for i := range values { // Each row has its own exponent, from that of the subnormal numbers up.
			exponent := uint32(min(i/n, 254))
			values[i] = float64(math.Float32frombits(random.Uint32()&0x807fffff | exponent<<23))
		}
		copy(values, []float64{math.SmallestNonzeroFloat32, -math.SmallestNonzeroFloat32, 0, 1 + 0x1p-23, 2 - 0x1p-23})
		copy(values[(m-1)*n:], []float64{math.MaxFloat32, -math.MaxFloat32, math.SmallestNonzeroFloat32})
		for i := range n {
			identity[i*n+i] = 1
		}
		x, one := gputest.Input[float32](c, gputest.Contiguous, values, m, n), gputest.Input[float32](c, gputest.Contiguous, identity, n, n)
		left, right := gputest.Output[float32](c, gputest.Contiguous, nil, m, n), gputest.Output[float32](c, gputest.Transposed, nil, m, n)
		c.Call(func(h *handle.Handle) error { // The second is computed as its transpose, so x is the other operand.
			return cmp.Or(blas.GemmByWay(h, way, left, 1, x, one, 0), blas.GemmByWay(h, way, right, 1, x, one, 0))
		})
		gputest.Equal(c, left, values)
		gputest.Equal(c, right, values)
	})
}

func TestExtremesReachOnlyTheirSums(t *testing.T) {
	onThirds(t, func(c *gputest.Case, way blas.Way) {
		const m, n, k = 20, 24, 260
		as, bs := c.Random(m*k), c.Random(k*n)
		as[1*k+7], as[2*k+200], as[3*k+259] = math.Inf(1), math.NaN(), math.Inf(-1)
		bs[9*n+4], bs[140*n+5] = math.Inf(-1), math.NaN()
		for i := range 128 { // Sums near the top of the range, which rise and then fall.
			bs[i*n+6] = 1
			for row, size := range []float64{0x1p76, 0x1p79, 0x1p81, 0x1p100, 0x1p120} {
				as[(8+row)*k+i] = size * float64(1-i/16%2*2) * (1 + as[i]/4)
			}
		}
		for _, layout := range bothOrders {
			a, b := gputest.Input[float32](c, layout, as, m, k), gputest.Input[float32](c, layout, bs, k, n)
			dst := gputest.Output[float32](c, gputest.Contiguous, nil, m, n)
			c.Call(func(h *handle.Handle) error { return blas.GemmByWay(h, way, dst, 1, a, b, 0) })
			gputest.Expect(c, dst, gputest.Gemm(m, n, k, 1, gputest.Values(c, a), gputest.Values(c, b), 0, nil))
		}
	})
}

// fewTerms are data in which two or three terms make up all the bits of a sum. cuBLAS then rounds
// only so often, and both errors are about one unit in the last place, or less.
// kindsOfData draw the factors of a term, from a and from b.
var kindsOfData = []struct {
	name string
	a, b func(r *rand.Rand, term int) float64
}{
	{"normal", normal, normal},
	{"positive", positive, positive},
	{"a wide range", wide(20), wide(20)},
	{"a range of 2^152", wide(38), wide(38)},
	{"tiny", scaled(0x1p-120), scaled(0x1p60)},
	{"subnormal", scaled(0x1p-135), scaled(0x1p40)},
	{"subnormal results", scaled(0x1p-70), scaled(0x1p-70)},
	{"huge", scaled(0x1p110), normal},
	{"sparse", func(r *rand.Rand, _ int) float64 { return r.Float64() * float64(r.IntN(20)/19) }, normal},
	{"cancelling", func(r *rand.Rand, term int) float64 { return float64(1-term%2*2) * nearOne(r, term) }, nearOne},
	{"cancelling late", func(r *rand.Rand, term int) float64 { return float64(1-term/32%2*2) * nearOne(r, term) }, nearOne},
}

func normal(r *rand.Rand, _ int) float64   { return r.NormFloat64() }
func positive(r *rand.Rand, _ int) float64 { return r.Float64() }
func nearOne(r *rand.Rand, _ int) float64  { return 1 + r.Float64()/1024 }

func scaled(size float64) func(*rand.Rand, int) float64 {
	return func(r *rand.Rand, _ int) float64 { return size * r.NormFloat64() }
}

func wide(exponents int) func(*rand.Rand, int) float64 {
	return func(r *rand.Rand, _ int) float64 { return math.Ldexp(r.NormFloat64(), r.IntN(2*exponents)-exponents) }
}

func TestErrorIsNoGreaterThanThatOfCuBLAS(t *testing.T) {
	if testing.Short() {
		t.Skip("large products are slow under a sanitizer")
	}
	needCuBLAS(t)
	gputest.RunWith(t, withCuBLAS, func(c *gputest.Case) {
		waysOrSkip[float32](c)
		for _, size := range [][3]int{{4096, 256, 128}, {2048, 256, 256}, {512, 512, 1024}, {128, 64, 16384}} {
			for _, kind := range kindsOfData {
				m, n, k := size[0], size[1], size[2]
				c.Run(problem{m: m, n: n, k: k}.String()+"/"+kind.name, func(c *gputest.Case) {
					compareErrors(c, drawn(c, m, k, kind.a), drawn(c, n, k, kind.b).T())
				})
			}
		}
	})
}

func drawn(c *gputest.Case, rows, k int, draw func(*rand.Rand, int) float64) *dense.Tensor[float32] {
	random, values := rand.New(rand.NewPCG(math.Float64bits(c.Random(1)[0]), 0)), make([]float32, rows*k)
	for i := range values {
		values[i] = float32(draw(random, i%k))
	}
	return owned(c, must(dense.FromSlice(c.H, values, rows, k)))
}

func owned[T dense.Float](c *gputest.Case, t *dense.Tensor[T]) *dense.Tensor[T] {
	c.Cleanup(func() { c.Must(t.Close()) })
	return t
}

func zeros[T dense.Float](c *gputest.Case, shape ...int) *dense.Tensor[T] {
	return owned(c, must(dense.Zeros[T](c.H, shape...)))
}

func widened(c *gputest.Case, t *dense.Tensor[float32]) *dense.Tensor[float64] {
	wide := zeros[float64](c, t.Shape()...)
	c.Must(dense.Convert(c.H, wide, t))
	return wide
}

// compareErrors compares the norms of the differences from a product in float64.
func compareErrors(c *gputest.Case, a, b *dense.Tensor[float32]) {
	m, n := a.Shape()[0], b.Shape()[1]
	exact, got := zeros[float64](c, m, n), zeros[float32](c, m, n)
	if must(blas.GoesToCuBLAS(c.H, got, a, b, 0)) {
		c.Fatal("by default the product goes to cuBLAS")
	}
	c.Must(blas.Gemm(c.H, exact, 1, widened(c, a), widened(c, b), 0))
	errorOf := func(err error) float64 {
		difference, norm := widened(c, got), zeros[float64](c)
		c.Must(cmp.Or(err, dense.Sub(c.H, difference, difference, exact), blas.Norm(c.H, norm, difference.Reshape(-1))))
		return gputest.Values(c, norm)[0]
	}
	ours, theirs := errorOf(blas.Gemm(c.H, got, 1, a, b, 0)), errorOf(blas.GemmByCuBLAS(c.H, got, a, b))
	norm := zeros[float64](c)
	c.Must(blas.Norm(c.H, norm, exact.Reshape(-1)))
	unit := 0x1p-23 * gputest.Values(c, norm)[0]
	c.Logf("the error is %.3g units in the last place, and that of cuBLAS %.3g", ours/unit, theirs/unit)
	const noise = 1.01 // Where a few terms outweigh all others the errors are level, and each is a sample.
	if !(ours <= noise*theirs) {
		c.Fail()
	}
}
