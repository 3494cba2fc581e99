package nn_test

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/nn"
)

// The layers' formulas, a node and an edge at a time, in float64.

type table [][]float64

func tableOf[T dense.Float](c *gputest.Case, x *dense.Tensor[T]) table {
	return slices.Collect(slices.Chunk(gputest.Values(c, x), x.Shape()[len(x.Shape())-1]))
}

// affine returns the function v·w + bias, where bias may be nil.
func affine[T dense.Float](c *gputest.Case, w *dense.Tensor[T], bias *nn.Param[T]) func(v []float64) []float64 {
	rows := tableOf(c, w)
	start := biasOf(c, bias, len(rows[0]))
	return func(v []float64) []float64 {
		y := slices.Clone(start)
		for k, row := range rows {
			floats.AddScaled(y, v[k], row)
		}
		return y
	}
}

func linearOf[T dense.Float](c *gputest.Case, l *nn.Linear[T]) func(v []float64) []float64 {
	return affine(c, l.Weight.Value, l.Bias)
}

func biasOf[T dense.Float](c *gputest.Case, bias *nn.Param[T], n int) []float64 {
	if bias == nil {
		return make([]float64, n)
	}
	return gputest.Values(c, bias.Value)
}

func sumOf(vectors ...[]float64) []float64 {
	sum := make([]float64, len(vectors[0]))
	for _, v := range vectors {
		floats.Add(sum, v)
	}
	return sum
}

func scaled(alpha float64, v []float64) []float64 {
	return floats.ScaleTo(make([]float64, len(v)), alpha, v)
}

func leaky(slope float64, v ...float64) (bent []float64) {
	for _, x := range v {
		bent = append(bent, max(x, 0)+slope*min(x, 0))
	}
	return bent
}

func softmaxOf(scores []float64) (weights []float64) {
	for _, s := range scores {
		weights = append(weights, math.Exp(s-floats.LogSumExp(scores)))
	}
	return weights
}

// arrival is an edge as its target sees it.
type arrival struct {
	entry, source int
	weight        float64
	x, features   []float64 // of the source, and of the edge
}

// receiver is a target with its edges.
type receiver struct {
	x        []float64
	arrivals []arrival
}

func sageFormula[T dense.Float](c *gputest.Case, l *nn.SAGE[T], largest bool, r receiver) []float64 {
	joined := make([]float64, l.Neighbor.Value.Shape()[0])
	for n, a := range r.arrivals {
		for k, v := range scaled(a.weight, a.x) {
			if !largest {
				joined[k] += v / float64(len(r.arrivals))
			} else if n == 0 || v > joined[k] {
				joined[k] = v
			}
		}
	}
	return sumOf(affine(c, l.Neighbor.Value, l.Bias)(joined), affine(c, l.Self.Value, nil)(r.x))
}

func ginFormula(epsilon float64, r receiver) []float64 {
	sum := scaled(1+epsilon, r.x)
	for _, a := range r.arrivals {
		if a.features != nil {
			a.x = leaky(0, sumOf(a.x, a.features)...)
		}
		floats.AddScaled(sum, a.weight, a.x)
	}
	return sum
}

// attending is attention over a receiver's edges. It notes the weights, by head and entry.
type attending struct {
	heads, width int
	average      bool
	weights      table
}

func (f attending) head(v []float64, h int) []float64 { return v[h*f.width : (h+1)*f.width] }

func (f attending) over(r receiver, score func(a arrival, h int) float64, message func(a arrival) []float64) []float64 {
	var heads table
	for h := range f.heads {
		var scores []float64
		for _, a := range r.arrivals {
			scores = append(scores, score(a, h))
		}
		y := make([]float64, f.width)
		for n, weight := range softmaxOf(scores) {
			f.weights[h][r.arrivals[n].entry] = weight
			floats.AddScaled(y, weight, f.head(message(r.arrivals[n]), h))
		}
		heads = append(heads, y)
	}
	if f.average {
		return scaled(1/float64(f.heads), sumOf(heads...))
	}
	return slices.Concat(heads...)
}

func gatFormula[T dense.Float](c *gputest.Case, l *nn.GAT[T], f attending, slope float64, r receiver) []float64 {
	source, vectors := affine(c, l.Weight.Value, nil), tableOf(c, l.Attention.Value)
	target := source
	if l.TargetWeight != nil {
		target = affine(c, l.TargetWeight.Value, nil)
	}
	y := f.over(r, func(a arrival, h int) float64 {
		s := floats.Dot(f.head(source(a.x), h), vectors[h]) + floats.Dot(f.head(target(r.x), h), vectors[f.heads+h])
		if l.EdgeWeight != nil {
			s += floats.Dot(f.head(affine(c, l.EdgeWeight.Value, nil)(a.features), h), tableOf(c, l.EdgeAttention.Value)[h])
		}
		return leaky(slope, s)[0]
	}, func(a arrival) []float64 { return source(a.x) })
	return sumOf(y, biasOf(c, l.Bias, len(y)))
}

