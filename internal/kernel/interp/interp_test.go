package interp

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
)

const gated = "func(a, b) { g := exp(-b*b); return g*sin(a) + (1-g)*b }"

// programs returns a formula's value, and all its gradients.
func programs(t testing.TB, text string) []*expr.Program {
	f, err := expr.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return []*expr.Program{f.Value(), f.Gradient(1<<len(f.Params()) - 1)}
}

func vectors[F num.Native](random *rand.Rand, count, n int) [][]F {
	all := make([][]F, count)
	for i := range all {
		for range n {
			all[i] = append(all[i], F(random.IntN(129)-64)/16)
		}
	}
	return all
}

func TestEveryPrimitiveHasItsLoop(t *testing.T) {
	for op := expr.Add; op <= expr.Pow; op++ {
		p := &expr.Program{Outputs: []int{3}}
		for i := range 3 {
			p.Nodes = append(p.Nodes, expr.Node{Op: expr.Input, Args: [3]int{i}})
		}
		p.Nodes = append(p.Nodes, expr.Node{Op: op, Args: [3]int{0, 1, 2}})
		in, out := vectors[float32](rand.New(rand.NewPCG(1, 2)), 3, 1000), make([]float32, 1000)
		newMachine[float32](p).run([][]float32{out}, in)
		for i, v := range out {
			got, want := float64(v), op.Value(float64(in[0][i]), float64(in[1][i]), float64(in[2][i]))
			if got != want && !(math.Abs(got/want-1) <= 0x1p-23) && (!math.IsNaN(got) || !math.IsNaN(want)) {
				t.Fatalf("%v of %v, %v, %v is %v, want %v", op, in[0][i], in[1][i], in[2][i], got, want)
			}
		}
	}
}

// A machine is used again and again, with other lengths, scalars and overlaps.
func TestRunAgreesWithEval(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, text := range []string{
		gated,
		"func(a, b) { return a }",
		"func(a, b) { return 2 }",
		"func(a, b, c) { return a + b + c }", // Its gradients are all one input.
		"func(a, b, c) { return (a + b)*c }", // Two of them are one step.
		"func(a, b, c) { s := exp(a)*b; return where(s < c, s*s, gelu(c/b)) - a }",
	} {
		for _, p := range programs(t, text) {
			for range 60 {
				n := []int{0, 1, 2, 13, Block, 2*Block + 5}[random.IntN(6)]
				in, out := vectors[float64](random, 4, n), vectors[float64](random, len(p.Outputs), n)
				for output, input := range random.Perm(len(in)) {
					switch choice := random.IntN(3); {
					case choice == 0:
						in[input] = []float64{[]float64{0, math.Copysign(0, -1), 1.5}[random.IntN(3)]}
					case choice == 1 && output < len(out):
						out[output] = in[input]
					}
				}
				checkRun(t, text, p, out, in)
			}
		}
	}
}

func checkRun(t *testing.T, text string, p *expr.Program, out, in [][]float64) {
	want := make([][]float64, len(out[0]))
	for i := range want {
		var element []float64
		for _, x := range in {
			element = append(element, x[i%len(x)])
		}
		want[i] = p.Eval(element...)
	}
	Compile[float64](p).Run(out, in)
	for i, element := range want {
		for j, v := range element {
			if got := out[j][i]; math.Float64bits(got) != math.Float64bits(v) && (!math.IsNaN(got) || !math.IsNaN(v)) {
				t.Fatalf("%s: element %d of %d of output %d is %v, want %v", text, i, len(want), j, got, v)
			}
		}
	}
}

func TestRunAllocatesNothing(t *testing.T) {
	data := vectors[float32](rand.New(rand.NewPCG(5, 6)), 4, 3000)
	m, in := newMachine[float32](programs(t, gated)[1]), slices.Concat(data[2:], [][]float32{{0}})
	if n := testing.AllocsPerRun(10, func() { in[2][0]++; m.run(data[:2], in) }); n > 0 {
		t.Errorf("a run allocates %v times", n)
	}
}

func BenchmarkRun(b *testing.B) {
	for i, p := range programs(b, gated) {
		for _, n := range []int{16, 512, 1 << 14} {
			data := vectors[float32](rand.New(rand.NewPCG(7, 8)), 5, n)
			b.Run(fmt.Sprint([]string{"value/", "gradient/"}[i], n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					Compile[float32](p).Run(data[3:][:len(p.Outputs)], data[:3])
				}
			})
		}
	}
}
