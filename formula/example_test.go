package formula_test

import (
	"fmt"

	"github.com/edgewise-go/edgewise/formula"
)

func ExampleFormula_Eval() {
	huber := formula.MustParse(`func(x, delta) { return where(abs(x) <= delta, x*x/2, delta*(abs(x) - delta/2)) }`)
	fmt.Println(huber.Eval(-3, 1))
	// Output: 2.5 [-1 2] <nil>
}

func ExampleParse() {
	_, err := formula.Parse(`func(x) { return x^2 }`)
	fmt.Println(err)
	// Output: formula.Parse: column 19: a formula has no ^: use pow(x, y): invalid argument
}
