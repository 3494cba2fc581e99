// Gen writes the assembly of packages simd and num. It is a module of its own so
// that users of the library do not depend on avo.
//
// A routine is written once, for a [machine], which is AVX2 or NEON.
//
// Every kernel has one signature for both element types: pointers are *byte,
// strides and widths are in bytes, and alpha and beta are float64.
package main

import (
	"flag"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
)

func main() {
	ConstraintExpr("!purego")
	flag.Parse()
	if onAMD64 = strings.HasSuffix(flag.Lookup("out").Value.String(), "_amd64.s"); onAMD64 {
		cpu = newAVX2()
	} else {
		cpu = newNEON()
	}
	if flag.Lookup("pkg").Value.String() == "num" {
		conversions()
	} else {
		loops()
	}
	pass.Compile = cpu.compiler()
	Generate()
}

func loops() {
	for _, t := range []elem{f32, f64} {
		spmm(t)
		dots(t)
		gemm(t)
		packColumns(t)
		leakyDots(t)
		leakySums(t)
		leaks(t)
		arithmetic(t)
		rowLoops(t)
		distances(t)
	}
	packRows()
	functions()
	philox()
	entryWords()
}
