package train

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// digest tells data sets apart. What goes into it is part of the checkpoint format.
type digest struct{ hash hash.Hash }

func newDigest() digest { return digest{sha256.New()} }

func (d digest) String() string { return fmt.Sprintf("%x", d.hash.Sum(nil)[:16]) }

func addNumbers[N int32 | int64 | float32 | float64](d digest, lists ...[]N) {
	for _, list := range lists {
		_, _ = fmt.Fprintf(d.hash, "%d:", len(list)) // A hash takes every write.
		for chunk := range slices.Chunk(list, 1<<14) {
			_ = binary.Write(d.hash, binary.LittleEndian, chunk)
		}
	}
}

func (d digest) addNames(names []string) { _, _ = fmt.Fprintf(d.hash, "%+q", names) }

func (d digest) addMatrix(m *hostcsr.Matrix[float32]) {
	rowPtr, colIdx, values := m.Raw()
	addNumbers(d, rowPtr, colIdx)
	addNumbers(d, values)
}

// addNeighbors hashes the nodes in pieces, on all threads.
func (d digest) addNeighbors(n *dataset.Neighbors) {
	const nodesInPiece = 1 << 16
	sums := make([]string, (n.Nodes()+nodesInPiece-1)/nodesInPiece)
	parallel.For(n.Nodes(), nodesInPiece, func(lo, hi int) {
		sum := newDigest()
		addNumbers(sum, n.Offsets[lo:hi])
		addNumbers(sum, n.Sources[n.Offsets[lo]:n.Offsets[hi]])
		sums[lo/nodesInPiece] = sum.String()
	})
	d.addNames(sums)
}

// addFeatures hashes dense features in pieces, on all threads, and adds the pieces' digests.
func (d digest) addFeatures(x *dataset.Features) {
	if x != nil && x.Sparse == nil {
		d.addNames(pieceDigests(x, 0, nil))
		return
	}
	_, cols := x.Dims()
	addNumbers(d, []int32{int32(cols)})
	if x != nil {
		d.addMatrix(x.Sparse)
	}
}

// piece is the number of dense values that are hashed together.
const piece = 1 << 20

// pieceDigests returns those of the values of x from the given one on. The last piece ends with tail.
func pieceDigests(x *dataset.Features, first int, tail []float32) []string {
	count := storedCount(x) - first
	sums := make([]string, (count+piece-1)/piece)
	parallel.For(count, piece, func(lo, hi int) {
		sum, values := newDigest(), storedRange(x, first+lo, first+hi, nil)
		if hi == count {
			values = append(slices.Clip(values), tail...)
		}
		addNumbers(sum, values)
		sums[lo/piece] = sum.String()
	})
	return sums
}

func (d digest) addTargets(targets *dataset.Dense) {
	if targets != nil {
		addNumbers(d, targets.Values)
	}
}

// featureHash is [digest.addFeatures], except for shards and in the migration of version 1.
type featureHash func(digest, *dataset.Features)

// digests returns that of g's edges, and that of all its data.
func (d *description) digests(g *dataset.Graph, addFeatures featureHash) (edges, data string) {
	sum := digestEdges(g)
	edges = sum.String()
	addFeatures(sum, g.Features)
	sum.addNames(d.Labels)
	addNumbers(sum, g.Labels, g.Train, g.Val, g.Test)
	sum.addTargets(g.Targets)
	return edges, sum.String()
}

// digestCollection returns that of all the data of c.
func (d *description) digestCollection(c *dataset.Collection, addFeatures featureHash) string {
	sum := newDigest()
	sum.addMatrix(c.Adjacency)
	addFeatures(sum, asFeatures(c.Features))
	sum.addNames(slices.Concat(d.Labels, d.Kinds))
	addNumbers(sum, c.GraphOf, c.Labels)
	if sum.addTargets(c.Targets); hasSplit(c) {
		addNumbers(sum, c.Train, c.Val, c.Test)
	}
	if d.Sizes.EdgeFeatures > 0 {
		sum.addFeatures(asFeatures(c.EdgeFeatures))
	}
	return sum.String()
}

// digestEdges starts a digest with g's edges and their relations.
func digestEdges(g *dataset.Graph) digest {
	d := newDigest()
	if g.Neighbors != nil {
		d.addNeighbors(g.Neighbors)
	} else {
		d.addMatrix(g.Adjacency)
	}
	r := cmp.Or(g.Relations, new(dataset.Relations))
	addNumbers(d, r.Source, r.Target, r.Relation)
	d.addNames(r.Names)
	return d
}

// digestNodes returns that of the nodes' ids, which without names are their numbers.
func digestNodes(g *dataset.Graph) string {
	d := newDigest()
	for node := range g.Nodes() {
		name := strconv.Itoa(node)
		if len(g.NodeNames) > 0 {
			name = g.NodeNames[node]
		}
		_, _ = fmt.Fprintf(d.hash, "%d:%s", len(name), name)
	}
	return d.String()
}
