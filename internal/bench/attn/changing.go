package attn

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/pytorch"
	"github.com/edgewise-go/edgewise/internal/bench/result"
)

const (
	changingTokens = 32_768
	// chosenSide is that of a chosen block, as in sequence_peer.py.
	chosenSide, chosenCount = 64, 16
)

// withNewMask returns both passes, on a mask that they make.
func (s *operands[T]) withNewMask(newMask func(h *handle.Handle) (*attention.Mask, error)) func(h *handle.Handle) error {
	return func(h *handle.Handle) (err error) {
		fresh := *s
		if fresh.mask, err = newMask(h); err != nil {
			return err
		}
		return errors.Join(fresh.bothPasses(h), fresh.mask.Close())
	}
}

func fromBlocks(index *dense.Tensor[int32]) func(h *handle.Handle) (*attention.Mask, error) {
	return func(h *handle.Handle) (*attention.Mask, error) {
		return attention.FromBlocks(h, index, changingTokens, attention.BlockOptions{GroupSize: chosenSide, BlockSize: chosenSide})
	}
}

// choose draws distinct blocks for each block of queries, in so many heads.
func choose(heads int) (choices []int32) {
	const blocks = changingTokens / chosenSide
	random := rand.New(rand.NewPCG(1, 4))
	for range heads * blocks {
		for _, block := range random.Perm(blocks)[:chosenCount] {
			choices = append(choices, int32(block))
		}
	}
	return choices
}

func chosenBlocks() []pytorch.Comparison {
	l := layer{1, 16, 16, changingTokens, 128}
	p := l.with("bf16", problem{Chosen: chosenCount, choices: choose(l.heads)})
	k := onSequence(flexScript, result.ChosenAttention, fmt.Sprintf("%d-of-%d", chosenCount, chosenSide), result.Flex, p)
	k.Anywhere = false
	return []pytorch.Comparison{k}
}

func timeChosen(c *measure.Case, line result.Line, p *problem, peer pytorch.Answer) {
	s, index := newOperands[half.BFloat16](c, p), upload(c, p.choices, p.K[1], changingTokens/chosenSide, p.Chosen)
	if s.keepLogSumExp(c); c.OK() {
		c.Emit(s.timeAndCheck(c, line, s.withNewMask(fromBlocks(index)), peer))
	}
}

// timeChanging sets masks that are made on the device beside the same ones, made once on the host.
func timeChanging(r *measure.Run) {
	documents, choices := size{tokens: changingTokens}.documents(), choose(1)
	var ranges []int32
	for _, length := range documents {
		first := int32(len(ranges) / 2)
		for i := range int32(length) {
			ranges = append(ranges, first, first+i+1)
		}
	}
	const parts = chosenSide / tileSize
	tiles := make([][]int, changingTokens/tileSize)
	for row := range tiles {
		for _, block := range choices[row/parts*chosenCount:][:chosenCount] {
			for part := range parts {
				tiles[row] = append(tiles[row], int(block)*parts+part)
			}
		}
	}
	for _, width := range []int{64, 128} {
		l := layer{1, 16, 16, changingTokens, width}
		r.Do("new documents", func(c *measure.Case) {
			ranges := upload(c, ranges, changingTokens, 2)
			timeNewMask(c, "documents", l.with("bf16", problem{Documents: documents}), func(h *handle.Handle) (*attention.Mask, error) {
				return attention.FromRanges(h, ranges, changingTokens)
			})
		})
		r.Do("new blocks", func(c *measure.Case) {
			timeNewMask(c, "blocks", l.with("bf16", problem{Tiles: tiles}), fromBlocks(upload(c, choices, changingTokens/chosenSide, chosenCount)))
		})
	}
}

func timeNewMask(c *measure.Case, name string, p problem, newMask func(h *handle.Handle) (*attention.Mask, error)) {
	p.V = p.K
	s, line := newOperands[half.BFloat16](c, &p), result.Line{Op: result.NewMask, Case: fmt.Sprintf("%s/%d", name, p.Q[3]), DType: p.DType, Width: p.Q[3]}
	if s.keepLogSumExp(c); !c.OK() {
		return
	}
	kept := s.timeAndCheck(c, line, s.bothPasses, pytorch.Answer{})
	want := pytorch.Blank[half.BFloat16](c, p.K)
	c.Check(dense.Copy(c.H, want, s.dk))
	line = s.timeAndCheck(c, line, s.withNewMask(newMask), pytorch.Answer{})
	c.Check(measure.Compare(c.H, s.dk, want))
	line.Peer, line.PeerMS = "our kept mask", kept.MS
	c.Emit(line)
}
