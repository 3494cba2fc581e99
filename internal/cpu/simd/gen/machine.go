package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	. "github.com/mmcloughlin/avo/reg"
)

// A vector is a register of AVX2, or two of NEON. So both have 16, they sum in the
// same order, and a routine gives the same bits on both.
const (
	vector = 32 // bytes
	line   = 64 // bytes of a cache line
)

var (
	cpu machine
	// onAMD64 guards code that takes avo's instructions directly.
	onAMD64 bool
)

// A machine emits the instructions of one kind of processor. Registers are avo's
// virtual ones, and as in Go's assembly the destination comes last.
type machine interface {
	begin(name string)
	label(name string)
	jump(label string)
	jumpIf(x Op, c condition, y Op, label string)
	// repeat takes 1 from count, and jumps unless that leaves 0.
	repeat(count Register, label string)
	// setResult sets a result to whether r is not 0.
	setResult(result Mem, r GPVirtual)
	ret()
	// compiler returns what turns the routines into assembly.
	compiler() pass.Interface

	// integer sets dst = dst op src, where src is a register, a constant or a parameter,
	// or for opMove any memory.
	integer(op operation, src Op, dst GPVirtual)
	// address returns that of a place in memory.
	address(at Mem) GPVirtual
	// row returns base + stride·index, for an index of 32 bits.
	row(index Mem, base, stride Op) GPVirtual
	// prefetch fetches a line into the cache of level 1 or 2.
	prefetch(src Mem, level int)

	// scalar copies a float64 parameter to a place on the stack, as an element.
	scalar(t elem, param, dst Mem)
	// constant returns a vector that must not be written.
	constant(t elem, v bits) VecVirtual
	// copy moves a register, or the [lowest] bytes of one, to or from another or memory.
	copy(src, dst Op)
	// vector emits an operation on each lane. Of several operands, the first may be in memory.
	vector(t elem, op operation, operands ...Op)
	// fuse returns a form of multiply-add, and may overwrite x.
	fuse(form operation, x, y, z lanes) lanes
	// expendable returns x for fuse to overwrite.
	expendable(x lanes) lanes
	// high returns the second half of v, and join makes a vector of two halves, spoiling the first.
	high(v VecVirtual) VecVirtual
	join(low, high VecVirtual) VecVirtual
	// note makes r other than 0 if a lane of mask is set.
	note(mask VecVirtual, r GPVirtual)

	// firstBytes returns the first n bytes of a vector: none if n is negative, and all if it has fewer.
	firstBytes(n GPVirtual) part
	// storePart stores the first n%vector bytes of v, and spoils v.
	storePart(v VecVirtual, dst Mem, n GPVirtual)

	wordMachine
}

// A reader loads new vectors.
type reader func(src ...Mem) []VecVirtual

// A part is the start of a vector. Its reader touches no more, and gives zeros for the rest.
type part struct {
	read reader
	mask func() VecVirtual // of its lanes
}

// A condition compares signed integers.
type condition string

const eq, ne, lt, le, gt, ge condition = "EQ", "NE", "LT", "LE", "GT", "GE"

// An operation has the operands (y, x, dst) or (x, dst), unless it lists others.
type operation int

const (
	opMove operation = iota // of integers
	opAdd
	opSub
	opMul
	opDiv
	opMin // y, for a NaN in y; x is not one. Between zeros it may be either.
	opMax
	opFMA    // dst += x·y
	opPairs  // in each half, the sums of the neighbours in x and then of those in y
	opZipLow // in each half, the lower lanes of x and y by turns
	opZipHigh
	opFloor
	opSqrt

	opZero      // (dst)
	opBroadcast // of an element in memory, to a vector that no other operation writes
	opFactor    // opBroadcast, for the x of opFMA alone

	opAnd
	opOr
	opXor
	opAddBits
	opLeft // y is a constant
	opRight
	opDown // moves each half down by y bytes, and leaves anything at its top

	opCompare     // (predicate, y, x, dst) gives a mask, whose lanes have every bit set or none
	opAtLeastBits // the mask of x ≥ y, as unsigned integers of 32 bits
	opNegative    // (x) makes a mask for opSelect alone, of the sign bits
	opSelect      // (mask, yes, no, dst)

	// These go between a vector and half of one, which may be in memory.
	opFromFloat // the type that has half the size
	opToFloat
	opFromUint16
	opToUint16

	// The forms of fuse.
	opTimesPlus  // x·y + z
	opTimesMinus // x·y − z
	opMinusTimes // x − y·z
)

