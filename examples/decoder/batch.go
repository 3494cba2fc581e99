package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

const pageSize = 16

// batch is some sequences that a model decodes together, with their cache.
type batch[T dense.Float] struct {
	model  *model[T]
	paging attention.Paging
	cache  *dense.Tensor[T]
}

// newBatch gives each sequence the pages for so many tokens. The caller closes the batch.
func newBatch[T dense.Float](m *model[T], capacities []int) (*batch[T], error) {
	h, sequences, places := m.Handle(), len(capacities), slices.Max(capacities)/pageSize+1
	b, table := &batch[T]{model: m, paging: attention.Paging{PageSize: pageSize}}, slices.Repeat([]int32{-1}, sequences*places)
	for i, capacity := range capacities {
		for place := 0; place*pageSize < capacity; place++ {
			table[i*places+place] = int32(b.paging.Pages)
			b.paging.Pages++
		}
	}
	var failed [4]error
	b.paging.Table, failed[0] = dense.FromSlice(h, table, sequences, places)
	b.paging.Lengths, failed[1] = dense.Zeros[int32](h, sequences)
	b.paging.Counts, failed[2] = dense.Zeros[int32](h, sequences)
	b.cache, failed[3] = dense.Zeros[T](h, append([]int{len(m.blocks)}, m.blocks[0].attention.CacheShape(pageSize, b.paging.Pages)...)...)
	if err := cmp.Or(failed[:]...); err != nil {
		return nil, cmp.Or(err, b.Close())
	}
	return b, nil
}

func (b *batch[T]) Close() error {
	return errors.Join(b.paging.Table.Close(), b.paging.Lengths.Close(), b.paging.Counts.Close(), b.cache.Close())
}

// step adds to each sequence as many of its row of tokens as the counts say, and gives use the logits
// after them. It does not wait for the device, so it can be captured.
func (b *batch[T]) step(h *handle.Handle, tokens *dense.Tensor[int32], use func(logits *dense.Tensor[float32]) error) error {
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	step, err := attention.NewStep(h, b.paging, tokens.Size(1))
	t.Fail(err)
	defer step.Close()
	logits := b.model.forward(t, step, tokens, b.cache)
	if t.Fail(dense.Add(h, b.paging.Lengths, b.paging.Lengths, b.paging.Counts)); t.Err() != nil {
		return t.Err()
	}
	return use(logits.Value())
}

// read adds a text of any length to each sequence. It returns the logits, with as many rows for each as the longest has.
func (b *batch[T]) read(texts [][]int32) (all []float32, err error) {
	h, longest := b.model.Handle(), 1
	for _, text := range texts {
		longest = max(longest, len(text))
	}
	padded, counts := make([]int32, len(texts)*longest), make([]int32, len(texts))
	for i, text := range texts {
		counts[i] = int32(copy(padded[i*longest:], text))
	}
	tokens, err := dense.FromSlice(h, padded, len(texts), longest)
	if err != nil {
		return nil, err
	}
	defer tokens.Close()
	if err := b.paging.Counts.SetSlice(h, counts); err != nil {
		return nil, err
	}
	err = b.step(h, tokens, func(logits *dense.Tensor[float32]) error {
		all, err = logits.ToSlice(h)
		return err
	})
	return all, err
}
