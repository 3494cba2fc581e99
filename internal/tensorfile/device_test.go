package tensorfile_test

import (
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/tensorfile"
)

func TestGatherAndRestoreAnyLayout(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s, values := (*core.Stream)(c.H), c.Random(6)
		for _, layout := range gputest.Layouts() {
			from, to := tensorfile.Arrays{}, tensorfile.Arrays{}
			tensorfile.Add(from, "x", gputest.Input[float64](c, layout, values, 2, 3))
			tensorfile.Add(from, "state.n", gputest.Input[int32](c, layout, []float64{1<<31 - 1}))
			x, n := gputest.Output[half.BFloat16](c, layout, nil, 2, 3), gputest.Output[int32](c, layout, nil)
			tensorfile.Add(to, "x", x)
			tensorfile.AddAll(to, "state.", map[string]*dense.Tensor[int32]{"n": n})
			c.Must(to.Restore(s, must(from.Gather(s))))
			gputest.Equal(c, x, values)
			gputest.Equal(c, n, []float64{1<<31 - 1})

			tensorfile.Add(to, "x", x)
			if _, err := to.Gather(s); err == nil || !strings.Contains(err.Error(), "two tensors have this name") {
				c.Errorf("with one name twice: %v", err)
			}
		}
	})
}