// withEdge returns v plus what the layer edge, which may be nil, makes of a's features.
func withEdge[T dense.Float](c *gputest.Case, v []float64, edge *nn.Linear[T], a arrival) []float64 {
	if edge == nil {
		return v
	}
	return sumOf(v, linearOf(c, edge)(a.features))
}

func gatv2Formula[T dense.Float](c *gputest.Case, l *nn.GATv2[T], f attending, slope float64, r receiver) []float64 {
	source, target, vectors := linearOf(c, l.Source), linearOf(c, l.Target), tableOf(c, l.Attention.Value)
	y := f.over(r, func(a arrival, h int) float64 {
		return floats.Dot(f.head(leaky(slope, withEdge(c, sumOf(source(a.x), target(r.x)), l.Edge, a)...), h), vectors[h])
	}, func(a arrival) []float64 { return source(a.x) })
	return sumOf(y, biasOf(c, l.Bias, len(y)))
}

func transformerFormula[T dense.Float](c *gputest.Case, l *nn.Transformer[T], f attending, r receiver) []float64 {
	q, key, value := linearOf(c, l.Query)(r.x), linearOf(c, l.Key), linearOf(c, l.Value)
	y := f.over(r, func(a arrival, h int) float64 {
		return floats.Dot(f.head(q, h), f.head(withEdge(c, key(a.x), l.Edge, a), h)) / math.Sqrt(float64(f.width))
	}, func(a arrival) []float64 { return withEdge(c, value(a.x), l.Edge, a) })
	return sumOf(y, linearOf(c, l.Self)(r.x))
}

func rgcnFormula[T dense.Float](c *gputest.Case, l *nn.RGCN[T], relationOf func(entry int) int, r receiver) []float64 {
	y, degrees := affine(c, l.Self.Value, l.Bias)(r.x), map[int]float64{}
	for _, a := range r.arrivals {
		degrees[relationOf(a.entry)]++
	}
	for _, a := range r.arrivals {
		relation := relationOf(a.entry)
		shares := map[int]float64{relation: 1}
		if l.Coefficients != nil {
			shares = maps.Collect(slices.All(tableOf(c, l.Coefficients.Value)[relation]))
		}
		for matrix, share := range shares {
			floats.AddScaled(y, share*a.weight/degrees[relation], affine(c, l.Weight.Value.Index(0, matrix), nil)(a.x))
		}
	}
	return y
}

func gatedFormula[T dense.Float](c *gputest.Case, l *nn.GatedGCN[T], r receiver) []float64 {
	y := biasOf(c, l.Bias, l.Key.Bias.Value.Len())
	if l.Self != nil {
		floats.Add(y, linearOf(c, l.Self)(r.x))
	}
	for _, a := range r.arrivals {
		source := slices.Concat(a.x, a.features)
		gates := sumOf(linearOf(c, l.Key)(slices.Concat(r.x, a.features)), linearOf(c, l.Query)(source))
		for k, v := range linearOf(c, l.Value)(source) {
			y[k] += a.weight * v / (1 + math.Exp(-gates[k]))
		}
	}
	return y
}

// pnaFormula is that of the default aggregators and scalers.
func pnaFormula[T dense.Float](c *gputest.Case, l *nn.PNA[T], delta float64, r receiver) []float64 {
	var towers []float64
	degree, in := float64(len(r.arrivals)), len(r.x)
	for i, pre := range l.Pre {
		columns := make(table, in)
		for _, a := range r.arrivals {
			if l.Edge != nil {
				a.features = linearOf(c, l.Edge)(a.features)
			}
			for k, v := range linearOf(c, pre)(slices.Concat(r.x, a.x, a.features)) {
				columns[k] = append(columns[k], v)
			}
		}
		all := make([]float64, 4*in)
		for k := 0; k < in && degree > 0; k++ {
			mean, deviation := stat.PopMeanStdDev(columns[k], nil)
			if all[k], all[in+k], all[2*in+k] = mean, floats.Min(columns[k]), floats.Max(columns[k]); deviation*deviation > 1e-5 {
				all[3*in+k] = deviation
			}
		}
		terms := slices.Concat(r.x, all, scaled(math.Log1p(degree)/delta, all), scaled(delta/math.Log1p(max(degree, 1)), all))
		towers = append(towers, linearOf(c, l.Post[i])(terms)...)
	}
	return linearOf(c, l.Out)(towers)
}
