package attn

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/python"
	"github.com/edgewise-go/edgewise/internal/bench/pytorch"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/num"
)

// problem is what both sides compute. The peers get it as JSON.
type problem struct {
	DType string `json:"-"`
	// The operands as they are stored: [rows, heads, width] on a graph, and else
	// [batch, heads, rows, width].
	Q        []int `json:"q"`
	K        []int `json:"k"`
	V        []int `json:"v"`
	GAT      bool  `json:"gat"`
	Backward bool  `json:"-"`

	// The mask is a graph, or one of these, or else full. The first three are causal.
	Causal    bool    `json:"causal,omitempty"`
	Window    int     `json:"window,omitempty"`    // its keys
	Documents []int   `json:"documents,omitempty"` // their lengths
	Tiles     [][]int `json:"tiles,omitempty"`     // those of each row of tiles
	Tile      int     `json:"tile"`                // the side of a tile
	graph     *graphs.Matrix

	Dropout float64 `json:"dropout,omitempty"`
	// Chosen is how many blocks of keys each block of queries lists in choices, for each head.
	Chosen  int `json:"chosen,omitempty"`
	choices []int32
	// Lengths are the keys that each sequence has, in pages of that size.
	Lengths  []int `json:"lengths,omitempty"`
	pageSize int

	// Score names a formula, which may have a table that is learned.
	Score string `json:"score,omitempty"`
	table []int
	first bool // whether no case before it has its kernels
}

// tileSize is the side of problem.Tiles.
const tileSize = 32

func (p *problem) out() []int { return slices.Concat(p.Q[:len(p.Q)-1], p.V[len(p.V)-1:]) }

// inputs returns the shapes of all that has a gradient.
func (p *problem) inputs() [][]int {
	if p.table != nil {
		return [][]int{p.Q, p.K, p.V, p.table}
	}
	return [][]int{p.Q, p.K, p.V}
}

// shared returns p as the harness takes it.
func (p *problem) shared() *pytorch.Problem {
	p.Tile = tileSize
	s := &pytorch.Problem{DType: p.DType, Inputs: p.inputs(), Out: p.out(), Forward: p.Score == "", Backward: p.Backward, Details: p}
	if p.graph != nil {
		rowPtr, colIdx, _ := p.graph.Raw()
		s.Arrays = [][]byte{python.Bytes(rowPtr), python.Bytes(colIdx)}
	}
	if p.Chosen > 0 {
		s.Forward, s.Arrays = false, [][]byte{python.Bytes(p.choices)}
	}
	s.Ours = func(c *measure.Case, line result.Line, forward, both pytorch.Answer) {
		switch {
		case p.Score != "":
			timeScored(c, line, p, both)
		case p.Chosen > 0:
			timeChosen(c, line, p, both)
		case p.Lengths != nil:
			timePaged(c, line, p, forward)
		case p.DType == num.Float32.String():
			timeOurs[float32](c, line, p, forward, both)
		default:
			timeOurs[half.BFloat16](c, line, p, forward, both)
		}
	}
	return s
}

// mask returns the mask for as long as c lasts.
func (p *problem) mask(c *measure.Case) *attention.Mask {
	var m *attention.Mask
	var err error
	if p.graph == nil {
		m, err = attention.NewMask(c.H, p.Q[2], p.K[2], p.rule())
	} else if a, uploadErr := csr.Upload(c.H, p.graph); c.Check(uploadErr) {
		c.Defer(a.Close)
		m, err = attention.FromPattern(c.H, a.Pattern())
	}
	c.Check(err)
	c.Defer(m.Close)
	return m
}

func (p *problem) rule() attention.Rule {
	switch {
	case p.Causal:
		return attention.Causal()
	case p.Window > 0:
		return attention.Window(p.Window-1, 0)
	case p.Documents != nil:
		return attention.Intersection(attention.Documents(p.Documents...), attention.Causal())
	case p.Tiles != nil:
		return attention.Blocks(tileSize, tileSize, p.Tiles)
	}
	return attention.Full()
}

