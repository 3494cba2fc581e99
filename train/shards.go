package train

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/job"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// What is found out about sharded features is what one process finds out about them all, so a run
// and its checkpoint do not depend on the shards. The functions here are collectives if they get one.

// shardOf returns nil unless g has sharded features.
func shardOf(g *dataset.Graph) *dataset.Shard {
	if g == nil || g.Features == nil {
		return nil
	}
	return g.Features.Shard
}

// groupOf returns one process for a group that is not of package dist. Its shard then lacks rows, and is refused.
func groupOf(shard *dataset.Shard) *dist.Group {
	g, _ := shard.Group.(*dist.Group)
	return g
}

func checkTakesShards(g *dataset.Graph, s recipe.Settings, options Options) error {
	switch shard, group := shardOf(g), options.Group; {
	case options.ShardEmbeddings && (s.Fanout == "" || recipe.ModelNamed(s.Model).Edges.Form == recipe.AsRelations):
		return errs.Argument("sharded embeddings need a fanout, and another model than rgcn")
	case options.ShardEmbeddings && g != nil && g.Features != nil:
		return errs.Argument("ShardEmbeddings is set, and the nodes have features in place of embeddings")
	case shard == nil:
	case s.Fanout == "":
		return errs.Argument("sharded features need a fanout, since without one each step takes the whole graph")
	case s.EdgeFeatures:
		return errs.Argument("sharded features cannot be joined with those of the edges: set edge-features to false")
	case groupOf(shard) != group:
		return errs.Argument("the features are sharded over another group than that of the options")
	}
	return nil
}

// checkShardedGraph is [checkGraph] for a graph whose features may be sharded.
func checkShardedGraph(g *dataset.Graph) (nodes int, err error) {
	shard := shardOf(g)
	if shard == nil {
		return checkGraph(g)
	}
	bare, own := *g, *g.Features
	bare.Features, own.Shard = nil, nil
	if nodes, err = checkGraph(&bare); err != nil {
		return 0, err
	}
	if g.NodeTypes != nil || own.Sparse != nil || own.Columns != nil || own.Names != nil {
		return 0, errs.Argument("sharded features must be a dense matrix, without Columns or Names, of one type of node")
	}
	starts, err := shardStarts(g.Features)
	if err != nil {
		return 0, err
	}
	rank := groupOf(shard).Rank()
	if all := starts[len(starts)-1]; shard.First != starts[rank] || shard.Nodes != all || all != nodes {
		return 0, errs.Shape("the shard of rank %d starts at node %d of %d, the ranks before it have %d rows and all have %d, and the graph has %d nodes",
			rank, shard.First, shard.Nodes, starts[rank], all, nodes)
	}
	return nodes, checkFeatures(&own, starts[rank+1]-starts[rank], "node", func(row int) string { return nodeName(g, shard.First+row) })
}

// shardStarts returns the rows before those of each rank, and then the number of all.
func shardStarts(x *dataset.Features) ([]int, error) {
	rows, cols := x.Dims()
	return (*job.Group)(groupOf(x.Shard)).Starts(fmt.Sprintf("its shard of %dx%d features", x.Shard.Nodes, cols), rows)
}

// allRows counts those of the other ranks too.
func allRows(x *dataset.Features) int {
	if x.Shard != nil {
		return x.Shard.Nodes
	}
	rows, _ := x.Dims()
	return rows
}

// sumOverShards replaces sums over the rows of x by those over the rows of all ranks.
func sumOverShards(x *dataset.Features, sums []float64) error {
	if x.Shard == nil {
		return nil
	}
	terms, err := job.AllGather((*job.Group)(groupOf(x.Shard)), fmt.Sprintf("adding up %d statistics of the features", len(sums)), sums...)
	clear(sums)
	for _, term := range terms {
		floats.Add(sums, term)
	}
	return err
}

// hashOf returns the hash for x. Of shards, the rank in whose rows a piece starts is sent the rest of it.
func hashOf(x *dataset.Features) (featureHash, error) {
	if x == nil || x.Shard == nil {
		return digest.addFeatures, nil
	}
	starts, err := shardStarts(x)
	if err != nil {
		return nil, err
	}
	_, cols := x.Dims()
	group, first := groupOf(x.Shard), x.Shard.First*cols
	head, parts := min((piece-first%piece)%piece, storedCount(x)), make([][]float32, group.Size())
	if head > 0 {
		parts[sort.SearchInts(starts, first/piece*piece/cols+1)-1] = storedRange(x, 0, head, nil)
	}
	if parts, err = dist.AllToAll(parts, group); err != nil {
		return nil, err
	}
	sums, err := (*job.Group)(group).Gather("hashing the features", strings.Join(pieceDigests(x, head, slices.Concat(parts...)), " "))
	return func(d digest, _ *dataset.Features) { d.addNames(strings.Fields(strings.Join(sums, " "))) }, err
}
