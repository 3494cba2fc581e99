package dense_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
)

func TestString(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		expect := func(x fmt.Stringer, head, elements string) {
			c.Helper()
			want := head + " on CUDA"
			if c.H.Backend() == handle.CPU {
				want = strings.TrimSpace(head + " on CPU\n" + elements)
			}
			if got := fmt.Sprint(x); got != want {
				c.Errorf("got\n%s\nwant\n%s", got, want)
			}
		}
		x := gputest.Input[float32](c, gputest.Stepped, []float64{1, 2, 3, 4, 5, 6.5}, 2, 3)
		expect(x, "float32[2 3]", "[[  1   2   3]\n [  4   5 6.5]]")
		expect(x.T().Index(0, 1), "float32[2]", "[2 5]")
		expect(x.Index(0, 1).Index(0, 2), "float32[]", "6.5")
		expect(x.Slice(1, 0, 0), "float32[2 0]", "")
		expect(x.Slice(1, 0, 1).Broadcast(2, 2, 1), "float32[2 2 1]", "[[[1]\n  [4]]\n\n [[1]\n  [4]]]")
		expect(x.Index(1, 0).Broadcast(1<<30, 2), "float32[1073741824 2]", "[[1 4]\n [1 4]\n [1 4]\n ...\n [1 4]\n [1 4]\n [1 4]]")
		counts := make([]float64, 1001)
		for i := range counts {
			counts[i] = float64(i)
		}
		expect(gputest.Input[int32](c, gputest.Contiguous, counts, 1001), "int32[1001]", "[   0    1    2 ...  998  999 1000]")
		rounded, err := dense.FromSlice(c.H, []half.BFloat16{dense.Round[half.BFloat16](257.5)}, 1)
		c.Must(err)
		expect(rounded, "half.BFloat16[1]", "[258]")

		c.Must(rounded.Close())
		recording, err := c.H.Capture(func(h *handle.Handle) error {
			fresh, err := dense.Zeros[float32](h, 1)
			if got := fresh.String(); !strings.HasPrefix(got, "float32[1] on ") || strings.Contains(got, "\n") {
				c.Errorf("under capture a new tensor is %q", got)
			}
			expect(x.Index(0, 0), "float32[3]", "[1 2 3]")
			c.Must(fresh.Close())
			return err
		})
		c.Must(err)
		c.Must(recording.Close())
		c.Must(core.Do((*core.Stream)(c.H), "a call", func(*core.Call) error { // The handle is locked here.
			expect(x.Index(0, 0), "float32[3]", "[1 2 3]")
			return nil
		}))
		for want, x := range map[string]fmt.Stringer{
			"half.BFloat16[1] (closed)": rounded, "is nil": (*dense.Tensor[int32])(nil), "not made": new(dense.Tensor[int32]), "shape mismatch": x.Reshape(7),
		} {
			if got := x.String(); !strings.Contains(got, want) {
				c.Errorf("got %q, want %q", got, want)
			}
		}
	})
}
