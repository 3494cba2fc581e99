package epochs

import (
	"cmp"
	"embed"
	"runtime"

	"github.com/edgewise-go/edgewise/internal/bench/python"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

//go:embed *.py
var scripts embed.FS

// variant is how PyG runs a network.
type variant struct {
	name     string
	CSR      bool           `json:"csr"`
	Compiled bool           `json:"compiled"`
	Inductor map[string]any `json:"inductor"` // its options
}

func (w variant) peer() string {
	if w.Compiled {
		return result.PyG
	}
	return result.PyGEager
}

// variantsFor returns the variants that can be the fastest. Only GCN has a form for CSR, which
// does not compile. Only where launches are the cost, or in bfloat16, can an eager edge list beat it. Only
// in the first case do CUDA graphs gain. Inductor's default tiling cannot launch on the largest graphs.
// GIN's batches all differ in shape, so it is not compiled.
func variantsFor(s recipe.Settings, size size, gpu bool) (variants []variant) {
	model := s.Model
	if model == gin {
		return []variant{{name: "edge list"}}
	}
	if model == gcn {
		variants = append(variants, variant{name: "CSR", CSR: true})
	}
	if model != gcn || size == small || size == large && s.DType == recipe.BFloat16 {
		variants = append(variants, variant{name: "edge list"})
	}
	if size != huge {
		variants = append(variants, variant{name: "edge list", Compiled: true})
	}
	if !gpu { // The other options are for a GPU's kernels.
		return variants
	}
	if size == small {
		return append(variants, variant{name: "edge list, CUDA graphs", Compiled: true, Inductor: map[string]any{"triton.cudagraphs": true}})
	}
	return append(variants, variant{name: "edge list, untiled", Compiled: true, Inductor: map[string]any{"triton.max_tiles": 1}})
}

// peer is a script that trains one network as one variant. epoch_peer.py describes its messages.
type peer struct {
	variant
	process *python.Peer // nil if it is missing
	version string
	missing error // why python3 cannot run it at all
	failure error // what has stopped it since
}

func (p *peer) start(model, device string) {
	script := "epoch_peer.py"
	if model == gin {
		script = "gin_peer.py"
	}
	process, err := python.Start(scripts, script)
	if err == nil {
		err = process.Ask(map[string]any{"variant": p.variant, "device": device, "threads": runtime.GOMAXPROCS(0)}, nil, &p.version)
	}
	if p.missing = err; err == nil {
		p.process = process
	}
}

// compile returns once the peer is ready to be timed.
func (p *peer) compile(s recipe.Settings, d *data) {
	rowPtr, colIdx, _ := d.adjacency.Raw()
	problem := map[string]any{"settings": s, "nodes": len(rowPtr) - 1, "features": d.Features, "classes": d.Classes, "rows": len(d.rows)}
	var ready bool
	arrays := [][]byte{python.Bytes(rowPtr), python.Bytes(colIdx), python.Bytes(d.features), python.Bytes(d.rows), python.Bytes(d.labels)}
	if d.collection != nil {
		arrays = append(arrays, python.Bytes(d.collection.GraphOf))
	}
	p.failure = p.process.Ask(problem, arrays, &ready)
}

// outcome is what one side has measured.
type outcome struct {
	MS        float64
	PeakBytes int64 `json:"peak_bytes"`
	// These are without dropout, for the same weights on both sides.
	Loss   float64
	logits []float32
}

// time gives the peer our weights to start from, and then stops it, which frees the
// GPU. Only the eager variants evaluate them: the others would have to compile again.
func (p *peer) time(weights [][]byte, logits int) (o outcome) {
	if p.failure != nil {
		return o
	}
	if !p.Compiled {
		o.logits = make([]float32, logits)
	}
	p.failure = cmp.Or(p.process.Ask(map[string]any{"check": !p.Compiled}, weights, &o, python.Bytes(o.logits)), p.process.Stop())
	return o
}

// stop is for a peer that is not timed. Its failures are of no interest.
func (p *peer) stop() {
	if p.process != nil {
		_ = p.process.Stop()
	}
}
