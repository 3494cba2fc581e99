package train_test

import (
	"context"
	"fmt"
	"os"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/train"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ExampleClassifyNodes() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	g := must(dataset.Generate(1)) // or dataset.Load

	settings := must(train.Recipe("gcn"))
	settings.Epochs = 50
	result := must(train.ClassifyNodes(context.Background(), h, g, settings, train.Options{}))
	fmt.Println("above 0.7:", result.Best.TestAccuracy > 0.7)
	// Output: above 0.7: true
}

func ExamplePredictor() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	g, dir := must(dataset.Generate(1)), must(os.MkdirTemp("", "run"))
	defer os.RemoveAll(dir)
	settings := must(train.Recipe("gcn"))
	settings.Epochs = 30
	must(train.ClassifyNodes(context.Background(), h, g, settings, train.Options{Dir: dir}))

	p := must(train.NewPredictor(h, dir, g, train.PredictOptions{}))
	defer p.Close()

	// A new paper, of whose words none is known, cites paper 7.
	paper, cited := train.Node{ID: "new"}, train.Node{ID: "7"}
	err := p.Add([]train.NewNode{{ID: paper.ID, Matrix: make([]float32, 200)}}, []train.NewEdge{{Source: paper, Target: cited}})
	if err != nil {
		panic(err)
	}
	rows := must(p.Predict(paper, cited))
	fmt.Println(len(p.Labels()), "probabilities each; the same class:", floats.MaxIdx(rows[0]) == floats.MaxIdx(rows[1]))
	// Output: 5 probabilities each; the same class: true
}
