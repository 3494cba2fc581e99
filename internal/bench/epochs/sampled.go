package epochs

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/sample"
)

// SampledParts names the parts of the suite sample: all on the device in two types, and by LABOR,
// wide features on the host, and GAT beside GraphSAGE on Cora. The shape of papers100M runs only when it is named.
var (
	usualParts   = []string{"f32", "bf16", "labor", host, hostInHalf, hostByLABOR, gat}
	SampledParts = slices.Concat(usualParts, []string{papersTenth, papers})
)

// SampledGraphs returns the graphs of the suite sample.
func SampledGraphs() []graphs.Source {
	return slices.DeleteFunc(graphs.Suite(), func(s graphs.Source) bool { return s.Name != "arxiv" && s.Name != "products" })
}

const narrow, wide = 100, 1000 // features

// RunSampled runs the suite sample: epochs of GraphSAGE on batches of sampled neighbours.
func RunSampled(r *measure.Run, o Options) {
	names, parts, seeds := []string{"products"}, usualParts, 200_000
	if !r.GPU() {
		names, parts, seeds = []string{"arxiv"}, []string{"f32", host, gat}, 2048
	}
	if len(o.Only) > 0 {
		names = o.Only
	}
	if len(o.Parts) > 0 {
		parts = o.Parts
	}
	if slices.Contains(parts, gat) {
		r.Do(result.SampledAttention+" "+cora, func(c *measure.Case) { attentionOnCora(c, coraLoader(r, coraSource())) })
		parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == gat })
	}
	for _, size := range []struct {
		part    string
		divisor int
	}{{papersTenth, 10}, {papers, 1}} {
		if slices.Contains(parts, size.part) {
			r.Do(result.SampledEpoch+" "+size.part, func(c *measure.Case) { onPapers(c, size.part, size.divisor) })
			parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == size.part })
		}
	}
	sources := []graphs.Source{graphs.File(o.File)}
	if o.File == "" {
		sources = graphs.Select(r, SampledGraphs(), names)
	}
	for _, source := range sources {
		source.Make = sync.OnceValues(source.Make)
		load := func(features int) (*data, error) {
			d, err := synthesize(source, recipe.Sizes{Features: features, Classes: 47})
			if err == nil {
				d.rows = d.rows[:min(seeds, len(d.rows))]
			}
			return d, err
		}
		loadNarrow := sync.OnceValues(func() (*data, error) { return load(narrow) })
		for _, part := range parts {
			r.Do(fmt.Sprint(result.SampledEpoch, " ", source.Name, " ", part), func(c *measure.Case) {
				switch part {
				case "f32":
					onDevice[float32](c, source.Name, loadNarrow)
				case "bf16":
					onDevice[half.BFloat16](c, source.Name, loadNarrow)
				case "labor":
					byLABOR(c, source.Name, loadNarrow)
				case host, hostInHalf, hostByLABOR:
					onHost(c, source.Name, part, func() (*data, error) { return load(0) })
				default:
					c.Check(fmt.Errorf("the part %s has no case", part))
				}
			})
		}
	}
}

func onDevice[T dense.Float](c *measure.Case, graph string, load func() (*data, error)) {
	others := c.H.Memory().InUse
	if t := newTraining[T](c, c.H, sampledSAGE[T](), load, sample.Device); t != nil {
		t.compare(graph, "device", others)
	}
}

// byLABOR is onDevice in float32, with the method LABOR.
func byLABOR(c *measure.Case, graph string, load func() (*data, error)) {
	others := c.H.Memory().InUse
	d, err := load()
	if !c.Check(err) {
		return
	}
	g, err := sample.NewGraph(c.H, d.adjacency, sample.GraphOptions{Method: sample.LABOR})
	c.Check(err)
	c.Defer(g.Close)
	if t := trainingOn(c, c.H, sampledSAGE[float32](), g, placeFeatures[float32](c, c.H, d, sample.Device), d); t != nil {
		t.compare(graph, "labor", others)
	}
}

// compare sets an epoch beside its steps alone, and its loader alone. Others are the bytes that were in use before.
func (t *training[T]) compare(graph, place string, others int64) {
	t.epoch(0)
	t.h.ResetPeak()
	number, wall := 1, 0.0
	if t.GPU() {
		number, wall = t.medianEpoch(3)
	} else {
		wall = t.epoch(number)
	}
	line := t.line(graph, place, wall, others)
	loading := t.loaderAlone(number)
	line.Peer, line.PeerMS = result.StepsAlone, t.stepsAlone(number)
	t.emit(line, loading)
}

// attentionOnCora sets an epoch of the recipe of GAT beside one of GraphSAGE's, in small batches.
func attentionOnCora(c *measure.Case, load func() (*data, error)) {
	load = sync.OnceValues(load)
	time := func(model string) float64 {
		s := network(model, small)
		s.Fanout, s.Batch = "10,10", 64
		t := newTraining[float32](c, c.H, s, load, sample.Auto)
		if t == nil {
			return 0
		}
		epoch := 0
		ms, err := medianMS(c.H, func() error {
			epoch++
			return t.train(epoch)
		})
		c.Check(err)
		return ms
	}
	c.Emit(result.Line{Op: result.SampledAttention, Case: cora + "/" + gat, Graph: cora, DType: "f32", MS: time(gat), Peer: result.OurSAGE, PeerMS: time("sage")})
}

func (t *training[T]) line(graph, place string, ms float64, others int64) result.Line {
	l := result.Line{
		Op: result.SampledEpoch, Case: fmt.Sprintf("%s/%d/%s", graph, t.width, place), Graph: graph, Width: t.width,
		DType: num.TypeOf[T]().String(), MS: ms, Peer: result.NoPeer,
	}
	if t.GPU() {
		l.PeakBytes = t.h.Memory().Peak - others
	}
	return l
}

func (t *training[T]) emit(epoch result.Line, loaderMS float64) {
	t.Emit(epoch)
	if loaderMS > 0 {
		t.Emit(result.Line{Op: result.Loader, Case: epoch.Case, Graph: epoch.Graph, Width: epoch.Width, DType: epoch.DType, MS: loaderMS, Peer: result.NoPeer})
	}
}

// medianEpoch times the epochs from 1 to n, and returns the one in the middle.
func (t *training[T]) medianEpoch(n int) (number int, ms float64) {
	times, numbers := map[int]float64{}, []int{}
	for number := 1; number <= n; number++ {
		times[number], numbers = t.epoch(number), append(numbers, number)
	}
	slices.SortFunc(numbers, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	return numbers[n/2], times[numbers[n/2]]
}
