package train_test

import (
	"context"
	"fmt"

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
