package epochs

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/graph/generate"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/sample"
)

// The parts with features on the host.
const (
	host, hostInHalf, hostByLABOR = "host", "host-f16", "host-labor"
	papers, papersTenth           = "papers", "papers-tenth"
)

const hostCaseCap = 6 << 30 // bytes of the device

// onHost times an epoch whose graph and features stay on the host, on a capped handle. It draws the features itself.
func onHost(c *measure.Case, graph, part string, load func() (*data, error)) {
	c.Check(c.H.Trim())
	h, err := handle.New(handle.Options{Device: c.H.Backend(), MemoryLimit: hostCaseCap})
	if !c.Check(err) {
		return
	}
	c.Defer(h.Close)
	d, err := load()
	if !c.Check(err) {
		return
	}
	options := sample.GraphOptions{Place: sample.Host}
	if part == hostByLABOR {
		options.Method = sample.LABOR
	}
	g, err := sample.NewGraph(h, d.adjacency, options)
	c.Check(err)
	c.Defer(g.Close)
	var x *sample.Features[float32]
	if nodes := len(d.labels); part == hostInHalf {
		x, err = sample.FromScaled[float32](randomHalves(c, nodes*wide), nodes, wide, sample.Scaling{})
	} else {
		x, err = sample.FromScaled[float32](randomBits[float32](c, nodes*wide, 0x81ff_ffff_81ff_ffff, 0x3e00_0000_3e00_0000), nodes, wide, sample.Scaling{})
	}
	d = &data{Sizes: recipe.Sizes{Features: wide, Classes: d.Classes}, labels: d.labels, rows: d.rows}
	c.Check(err)
	c.Defer(x.Close)
	if t := trainingOn(c, h, sampledSAGE[float32](), g, x, d); t != nil {
		t.warmUp(4) // That reaches every buffer of the loader.
		t.emit(t.line(graph, part, t.epoch(1), 0), 0)
	}
}

// onPapers times the first epoch on the shape of ogbn-papers100M, made smaller by a divisor. The graph
// and the features go where the command puts them, and those are standardised as it does.
func onPapers(c *measure.Case, part string, divisor int) {
	const features, classes, seeds = 128, 172, 1_207_179
	start, shape, s := time.Now(), generate.Papers, sampledSAGE[float32]()
	shape.Nodes, shape.Entries = shape.Nodes/divisor, shape.Entries/divisor
	if !c.Check(memlimit.Check(int64(shape.Nodes*(2*features+12)+4*shape.Entries), 0, "the part %s", part)) {
		return
	}
	offsets, sources, err := shape.Lists(mapped[int32](c, shape.Entries+1))
	values := randomHalves(c, shape.Nodes*features)
	if !c.Check(err) || !c.OK() {
		return
	}
	d := &data{Sizes: recipe.Sizes{Features: features, Classes: classes}, labels: make([]int32, shape.Nodes)}
	random, stride := rand.New(rand.NewPCG(1, 0)), generate.Papers.Nodes/seeds
	for i := range seeds / divisor {
		node := i*stride + random.IntN(stride)
		d.rows, d.labels[node] = append(d.rows, int32(node)), random.Int32N(classes)
	}
	generated := time.Now()

	c.Check(c.H.Trim())
	c.H.ResetPeak()
	others := c.H.Memory().InUse
	g, err := recipe.NewLargeGraph[float32](c.H, s, &dataset.Neighbors{Offsets: offsets, Sources: sources}, sample.Auto)
	c.Check(err)
	c.Defer(g.Close)
	scaling := sample.Scaling{Mean: slices.Repeat([]float64{1e-3}, features), Deviation: slices.Repeat([]float64{math.Sqrt(0.8)}, features)}
	source, err := sample.FromScaled[float32](values, shape.Nodes, features, scaling)
	c.Check(err)
	c.Defer(source.Close)
	x, err := source.To(c.H, placeAsAtFullSize(c.H, divisor, 4*len(values)))
	c.Check(err)
	c.Defer(x.Close)
	if t := trainingOn(c, c.H, s, g, x, d); t != nil {
		c.Notef("%s took %.1f s to generate, and %.1f s to place and pin", part, generated.Sub(start).Seconds(), time.Since(generated).Seconds())
		t.emit(t.line(part, "auto", t.epoch(0), others), 0)
	}
}

// placeAsAtFullSize keeps smaller features on the host if the whole would not fit.
func placeAsAtFullSize(h *handle.Handle, divisor, bytes int) sample.Place {
	if divisor > 1 && int64(divisor*bytes) > h.Info().MemoryLimit/2 {
		return sample.Host
	}
	return sample.Auto
}

// mapped returns zeros that last as long as c, or nil if that fails. Those of make can be
// cleared by one thread, which at this size takes longer than the epoch.
func mapped[E any](c *measure.Case, n int) []E {
	memory, err := mmap.MapRegion(nil, n*int(unsafe.Sizeof(*new(E))), mmap.COPY, mmap.ANON, 0)
	if !c.Check(err) {
		return nil
	}
	c.Defer(memory.Unmap)
	return unsafe.Slice((*E)(unsafe.Pointer(&memory[0])), n)
}

func randomHalves(c *measure.Case, n int) []half.Float16 {
	return randomBits[half.Float16](c, n, 0x8fff_8fff_8fff_8fff, 0x3000_3000_3000_3000)
}

// randomBits draws some bits of each 64 and sets others, at the speed of memory. Its callers
// thus get numbers of either sign whose size is from 1/8 to 2.
func randomBits[E any](c *measure.Case, n int, drawn, set uint64) []E {
	words := mapped[uint64](c, n*int(unsafe.Sizeof(*new(E)))/8+1)
	if words == nil {
		return nil
	}
	parallel.For(len(words), 1<<19, func(lo, hi int) {
		random := rand.NewPCG(1, uint64(lo))
		for i := range words[lo:hi] {
			words[lo+i] = random.Uint64()&drawn | set
		}
	})
	return unsafe.Slice((*E)(unsafe.Pointer(&words[0])), n)
}
