package sample_test

import (
	"errors"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sample"
)

func mappedGraph(c *gputest.Case, path string, options sample.GraphOptions) *sample.Graph[float64] {
	c.Helper()
	g, err := sample.MapGraph[float64](c.H, path, options)
	return sparsetest.Own(c, g, err)
}

const storedGraph = "testdata/graph-v1.safetensors"

// storedEdges are those of storedGraph, which has its weights in float32.
var storedEdges = hostcsr.TypedEdges{
	Sources: 4, Targets: 4, Relations: 2, NodeType: []int32{0, 0, 1, 1}, Sum: true,
	Source: []int32{2, 3, 2, 0, 1}, Target: []int32{0, 0, 0, 3, 3}, Relation: []int32{0, 0, 0, 1, 1},
	Weight: []float64{0.5, 2, 3, 4, 5}, Time: []float64{7, 3, 5, math.Inf(-1), 1},
}

func TestAGraphOfVersion1Opens(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		j := job{edges: storedEdges, nodes: []int32{0, 3, 0}, loader: sample.LoaderOptions{Fanout: []int{2, 2}, Batch: 3, Times: []float64{6, 1, 9}}}
		got := j.run(c, mappedGraph(c, storedGraph, j.graph))
		if j.checkBatch(c, got[0]); !reflect.DeepEqual(got, j.run(c, typedGraphOf(c, j.edges, j.graph))) {
			c.Errorf("the batches are %+v", got)
		}
	})
}

func TestASavedMatrixDrawsTheSameInEveryPlace(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, nodes := range []int{0, 200} {
			g, seeds, path := graphOf(c, skewed[float64](c, nodes, true), sample.GraphOptions{}), some(nodes, nodes/9), filepath.Join(c.TempDir(), "graph")
			c.Must(g.Save(path))
			for name, place := range places {
				if !reflect.DeepEqual(drawn(c, mappedGraph(c, path, sample.GraphOptions{Place: place}), seeds, []int{4, 4}, 1), drawn(c, g, seeds, []int{4, 4}, 1)) {
					c.Errorf("on the %s the batch differs", name)
				}
			}
		}
	})
}

func TestADamagedGraphIsAnError(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		path := filepath.Join(c.TempDir(), "graph")
		refused := func(want string) {
			c.Helper()
			if g, err := sample.MapGraph[float64](c.H, path, sample.GraphOptions{}); g != nil || !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), want) {
				c.Fatalf("got %v, want an error with %q", err, want)
			}
		}
		refused(path)
		content, err := os.ReadFile(storedGraph)
		c.Must(err)
		unchecked := strings.Index(string(content), "edgewise.crc32") // A file may lack that key.
		for i := range content {
			c.Must(os.WriteFile(path, content[:i], 0o600))
			refused(path)
			if changed := slices.Clone(content); i < unchecked || i >= unchecked+len("edgewise.crc32") {
				changed[i] ^= 0x10
				c.Must(os.WriteFile(path, changed, 0o600))
				refused(path)
			}
		}

		// These have the right checksum.
		set := func(name string, values ...int32) func(tensorfile.File) {
			return func(f tensorfile.File) { f.Tensors[name] = tensorfile.New(values, len(values)) }
		}
		for want, changes := range map[string][]func(tensorfile.File){
			"use a newer Edgewise":  {func(f tensorfile.File) { f.Metadata["edgewise.graph"] = "2" }},
			"no file of Graph.Save": {func(f tensorfile.File) { clear(f.Metadata) }},
			"metadata are damaged":  {func(f tensorfile.File) { f.Metadata["relations"] = "two" }},
			"do not suit":           {func(f tensorfile.File) { f.Metadata["listed"] = "false" }, func(f tensorfile.File) { delete(f.Tensors, "relation") }},
			"has no tensor":         {set("other"), set("time", 1, 2, 3, 4, 5)},
			"its degrees are":       {set("degree", 6, -1, 0, 0), func(f tensorfile.File) { delete(f.Tensors, "degree") }},
			"do not all have":       {set("degree", math.MaxInt32, math.MaxInt32, 7, 0), set("edge", 0), set("relation"), set("source")},
			"do not divide":         {set("first_of_type"), set("first_of_type", 0, 3), set("first_of_type", 0, 5, 4), set("first_of_type", 1, 4)},
			"out of order or out of range": {
				set("source", 3, 2, 4, 0, 1), set("source", 3, 2, -1, 0, 1), set("relation", 0, 1, 0, 1, 1), set("relation", 0, 0, 0, 1, 2), set("edge", 0, 1, 2, 3, 5),
				func(f tensorfile.File) { tensorfile.Values[float64](f.Tensors["time"])[0] = math.NaN() },
				func(f tensorfile.File) { tensorfile.Values[float64](f.Tensors["time"])[0] = 6 },
			},
		} {
			for _, change := range changes {
				f, err := tensorfile.Read(storedGraph)
				c.Must(err)
				change(f)
				c.Must(tensorfile.Write(path, f))
				refused(want)
			}
		}
	})
}

