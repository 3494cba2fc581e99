package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/train"
)

// writeShards writes a graph to the folder whole, and to shardR with only the features of rank R. The
// first half of the rows hold 0 and 1, so a rank that went by its own would scale them otherwise.
func writeShards[T dense.Float](nodes, width, ranks int) {
	r, values := rand.New(rand.NewPCG(3, 4)), make([]float64, nodes*width)
	edges, labels := "source,target\n", "node,label,split\n"
	for i := range nodes {
		for j := range width {
			if values[i*width+j] = float64(r.IntN(2)); 2*i >= nodes {
				values[i*width+j] = float64(3*(j%4)+i%2) + r.NormFloat64()
			}
		}
		edges += fmt.Sprintf("%d,%d\n%[1]d,%[3]d\n", i, (i+2)%nodes, r.IntN(nodes))
		labels += fmt.Sprintf("%d,%d,%s\n", i, i%2, []string{"train", "train", "val", "test", ""}[i%5])
	}
	write := func(dir, name string, lo, hi int) {
		var features bytes.Buffer
		must(0, npy.Write(&features, gputest.Round[T](values[lo*width:hi*width]), hi-lo, width))
		must(0, os.MkdirAll(dir, 0o755))
		for name, text := range map[string]string{"edges.csv": edges, "nodes.csv": labels, name: features.String()} {
			must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		}
	}
	write("whole", "features.npy", 0, nodes)
	for rank := range ranks {
		lo := nodes * rank / ranks
		write(fmt.Sprint("shard", rank), fmt.Sprintf("features.from-%d-of-%d.npy", lo, nodes), lo, nodes*(rank+1)/ranks)
	}
}

const smallSteps = " -fanout 3,2 -optimizer sgd -rate 0.01 "

func TestShardsGiveTheRunOfOneProcess(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		alone := "train -device " + c.H.Backend().String()
		c.Run("resumed on other ranks", func(c *gputest.Case) {
			c.Chdir(c.TempDir())
			writeShards[float32](101, 12_000, 3) // The digest has two pieces, of which the first lies in all shards.
			flags := smallSteps + "-model gcn -hidden 4 -batch 20"
			succeed(c, alone+flags+" -data whole -epochs 3 -out one")
			succeedOn(c, 3, flags+" -shard -data shard$RANK -epochs 1 -out many")
			succeedOn(c, 2, "-shard -data whole -resume -epochs 2 -out many")
			succeed(c, alone+" -data whole -resume -epochs 3 -out many")
			wantSameRun(c, "many", "one", 1e-5)
		})
		c.Run("half precision and the recipe for the data", func(c *gputest.Case) {
			c.Chdir(c.TempDir())
			writeShards[half.Float16](200, 130, 2)
			flags := smallSteps + "-epochs 2"
			succeed(c, alone+flags+" -data whole -out one")
			succeedOn(c, 2, flags+" -shard -data shard$RANK -out many")
			wantSameRun(c, "many", "one", 1e-5)
			if many, one := must(train.Inspect("many")).Settings, must(train.Inspect("one")).Settings; !reflect.DeepEqual(many, one) {
				c.Errorf("the ranks choose %+v, and one process %+v", many, one)
			}
			writeShards[float32](200, 130, 2)
			if output, err := trainOn(c, 2, "-shard -data shard$RANK -resume -epochs 3 -out many").CombinedOutput(); err == nil || strings.Count(string(output), "trained on other data") != 1 {
				c.Errorf("with other features the job ends with %v:\n%s", err, output)
			}
		})
		c.Run("learned embeddings", func(c *gputest.Case) {
			c.Chdir(c.TempDir())
			writeShards[float32](101, 1, 1)
			c.Must(os.Remove("whole/features.npy"))
			flags := " -data whole -fanout 3,2 -optimizer sgd -rate 0.5 -clip 0.05 -model gcn -hidden 4 -batch 20" // The last batch is one node.
			succeed(c, alone+flags+" -epochs 3 -out one")
			succeedOn(c, 3, flags+" -shard -epochs 1 -out many")
			succeedOn(c, 2, "-shard -data whole -resume -epochs 3 -out many")
			wantSameRun(c, "many", "one", 1e-5)
		})
		c.Run("a rank without rows", func(c *gputest.Case) {
			c.Chdir(c.TempDir())
			writeShards[float32](2, 3, 3)
			succeed(c, alone+smallSteps+"-data whole -epochs 2 -out one")
			succeedOn(c, 3, smallSteps+"-shard -data shard$RANK -epochs 2 -out many")
			wantSameRun(c, "many", "one", 1e-5)
		})
	})
}
