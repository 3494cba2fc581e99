package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/npy"
)

// writeBinaryOGB writes a set to the folder set. Some of its edges are loops, and some repeat.
func writeBinaryOGB(nodes, edges, width int) {
	r, ends, labels, features := rand.New(rand.NewPCG(5, 6)), make([]int32, 2*edges), make([]float32, nodes), make([]float32, nodes*width)
	for k := range ends {
		ends[k] = r.Int32N(int32(nodes - 1))
	}
	var splits [3]string
	for node := range nodes {
		labels[node], splits[node%3] = float32(node%2), splits[node%3]+fmt.Sprintln(node)
		for j := range width {
			features[node*width+j] = labels[node] + 3*r.Float32()
		}
	}
	must(0, os.MkdirAll("set/raw", 0o755))
	must(0, os.MkdirAll("set/split/time", 0o755))
	for k, name := range []string{"train", "valid", "test"} {
		must(0, os.WriteFile("set/split/time/"+name+".csv", []byte(splits[k]), 0o644))
	}
	var data, answers bytes.Buffer
	z := zip.NewWriter(&data)
	must(0, npy.Write(must(z.Create("edge_index.npy")), ends, 2, edges))
	must(0, npy.Write(must(z.Create("num_nodes_list.npy")), []int32{int32(nodes)}, 1))
	must(0, npy.Write(must(z.Create("node_feat.npy")), features, nodes, width))
	must(0, os.WriteFile("set/raw/data.npz", must(&data, z.Close()).Bytes(), 0o644))
	z = zip.NewWriter(&answers)
	must(0, npy.Write(must(z.Create("node_label.npy")), labels, nodes, 1))
	must(0, os.WriteFile("set/raw/node-label.npz", must(&answers, z.Close()).Bytes(), 0o644))
}

func TestAGraphPastTheLimitOfAMatrixGivesTheSameRun(t *testing.T) {
	limit := coo.LargeGraph
	defer func() { coo.LargeGraph = limit }()
	gputest.Run(t, func(c *gputest.Case) {
		c.Chdir(c.TempDir())
		writeBinaryOGB(40, 200, 3)
		on := " -data set -device " + c.H.Backend().String()
		for k, flags := range []string{"-model sage", "-model gcn", "-model gcn -directed -dtype bf16", "-model gat"} {
			flags, matrix, large := on+smallSteps+"-hidden 4 -batch 5 "+flags, fmt.Sprint("matrix", k), fmt.Sprint("large", k)
			coo.LargeGraph = limit
			succeed(c, "train"+flags+" -epochs 2 -out "+matrix)
			want := succeed(c, "predict"+on+" -checkpoint "+matrix)

			coo.LargeGraph = 150
			succeed(c, "train"+flags+" -epochs 1 -out "+large)
			succeed(c, "train"+on+" -resume -epochs 2 -place host -out "+large)
			wantSameRun(c, large, matrix, 0)
			if got := succeed(c, "predict"+on+" -checkpoint "+large); got != want || strings.Count(got, "\n") != 41 {
				c.Errorf("%s predicts\n%s\nwant\n%s", flags, got, want)
			}
		}
		wantFailure(c, "train"+on, "its 400 entries are past the limit of 150 for a matrix: train on its nodes with -fanout")
		wantFailure(c, "train"+on+smallSteps+"-model rgcn", "too large for a matrix")
	})
}
