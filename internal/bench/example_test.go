package bench_test

import (
	"fmt"

	"github.com/edgewise-go/edgewise/internal/bench"
)

func ExampleOptions_Check() {
	fmt.Println(bench.Options{Suite: "spmm", Widths: []int{16, 64}}.Check())
	fmt.Println(bench.Options{Suite: "train", Widths: []int{16}}.Check())
	// Output:
	// <nil>
	// the suite train takes no widths: invalid argument
}
