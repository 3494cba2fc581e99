package nn_test

import (
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/nn"
)

func TestGradientsAreSummedAndNeverStale(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m := newModel(c, 1)
		table, other := nn.NewEmbedding(m, "table", 3, 1, nn.EmbeddingOptions{}), m.NewParam("other", nil)
		ids := gputest.Input[int32](c, gputest.Transposed, []float64{2, 0, 2, 2}, 2, 2)
		t := newTape(c, autograd.Options{})
		c.Must(t.Backward(autograd.Sum(t, autograd.Add(t, table.Forward(t, ids), table.Forward(t, ids)))))
		gputest.Equal(c, table.Weight.Grad, []float64{2, 0, 6})
		t = newTape(c, autograd.Options{})
		c.Must(t.Backward(other.Var(t)))
		gputest.Equal(c, table.Weight.Grad, []float64{0, 0, 0})
	})
}