// elem is an element type.
type elem struct {
	name string
	size uint8
}

var f32, f64 = elem{"F32", 4}, elem{"F64", 8}

// do returns the instruction of op for t.
func (t elem) do(op operation) func(...Op) {
	return func(operands ...Op) { cpu.vector(t, op, operands...) }
}

func (t elem) add(operands ...Op)    { cpu.vector(t, opAdd, operands...) }
func (t elem) mul(operands ...Op)    { cpu.vector(t, opMul, operands...) }
func (t elem) fma(operands ...Op)    { cpu.vector(t, opFMA, operands...) }
func (t elem) broadcast(src, dst Op) { cpu.vector(t, opBroadcast, src, dst) }

// scalar copies a float64 parameter to the stack, as an element.
func (t elem) scalar(name string) Mem {
	slot := AllocLocal(8)
	cpu.scalar(t, param(name), slot)
	return slot
}

// lowest is the first 4 or 8 bytes of a register.
type lowest struct {
	VecVirtual
	bytes uint
}

func (l lowest) Size() uint { return l.bytes }

func function(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
	labels = 0
	cpu.begin(name)
}

var labels int

// newLabel returns a name that no other label of the function has.
func newLabel() string {
	labels++
	return fmt.Sprint("skip", labels)
}

// param returns the place of a parameter on the stack.
func param(name string) Mem { return placeOf(Param(name)) }

func placeOf(c gotypes.Component) Mem {
	p, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return p.Addr
}

func move(src Op, dst GPVirtual) { cpu.integer(opMove, src, dst) }
func add(src Op, dst GPVirtual)  { cpu.integer(opAdd, src, dst) }
func sub(src Op, dst GPVirtual)  { cpu.integer(opSub, src, dst) }

// copyOf returns a new register that holds an integer.
func copyOf(src Op) GPVirtual {
	r := GP64()
	move(src, r)
	return r
}

func load(name string) GPVirtual { return copyOf(param(name)) }
func zeroed() GPVirtual          { return copyOf(U8(0)) }

// loadAnd returns the bits of a parameter that are in mask.
func loadAnd(name string, mask I8) GPVirtual {
	r := load(name)
	cpu.integer(opAnd, mask, r)
	return r
}

// jumpIfZero jumps if a float64 parameter is +0 or -0.
func jumpIfZero(name, label string) {
	bits := load(name)
	add(bits, bits)
	cpu.jumpIf(bits, eq, U8(0), label)
}

// accumulators returns n new vectors of zeros.
func accumulators(vector func() VecVirtual, n int) []VecVirtual {
	acc := make([]VecVirtual, n)
	for i := range acc {
		acc[i] = vector()
		cpu.vector(f32, opZero, acc[i])
	}
	return acc
}

// readWhole is the reader of whole vectors.
func readWhole(src ...Mem) []VecVirtual {
	v := make([]VecVirtual, len(src))
	for i := range v {
		v[i] = YMM()
		cpu.copy(src[i], v[i])
	}
	return v
}

// rowTail returns what the parameter width has beyond whole vectors.
func rowTail() part { return cpu.firstBytes(loadAnd("width", vector-1)) }

// foldHalves combines the halves of v by op.
func (t elem) foldHalves(op operation, v VecVirtual) VecVirtual {
	result := cpu.high(v)
	t.do(op)(result, v.AsX(), result)
	return result
}

// fold combines all the lanes of v by op.
func (t elem) fold(op operation, v VecVirtual) lowest {
	result := t.foldHalves(op, v)
	for bytes := uint8(vector / 4); bytes >= t.size; bytes /= 2 {
		later := XMM()
		t.do(opDown)(U8(bytes), result, later)
		t.do(op)(later, result, result)
	}
	return lowest{result, uint(t.size)}
}
