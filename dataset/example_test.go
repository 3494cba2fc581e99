package dataset_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/dataset"
)

func ExampleLoad() {
	g, err := dataset.Load("testdata/tiny", dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.Nodes(), "nodes,", g.Adjacency.Entries(), "entries,", g.Classes, "classes")
	fmt.Println("labels", g.Labels, "train", g.Train, "test", g.Test)
	// Output:
	// 3 nodes, 6 entries, 2 classes
	// labels [0 -1 1] train [0] test [2]
}

func ExampleGenerate() {
	g, err := dataset.Generate(1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.Features.Dims())
	fmt.Println(len(g.Train), len(g.Val), len(g.Test))
	// Output:
	// 2000 200
	// 200 500 1300
}

func ExampleCollection_Batch() {
	c, err := dataset.LoadCollection("testdata/collection", dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	batch, err := c.Batch([]int32{1, 0})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("graph of each node", batch.GraphOf, "labels", batch.Labels, "named", batch.LabelNames)
	// Output: graph of each node [0 0 0 1 1] labels [0 1] named [-1 1]
}
