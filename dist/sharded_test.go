package dist_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
	"github.com/edgewise-go/edgewise/train"
)

// The shards of so many rows of this width start within the generator's blocks.
const tableRows, tableWidth = 11, 3

// lookup is a table, and a scale of which each rank has a copy.
type lookup struct {
	*nn.Model[float64]
	table     *nn.Embedding[float64]
	scale     *nn.Param[float64]
	optimizer *optim.Optimizer
	group     *dist.Group
}

func newLookup(c *gputest.Case, g *dist.Group, seed uint64) lookup {
	l := lookup{Model: sparsetest.Own(c, nn.NewModel[float64](c.H, seed), nil), group: g}
	l.table = nn.NewEmbedding(l.Model, "table", tableRows, tableWidth, nn.EmbeddingOptions{Sparse: true, ShardOver: g})
	l.scale = l.NewParam("scale", nn.Glorot[float64], 1, tableWidth)
	// The norm is always clipped, so a rank that went by its own rows would take other steps.
	o, err := optim.NewSGD(c.H, []optim.Group[float64]{{Params: l.Params()}}, optim.SGDOptions{Rate: 1, Momentum: 0.5, Clip: optim.Clip{Norm: 0.1}})
	l.optimizer = sparsetest.Own(c, o, err)
	return l
}

func (l lookup) step(c *gputest.Case, ids []float64) error {
	t := autograd.NewTape(c.H, autograd.Options{})
	defer t.Close()
	list := gputest.Input[int32](c, gputest.Contiguous, append([]float64{}, ids...), len(ids))
	if l.group != nil && len(ids) == 2 { // Padding changes nothing.
		padded := autograd.Padded(t, autograd.FromSlice(t, []int32{int32(ids[0]), int32(ids[1]), 5}, 3), autograd.Indices(t, []int32{2}))
		padded.Keep()
		list = padded.Value()
	}
	y := autograd.Mul(t, l.table.Forward(t, list), l.scale.Var(t))
	if err := t.Backward(autograd.Sum(t, autograd.Mul(t, y, y))); err != nil {
		return err
	}
	return cmp.Or(dist.AllReduce(c.H, l.scale.Grad, l.scale.Grad, l.group, dist.Sum), l.optimizer.Step(c.H))
}

// wantRowsOf compares l with its part of a whole model.
func (l lookup) wantRowsOf(c *gputest.Case, whole lookup) {
	c.Helper()
	lo, hi := l.group.Rank()*tableRows/l.group.Size(), (l.group.Rank()+1)*tableRows/l.group.Size()
	for _, pair := range [][2]*dense.Tensor[float64]{{l.table.Weight.Value, whole.table.Weight.Value.Slice(0, lo, hi)}, {l.scale.Value, whole.scale.Value}} {
		got, want := gputest.Values(c, pair[0]), gputest.Values(c, pair[1])
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return max(a-b, b-a) < 1e-12 }) {
			c.Errorf("got %v, want %v", got, want)
		}
	}
}

func checkShardedTable(c *gputest.Case, g *dist.Group) {
	whole, shard := newLookup(c, nil, 1), newLookup(c, g, 1)
	lists := [][]float64{{10, 0, 3, 3, 7}, nil, {3, 10}}
	steps := func(models ...lookup) {
		for turn := range lists {
			var all [][]float64
			for rank := range g.Size() {
				all = append(all, lists[(turn+rank)%len(lists)])
			}
			c.Must(whole.step(c, slices.Concat(all...)))
			for _, m := range models {
				c.Must(m.step(c, all[g.Rank()]))
				m.wantRowsOf(c, whole)
			}
		}
	}
	steps(shard)

	// Each rank has a folder of its own, and only the first one's is used.
	dir := c.TempDir()
	weights, state := filepath.Join(dir, "weights"), filepath.Join(dir, "state")
	c.Must(cmp.Or(shard.Save(weights), train.Save(c.H, state, shard.Model, shard.optimizer, map[string]string{"epoch": "1"})))
	files, err := os.ReadDir(dir)
	if c.Must(err); len(files) != map[bool]int{true: 2}[g.Rank() == 0] {
		c.Errorf("the folder of rank %d holds %v", g.Rank(), files)
	}
	if alone := newLookup(c, nil, 2); g.Rank() == 0 {
		c.Must(alone.Load(weights))
		alone.wantRowsOf(c, whole)
	}
	loaded, resumed := newLookup(c, g, 2), newLookup(c, g, 3)
	c.Must(loaded.Load(weights))
	loaded.wantRowsOf(c, whole)
	metadata, err := train.Restore(c.H, state, resumed.Model, resumed.optimizer)
	if c.Must(err); metadata["epoch"] != "1" {
		c.Errorf("the metadata is %v", metadata)
	}
	steps(shard, resumed)

	other := sparsetest.Own(c, nn.NewModel[float64](c.H, 1), nil)
	nn.NewEmbedding(other, "table", tableRows+1, tableWidth, nn.EmbeddingOptions{ShardOver: g})
	other.NewParam("scale", nil, 1, tableWidth)
	o, err := optim.NewAdam(c.H, []optim.Group[float64]{{Params: slices.Concat(shard.Params(), other.Params())}}, optim.AdamOptions{})
	ofBoth := sparsetest.Own(c, o, err)
	for _, bad := range []struct {
		err  error
		want string
	}{
		{shard.step(c, []float64{0, float64(tableRows * (g.Rank() % 2))}), "rank 1: ids[1] is 11, and there are 11"},
		{dist.SumSparse(c.H, shard.table.Weight.SparseGrad, g), "sharded table"},
		{other.Load(weights), "table.weight is 11x3 in the file, want 12x3"},
		{train.Save(c.H, state, shard.Model, ofBoth, nil), "table.weight#2.first_moment is of a sharded table that is not in the model"},
		{loaded.LoadPyG(weights), "table.weight is sharded"},
		{loaded.Load(filepath.Join(dir, "missing")), "missing"},
		{shard.Save(filepath.Join(dir, "no folder", "weights")), "no folder"},
	} {
		if !strings.Contains(fmt.Sprint(bad.err), bad.want) {
			c.Errorf("got %v, want %q", bad.err, bad.want)
		}
	}
	steps(shard)
}
