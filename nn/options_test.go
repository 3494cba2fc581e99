package nn_test

import (
	"errors"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
)

func TestTheDeviationOfAnEmbedding(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		usual := nn.NewEmbedding(newModel(c, 1), "e", 5, 3, nn.EmbeddingOptions{}).Weight.Value
		narrow := nn.NewEmbedding(newModel(c, 1), "e", 5, 3, nn.EmbeddingOptions{Deviation: 0.25}).Weight.Value
		want := gputest.Values(c, usual)
		floats.Scale(0.25, want)
		gputest.Equal(c, narrow, want)
		if narrow.Size(0) != 5 || narrow.Size(-1) != 3 || narrow.Size(2) != 0 {
			c.Errorf("the shape is %v", narrow.Shape())
		}
	})
}

func TestAnUnknownAggregatorIsRefused(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m := newModel(c, 1)
		if l := nn.NewSAGE(m, "s", 2, 2, nn.SAGEOptions{Aggregator: 7}); l != nil || !errors.Is(m.Err(), handle.ErrArgument) {
			c.Errorf("got %v and %v", l, m.Err())
		}
	})
}
