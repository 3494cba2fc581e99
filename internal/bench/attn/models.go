package attn

import (
	"fmt"

	"github.com/edgewise-go/edgewise/internal/bench/pytorch"
	"github.com/edgewise-go/edgewise/internal/bench/result"
)

// layer is the shape of a model's attention.
type layer struct{ batch, heads, keyHeads, tokens, width int }

// with completes a problem that has only its mask and its dropout.
func (l layer) with(dtype string, p problem) problem {
	p.DType, p.Backward = dtype, true
	p.Q, p.K = []int{l.batch, l.heads, l.tokens, l.width}, []int{l.batch, l.keyHeads, l.tokens, l.width}
	return p
}

// beside sets a layer beside a library's kernel.
func (l layer) beside(peer, op, dtype string, p problem) pytorch.Comparison {
	name := "full"
	switch {
	case p.Causal:
		name = "causal"
	case p.Window > 0:
		name = fmt.Sprint("window-", p.Window)
	}
	if p.Dropout > 0 {
		name += "+dropout"
	}
	if name += fmt.Sprintf("/%dx%d", l.batch, l.tokens); l.keyHeads < l.heads {
		name += fmt.Sprintf("/%d-on-%d", l.heads, l.keyHeads)
	}
	k := onSequence(libraryScript, op, name, peer, l.with(dtype, p))
	k.Anywhere = false
	return k
}

func models() (all []pytorch.Comparison) {
	add := func(p problem, layers ...layer) {
		for _, l := range layers {
			all = append(all, l.beside(result.CuDNN, result.ModelAttention, "bf16", p))
		}
	}
	add(problem{Causal: true},
		layer{4, 16, 16, 4096, 32}, layer{2, 16, 16, 8192, 64}, layer{2, 16, 16, 8192, 128}, layer{4, 16, 16, 4096, 256},
		layer{2, 32, 8, 4096, 128}, layer{64, 16, 16, 256, 128})
	add(problem{}, layer{4, 16, 16, 4096, 64}, layer{4, 16, 16, 4096, 128}, layer{64, 12, 12, 512, 64})
	add(problem{Causal: true, Dropout: 0.1}, layer{4, 16, 16, 4096, 64})
	return all
}

func windows() (all []pytorch.Comparison) {
	for _, width := range []int{64, 128} {
		all = append(all,
			layer{1, 16, 16, 32_768, width}.beside(result.CuDNN, result.WindowAttention, "bf16", problem{Window: 512}),
			layer{1, 32, 8, 32_768, width}.beside(result.CuDNN, result.WindowAttention, "bf16", problem{Window: 4096}))
	}
	return all
}

func inFloat32() (all []pytorch.Comparison) {
	for _, width := range []int{64, 128} {
		all = append(all,
			layer{4, 12, 12, 2048, width}.beside(result.Efficient, result.ModelAttention, "f32", problem{Causal: true}),
			layer{1, 12, 12, 8192, width}.beside(result.Efficient, result.ModelAttention, "f32", problem{Window: 512}))
	}
	return all
}
