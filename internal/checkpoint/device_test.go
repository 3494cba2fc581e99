package checkpoint_test

import (
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/core"
)

func TestGatherAndRestoreAnyLayout(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s, values := (*core.Stream)(c.H), c.Random(6)
		for _, layout := range gputest.Layouts() {
			from, to := checkpoint.Arrays{}, checkpoint.Arrays{}
			checkpoint.Add(from, "x", gputest.Input[float64](c, layout, values, 2, 3))
			checkpoint.Add(from, "state.n", gputest.Input[int32](c, layout, []float64{1<<31 - 1}))
			x, n := gputest.Output[half.BFloat16](c, layout, nil, 2, 3), gputest.Output[int32](c, layout, nil)
			checkpoint.Add(to, "x", x)
			checkpoint.AddAll(to, "state.", map[string]*dense.Tensor[int32]{"n": n})
			c.Must(to.Restore(s, must(from.Gather(s))))
			gputest.Equal(c, x, values)
			gputest.Equal(c, n, []float64{1<<31 - 1})

			checkpoint.Add(to, "x", x)
			if _, err := to.Gather(s); err == nil || !strings.Contains(err.Error(), "two tensors have this name") {
				c.Errorf("with one name twice: %v", err)
			}
		}
	})
}

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}