func TestAGraphWhoseFileChangesInUseIsAnError(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("other systems keep a mapped file from shrinking, and QEMU leaves out the address of a bus error")
	}
	gputest.Run(t, func(c *gputest.Case) {
		path := filepath.Join(c.TempDir(), "graph")
		c.Must(graphOf(c, stars[float64](c, 3000, 9), sample.GraphOptions{}).Save(path))
		g := mappedGraph(c, path, sample.GraphOptions{Place: sample.Host, KeepLoops: true})
		for _, test := range []struct {
			content []byte
			want    string
		}{{slices.Repeat([]byte{0x7f}, 1<<17), "has changed"}, {nil, "cut short"}} {
			c.Must(os.WriteFile(path, test.content, 0o600))
			if _, err := g.Sample(c.H, some(3000, 3000), []int{2}, 0); err == nil || !strings.Contains(err.Error(), test.want) {
				c.Errorf("got %v, want an error with %q", err, test.want)
			}
		}
	})
}

// inPieces cuts a list, and has change see each piece on its way.
func inPieces(e hostcsr.TypedEdges, change func(pass int, piece *hostcsr.TypedEdges) error) iter.Seq2[hostcsr.TypedEdges, error] {
	const size = 100
	pass := 0
	return func(yield func(hostcsr.TypedEdges, error) bool) {
		pass++
		for lo := 0; lo < len(e.Source); lo += size {
			piece, hi := e, min(lo+size, len(e.Source))
			piece.Source, piece.Target = slices.Clone(e.Source[lo:hi]), slices.Clone(e.Target[lo:hi])
			if err := change(pass*min(lo, 1), &piece); !yield(piece, err) {
				return
			}
		}
	}
}

func TestAGraphFromPieces(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		a, seeds := skewed[float64](c, 200, false), some(200, 30)
		e, want := listOf(a), drawn(c, graphOf(c, a, sample.GraphOptions{}), seeds, []int{4, 4}, 1)
		build := func(change func(int, *hostcsr.TypedEdges) error) (*sample.Graph[float64], error) {
			return sample.BuildGraph[float64](c.H, inPieces(e, change), sample.GraphOptions{})
		}
		check := func(change func(int, *hostcsr.TypedEdges) error) {
			c.Helper()
			g, err := build(change)
			path := filepath.Join(c.TempDir(), "graph")
			c.Must(sparsetest.Own(c, g, err).Save(path))
			if got := drawn(c, mappedGraph(c, path, sample.GraphOptions{}), seeds, []int{4, 4}, 1); !reflect.DeepEqual(got, want) {
				c.Errorf("the batch is %v, want %v", got, want)
			}
		}
		check(func(int, *hostcsr.TypedEdges) error { return nil })

		for want, change := range map[string]func(pass int, piece *hostcsr.TypedEdges) error{
			"EOF":               func(pass int, _ *hostcsr.TypedEdges) error { return []error{nil, nil, io.EOF}[pass] },
			"the pieces differ": func(pass int, e *hostcsr.TypedEdges) error { e.Sum = pass == 1; return nil },
			"having weights": func(pass int, e *hostcsr.TypedEdges) error {
				e.Weight = [][]float64{nil, nil, make([]float64, len(e.Source))}[pass]
				return nil
			},
			"had other edges": func(pass int, e *hostcsr.TypedEdges) error { e.Target[0] *= int32(1 - pass/2); return nil },
			"the second time": func(pass int, e *hostcsr.TypedEdges) error {
				e.Source, e.Target = e.Source[pass/2:], e.Target[pass/2:]
				return nil
			},
		} {
			if _, err := build(change); err == nil || !strings.Contains(err.Error(), want) {
				c.Errorf("got %v, want an error with %q", err, want)
			}
		}

		// Past the limit only the edges' numbers are lost.
		defer func(limit int64) { *sample.MostNumbered = limit }(*sample.MostNumbered)
		*sample.MostNumbered, want.Blocks[0].Edges, want.Blocks[1].Edges = 100, nil, nil
		check(func(_ int, e *hostcsr.TypedEdges) error {
			slices.Reverse(e.Source)
			slices.Reverse(e.Target)
			return nil
		})
	})
}