func onGraph(s graphs.Source, dtype string, gat bool) pytorch.Comparison {
	const heads, width = 4, 32
	op, scoreWidth := result.GraphAttention, width
	if gat {
		op, scoreWidth = result.GAT, 1
	}
	return pytorch.Comparison{
		Line:   result.Line{Op: op, Case: s.Name, Graph: s.Name, Width: width, Peer: result.PyG},
		Script: "graph_peer.py", Anywhere: true,
		Make: func() (*pytorch.Problem, error) {
			m, err := s.Load()
			if err != nil {
				return nil, err
			}
			rows, cols := m.Dims()
			p := problem{
				DType: dtype, Q: []int{rows, heads, scoreWidth}, K: []int{cols, heads, scoreWidth}, V: []int{cols, heads, width},
				GAT: gat, Backward: true, graph: m,
			}
			return p.shared(), nil
		},
	}
}

// size is how large the cases on sequences are, and what they are set beside.
type size struct {
	tokens, heads, cache int
	dtype, peer          string
	onCPU                bool
}

func sizeFor(r *measure.Run) size {
	if r.GPU() {
		return size{tokens: 16_384, heads: 16, cache: 131_072, dtype: "bf16", peer: result.Flex}
	}
	// PyTorch's backward pass needs a head for each thread.
	return size{tokens: 4096, heads: max(runtime.GOMAXPROCS(0), 2), cache: 32_768, dtype: "f32", peer: result.PyTorch, onCPU: true}
}

// The scripts of the peers on sequences.
const flexScript, libraryScript = "sequence_peer.py", "library_peer.py"

func onSequence(script, op, name, peer string, p problem) pytorch.Comparison {
	p.V = p.K
	width := p.Q[3]
	return pytorch.Comparison{
		Line:   result.Line{Op: op, Case: fmt.Sprintf("%s/%d", name, width), Width: width, Peer: peer},
		Script: script, Anywhere: p.Score == "", // On the CPU a score_mod has no backward pass.
		Make: func() (*pytorch.Problem, error) { return p.shared(), nil },
	}
}

// masked completes a problem that has only its mask.
func (s size) masked(op, name string, width int, p problem) pytorch.Comparison {
	p.Q = []int{1, s.heads, s.tokens, width}
	if p.K, p.Backward = p.Q, true; p.DType == "" {
		p.DType = s.dtype
	}
	return onSequence(flexScript, op, name, s.peer, p)
}

type namedMask struct {
	name string
	problem
}

func (s size) sequenceMasks() []namedMask {
	return []namedMask{{"window-128", problem{Window: 128}}, {"window-1024", problem{Window: 1024}}, {"documents", problem{Documents: s.documents()}}}
}

// documents have uniform lengths, but for the last, which is cut to fit.
func (s size) documents() []int {
	const shortest = 64
	random, longest := rand.New(rand.NewPCG(1, 1)), s.tokens/4
	var lengths []int
	for left := s.tokens; left > 0; left -= lengths[len(lengths)-1] {
		lengths = append(lengths, min(shortest+random.IntN(longest-shortest+1), left))
	}
	return lengths
}

func (s size) tiles() pytorch.Comparison {
	const share, width = 0.02, 64
	random, layout := rand.New(rand.NewPCG(1, 2)), make([][]int, s.tokens/tileSize)
	for i := range layout {
		layout[i] = []int{} // JSON would make nil a null.
		for j := range layout {
			if random.Float64() < share {
				layout[i] = append(layout[i], j)
			}
		}
	}
	return s.masked(result.TileAttention, "tiles-2%", width, problem{Tiles: layout})
}

func (s size) decode(dtype string) pytorch.Comparison {
	const heads, keyHeads, width = 32, 8, 128
	p := problem{DType: dtype, Q: []int{1, heads, 1, width}, K: []int{1, keyHeads, s.cache, width}}
	return onSequence(libraryScript, result.Decode, fmt.Sprint("cache-", s.cache), result.PyTorch, p)
}

// timeMask builds a long window, which is the host's work.
func timeMask(c *measure.Case) {
	const tokens, keys, builds = 1_000_000, 1024, 3
	line := result.Line{Op: result.Mask, Case: fmt.Sprintf("window-%d of 1M", keys), DType: "none", Peer: result.NoPeer}
	var times []time.Duration
	for range builds {
		var m *attention.Mask
		elapsed, err := c.Clock.Once(func() (err error) {
			m, err = attention.NewMask(c.H, tokens, tokens, attention.Window(keys-1, 0))
			return err
		})
		times = append(times, elapsed)
		c.Check(err)
		c.Check(m.Close())
	}
	line.MS = result.MS(measure.Median(times))
	c.Emit(line)
}
