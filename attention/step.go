package attention

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/decode"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Paging says which pages of a key cache each sequence of a batch has, and how long it is.
type Paging struct {
	// The cache has so many pages, each for PageSize tokens.
	Pages, PageSize int
	// Table, [sequences, places], lists each sequence's pages in order, so its capacity is
	// places·PageSize tokens. A place that is neither read nor written may hold −1, as
	// may one whose keys have left every window. Sequences may share the pages that are only read.
	Table *dense.Tensor[int32]
	// Lengths, [sequences], is how many tokens each has in the cache before the step.
	Lengths *dense.Tensor[int32]
	// Counts, [sequences], is how many of the step's tokens each has. They are its first, and
	// the others are padding. A sequence with 0 is idle. Nil stands for all the tokens.
	Counts *dense.Tensor[int32]
}

// Step is what [Append] and [Decode] need to know of one step of decoding: where its tokens
// go, and which keys they attend to. Like a [Mask] it is immutable, and one serves all layers.
type Step struct {
	table, spans, positions core.Array
	pages, pageSize, window int
}

// NewStep makes the step that adds up to so many tokens to each sequence. It keeps a copy of what
// paging's tensors hold, so the caller may go on to add the counts to the lengths. It does not wait
// for the device, and a replay reads the tensors again. The caller closes the step.
//
// It is an error to pass a sequence's capacity, or to give its new tokens a page that is out of
// range or that is in use at another place of the table. Such a sequence then takes no part
// in the step, and a read of any result reports it.
func NewStep(h *handle.Handle, paging Paging, tokens int) (*Step, error) {
	s := &Step{pages: paging.Pages, pageSize: paging.PageSize, window: math.MaxInt}
	err := core.Do((*core.Stream)(h), "attention.NewStep", func(c *core.Call) error {
		table, lengths, counts := core.In(c, "Table", paging.Table), core.In(c, "Lengths", paging.Lengths), core.Optional(c, "Counts", paging.Counts)
		switch {
		case c.Err() != nil:
			return c.Err()
		case min(s.pages, s.pageSize, tokens) < 1 || max(s.pages, s.pageSize, tokens) >= math.MaxInt32:
			return errs.Shape("Pages is %d, PageSize is %d and tokens is %d, and each must be from 1 to %d", s.pages, s.pageSize, tokens, math.MaxInt32-1)
		case table.Rank != 2 || table.Size(1) == 0 || table.Size(1) > (math.MaxInt32-1)/s.pageSize:
			return errs.Shape("Table is %v, and must be [sequences, places], with from 1 to %d places", table.Layout, (math.MaxInt32-1)/s.pageSize)
		}
		sequences := table.Size(0)
		for _, v := range present(lengths, counts) {
			if !slices.Equal(v.Dims(), []int{sequences}) {
				return errs.Shape("%s is %v, and Table is %v", v.Name, v.Layout, table.Layout)
			}
		}
		var positions core.View
		made := decode.Step{Pages: s.pages, PageSize: s.pageSize}
		s.table, made.Table = c.AllocIndices(table.Dims()...)
		s.spans, made.Spans = c.AllocIndices(sequences, 2)
		if s.positions, positions = c.AllocIndices(sequences, tokens); c.Err() == nil {
			made.Fill(c, positions, table, lengths, counts)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Dims returns the number of sequences, and of tokens for each.
func (s *Step) Dims() (sequences, tokens int) {
	if s == nil || !s.positions.Present() {
		return 0, 0
	}
	return s.positions.Size(0), s.positions.Size(1)
}

// Positions returns a view of the position of each token in its sequence, [sequences, tokens].
// That of padding is 0. It is for position embeddings.
func (s *Step) Positions() *dense.Tensor[int32] {
	if s == nil {
		return nil
	}
	return (*dense.Tensor[int32])(core.Wrap[int32](s.positions.Borrow(s.positions.Layout)))
}

// Window returns a view of s in which a query attends only to its last keys, of which it is
// itself one, as under the rule Window(keys−1, 0). The view lasts as long as s, and needs no Close.
func (s *Step) Window(keys int) *Step {
	if s == nil {
		return nil
	}
	view := *s
	for _, a := range view.arrays() {
		*a = a.Borrow(a.Layout)
	}
	view.window = min(s.window, keys)
	return &view
}

// Close frees s. It is safe twice, and on nil.
func (s *Step) Close() error {
	if s != nil {
		for _, a := range s.arrays() {
			a.Close()
		}
	}
	return nil
}

func (s *Step) arrays() []*core.Array { return []*core.Array{&s.table, &s.spans, &s.positions} }

// in holds s for a call.
func (s *Step) in(c *core.Call) decode.Step {
	if s == nil || s.pages == 0 {
		c.Fail(errs.Argument("step is nil, or was not made by NewStep"))
		return decode.Step{}
	}
	if s.window < 1 {
		c.Fail(errs.Argument("step has a window of %d keys", s.window))
	}
	return decode.Step{Table: c.In("step", s.table), Spans: c.In("step", s.spans), Pages: s.pages, PageSize: s.pageSize, Window: s.window}
}
