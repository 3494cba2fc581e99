// Gen writes the assembly of packages simd and num. It is a module of its own so
// that users of the library do not depend on avo.
//
// Every kernel has one signature for both element types: pointers are *byte,
// strides and widths are in bytes, and alpha and beta are float64.
package main

import (
	"flag"
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	vector = 32 // bytes of a register
	line   = 64 // bytes of a cache line
)

func main() {
	ConstraintExpr("!purego")
	if flag.Parse(); flag.Lookup("pkg").Value.String() == "num" {
		conversions()
	} else {
		loops()
	}
	pass.Compile = pass.Concat(pass.Compile, pass.FunctionPass(tidy))
	Generate()
}

// tidy runs once registers are allocated. It drops a move of a register to itself, and
// refuses a function that took more than the 16 of AVX2, which avo does not know.
func tidy(f *ir.Function) error {
	f.Nodes = slices.DeleteFunc(f.Nodes, func(n ir.Node) bool {
		i, ok := n.(*ir.Instruction)
		return ok && i.Opcode == "VMOVAPS" && i.Operands[0].Asm() == i.Operands[1].Asm()
	})
	for _, i := range f.Instructions() {
		for _, r := range i.Registers() {
			if r.Kind() == KindVector && r.Size() <= vector && ToPhysical(r).PhysicalIndex() >= 16 {
				return fmt.Errorf("%s needs too many registers", f.Name)
			}
		}
	}
	return nil
}

func loops() {
	for _, t := range []elem{f32, f64} {
		spmm(t)
		dots(t)
		gemm(t)
		leakyDots(t)
		leakySums(t)
		arithmetic(t)
		rowLoops(t)
	}
	pack()
	functions()
	philox()
}

// elem holds the instructions that differ between the element types.
type elem struct {
	name          string
	size          uint8
	broadcast     func(src, dst Op)
	mul, add, fma func(...Op)
}

var (
	f32 = elem{"F32", 4, func(src, dst Op) { VBROADCASTSS(src, dst) }, VMULPS, VADDPS, VFMADD231PS}
	f64 = elem{"F64", 8, func(src, dst Op) { VBROADCASTSD(src, dst) }, VMULPD, VADDPD, VFMADD231PD}
)

// scalar copies a float64 parameter to the stack, as an element.
func (t elem) scalar(name string) Mem {
	slot, v := AllocLocal(8), XMM()
	VMOVSD(param(name), v)
	if t.size == 4 {
		VCVTSD2SS(v, v, v)
	}
	VMOVSD(v, slot)
	return slot
}

func function(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

// param returns the place of a parameter on the stack.
func param(name string) Mem {
	p, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return p.Addr
}

// load returns a new register that holds a parameter.
func load(name string) GPVirtual {
	r := GP64()
	MOVQ(param(name), r)
	return r
}

func zeroed() GPVirtual {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

// accumulators returns n new vectors of zeros.
func accumulators(vector func() VecVirtual, n int) []VecVirtual {
	acc := make([]VecVirtual, n)
	for i := range acc {
		acc[i] = vector()
		VXORPS(acc[i], acc[i], acc[i])
	}
	return acc
}

// jumpIfZero jumps if a float64 parameter is +0 or -0.
func jumpIfZero(name, label string) {
	bits := load(name)
	ADDQ(bits, bits)
	JZ(LabelRef(label))
}

// rowOf returns the address of the row of a matrix that index names.
func rowOf(index Mem, base, stride Op) GPVirtual {
	p := GP64()
	MOVLQSX(index, p)
	IMULQ(stride, p)
	ADDQ(base, p)
	return p
}

// loadMask returns the vector that the parameter mask points to.
func loadMask() VecVirtual {
	m := YMM()
	VMOVUPS(Mem{Base: load("mask")}, m)
	return m
}

func loadMasked(src Mem, mask VecVirtual) VecVirtual {
	v := YMM()
	VMASKMOVPS(src, mask, v)
	return v
}

// storePart stores the first n%vector bytes of v, and spoils v. These branches
// always go the same way, and cost far less than a masked store does on AMD.
func storePart(v VecVirtual, dst Mem, n Register, label string) {
	p := GP64()
	LEAQ(dst, p)
	TESTQ(U32(16), n)
	JZ(LabelRef(label + "_8"))
	VMOVUPS(v.AsX(), Mem{Base: p})
	VEXTRACTF128(U8(1), v, v.AsX())
	ADDQ(U8(16), p)

	Label(label + "_8")
	TESTQ(U32(8), n)
	JZ(LabelRef(label + "_4"))
	VMOVSD(v.AsX(), Mem{Base: p})
	VPSRLDQ(U8(8), v.AsX(), v.AsX())
	ADDQ(U8(8), p)

	Label(label + "_4")
	TESTQ(U32(4), n)
	JZ(LabelRef(label + "_0"))
	VMOVSS(v.AsX(), Mem{Base: p})
	Label(label + "_0")
}
