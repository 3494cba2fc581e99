package main

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/edgewise-go/edgewise/internal/cpu/simd/gen/arm64"
)

// neonBytes is the size of a register of NEON.
const neonBytes = 16

// A pair is the registers of a vector. A constant or a broadcast element has the same one twice.
type pair struct {
	halves [2]*arm64.Register
	pooled Op // the place of a constant
	factor bool
	lane   int // that holds a factor
}

func newHalf() *arm64.Register { return &arm64.Register{Vector: true} }

func (m *neon) pair(v Op) *pair {
	id := v.(Register).ID()
	if m.vectors[id] == nil {
		m.vectors[id] = &pair{halves: [2]*arm64.Register{newHalf(), newHalf()}}
	}
	return m.vectors[id]
}

// halves returns the one or two registers of v.
func (m *neon) halves(v Op) []*arm64.Register {
	return m.pair(v).halves[:max(1, v.(Register).Size()/neonBytes)]
}

// loaded returns the registers of v, which if it is in memory has so many bytes.
func (m *neon) loaded(v Op, bytes uint) []*arm64.Register {
	if !IsMem(v) {
		return m.halves(v)
	}
	r := lowest{YMM(), bytes}
	m.copy(v, r)
	return m.halves(r)
}

// transfer loads or stores v.
func (m *neon) transfer(v Op, at Mem, store bool) {
	size, h := v.(Register).Size(), m.halves(v)
	name, regs, held := map[uint]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}[size], "F%v", []any{h[0]}
	if size == vector {
		name, regs, held = map[bool]string{false: "FLDPQ", true: "FSTPQ"}[store], "(F%v, F%v)", []any{h[0], h[1]}
	}
	var address string
	var terms []any
	switch {
	case at.Base == StackPointer: // The link register lies below the locals.
		address, terms = "%d(RSP)", []any{at.Disp + 8}
	case at.Index == nil || at.Scale != 1 || at.Disp != 0 || size == vector || size == neonBytes && store:
		address, terms = "%d(R%v)", []any{at.Disp, m.base(at)}
	case size == neonBytes: // Go's assembler has an index only for smaller loads.
		m.Word(0x3ce06800, "ldr q%v, [x%v, x%v]", h[0], m.general(at.Base), m.general(at.Index))
		return
	default:
		address, terms = "(R%v)(R%v)", []any{m.general(at.Base), m.general(at.Index)}
	}
	if store {
		m.Emit(name+" "+regs+", "+address, append(held, terms...)...)
	} else {
		m.Emit(name+" "+address+", "+regs, append(terms, held...)...)
	}
}

func (m *neon) copy(src, dst Op) {
	switch {
	case IsMem(src):
		m.transfer(dst, src.(Mem), false)
	case IsMem(dst):
		m.transfer(src, dst.(Mem), true)
	case m.pair(src).pooled != nil: // One load is less work than two moves.
		m.copy(m.pair(src).pooled, dst)
	default:
		for i, h := range m.halves(dst) {
			m.Move(m.halves(src)[i], h)
		}
	}
}

func (m *neon) scalar(t elem, param, dst Mem) {
	v := lowest{XMM(), 8}
	h := m.halves(v)[0]
	m.Emit("FMOVD %s, F%v", param.Asm(), h)
	if t == f32 {
		m.Emit("FCVTDS F%v, F%v", h, h)
	}
	m.copy(v, dst)
}

func (m *neon) constant(t elem, v bits) VecVirtual {
	all, h, at := YMM(), newHalf(), m.inPool(pick(t, v<<32|v, v))
	m.IfUsed("FMOVQ %d(R%v), F%v", at.Disp, m.base(at), h)
	*m.pair(all) = pair{halves: [2]*arm64.Register{h, h}, pooled: at}
	return all
}

// factors loads n elements into one register, and returns each as from opFactor.
func (m *neon) factors(t elem, src Mem, n int) []VecVirtual {
	h, each := m.loaded(src, uint(n)*uint(t.size))[0], make([]VecVirtual, n)
	for i := range each {
		each[i] = YMM()
		*m.pair(each[i]) = pair{halves: [2]*arm64.Register{h, h}, factor: true, lane: i}
	}
	return each
}

// An encoding is an instruction on lanes of 32 bits. Go's assembler has few of those on
// floating-point numbers. With the bit double it takes lanes of 64, unless it is bitwise.
type encoding struct {
	name    string
	code    uint32
	bitwise bool
}

const (
	double = 1 << 22
	upper  = 1 << 30 // makes a conversion take the upper half of its narrow side
)

var (
	fmls = encoding{"fmls", 0x4ea0cc00, false}
	fneg = encoding{"fneg", 0x6ea0f800, false}
	not  = encoding{"mvn", 0x6e205800, true}

	neonForms = map[operation]encoding{
		opAdd: {"fadd", 0x4e20d400, false}, opSub: {"fsub", 0x4ea0d400, false},
		opMul: {"fmul", 0x6e20dc00, false}, opDiv: {"fdiv", 0x6e20fc00, false},
		opMin: {"fmin", 0x4ea0f400, false}, opMax: {"fmax", 0x4e20f400, false},
		opFMA: {"fmla", 0x4e20cc00, false}, opPairs: {"faddp", 0x6e20d400, false},
		opZipLow: {"zip1", 0x4e803800, false}, opZipHigh: {"zip2", 0x4e807800, false},
		opFloor: {"frintm", 0x4e219800, false}, opSqrt: {"fsqrt", 0x6ea1f800, false},
		opAnd: {"and", 0x4e201c00, true}, opOr: {"orr", 0x4ea01c00, true}, opXor: {"eor", 0x6e201c00, true},
		opAddBits: {"add", 0x4ea08400, false}, opAtLeastBits: {"cmhs", 0x6ea03c00, false}, opSelect: {"bsl", 0x6e601c00, true},
		opFromFloat: {"fcvtl", 0x0e217800, false}, opToFloat: {"fcvtn", 0x0e216800, false},
		opFromUint16: {"uxtl", 0x2f10a400, false}, opToUint16: {"xtn", 0x0e612800, false},
	}

	// These compare their second operand with their first.
	neonPredicates = map[U8]encoding{
		equal: {"fcmeq", 0x4e20e400, false}, less: {"fcmgt", 0x6ea0e400, false}, lessEqual: {"fcmge", 0x6e20e400, false},
	}
)

// each emits an instruction for each half of dst, with the operands in Arm's order.
func (m *neon) each(t elem, e encoding, dst Op, sources ...Op) {
	code, shape := e.code|pick[uint32](t, 0, double), pick(t, "4s", "2d")
	if e.bitwise {
		code, shape = e.code, "16b"
	}
	regs := [][]*arm64.Register{m.halves(dst)}
	for _, src := range sources {
		regs = append(regs, m.loaded(src, dst.(Register).Size()))
	}
	for i := range regs[0] {
		var operands []any
		for _, r := range regs {
			operands = append(operands, r[i])
		}
		m.Word(code, e.name+" v%v."+shape+strings.Repeat(", v%v."+shape, len(sources)), operands...)
	}
}

func (m *neon) vector(t elem, op operation, o ...Op) {
	dst, shape := o[len(o)-1], pick(t, "S4", "D2")
	switch op {
	case opZero:
		for _, h := range m.halves(dst) {
			m.Emit("VMOVI $0, V%v.B16", h)
		}
	case opBroadcast:
		h := m.loaded(o[0], uint(t.size))[0]
		m.Emit("VDUP V%v.%s[0], V%v.%s", h, shape[:1], h, shape)
		*m.pair(dst) = pair{halves: [2]*arm64.Register{h, h}}
	case opFactor:
		*m.pair(dst) = *m.pair(m.factors(t, o[0].(Mem), 1)[0])
	case opLeft, opRight:
		for i, h := range m.halves(dst) {
			m.Emit(map[operation]string{opLeft: "VSHL", opRight: "VUSHR"}[op]+" %s, V%v.%s, V%v.%s", o[0].Asm(), m.halves(o[1])[i], shape, h, shape)
		}
	case opDown:
		for i, h := range m.halves(o[1]) {
			m.Emit("VEXT %s, V%v.B16, V%v.B16, V%v.B16", o[0].Asm(), h, h, m.halves(dst)[i])
		}
	case opCompare:
		predicate := o[0].(U8)
		if m.each(t, neonPredicates[predicate&^negated], dst, o[1], o[2]); predicate&negated != 0 {
			m.each(t, not, dst, dst)
		}
	case opNegative:
		for _, h := range m.halves(dst) {
			m.Word(pick[uint32](t, 0x4ea0a800, 0x4ee0a800), pick(t, "cmlt v%v.4s, v%v.4s, #0", "cmlt v%v.2d, v%v.2d, #0"), h, h)
		}
	case opSelect:
		m.copy(o[0], dst)
		m.each(t, neonForms[op], dst, o[1], o[2])
	case opFromFloat, opFromUint16:
		m.convert(t, neonForms[op], m.halves(dst), m.loaded(o[0], neonBytes)[0], true)
	case opToFloat, opToUint16:
		narrow := XMM()
		m.convert(t, neonForms[op], m.halves(o[0]), m.halves(narrow)[0], false)
		m.copy(narrow, dst)
	default:
		if op == opFMA && m.pair(o[1]).factor {
			m.byElement(t, o[0], m.pair(o[1]), dst)
			return
		}
		sources := slices.Clone(o[:len(o)-1])
		slices.Reverse(sources)
		m.each(t, neonForms[op], dst, sources...)
	}
}

// byElement emits sum += x·factor.
func (m *neon) byElement(t elem, x Op, factor *pair, sum Op) {
	word := uint32(factor.lane) * uint32(t.size) / 4 // Its two bits lie apart.
	code := 0x4f801000 | pick[uint32](t, 0, double) | word>>1<<11 | word&1<<21
	format := pick(t, "fmla v%v.4s, v%v.4s, v%v.s[%d]", "fmla v%v.2d, v%v.2d, v%v.d[%d]")
	from := m.loaded(x, sum.(Register).Size())
	for i, h := range m.halves(sum) {
		m.Word(code, format, h, from[i], factor.halves[0], factor.lane)
	}
}

// convert emits e between the halves of a vector of t, and a register of narrower elements.
func (m *neon) convert(t elem, e encoding, wide []*arm64.Register, narrow *arm64.Register, widens bool) {
	for i, suffix := range []string{"", "2"} {
		code := e.code | pick[uint32](t, 0, double) | uint32(i)*upper
		regs, shapes := []any{narrow, wide[i]}, []any{pick(t, []string{"4h", "8h"}, []string{"2s", "4s"})[i], pick(t, "4s", "2d")}
		if widens {
			slices.Reverse(regs)
			slices.Reverse(shapes)
		}
		m.Word(code, e.name+suffix+fmt.Sprintf(" v%%v.%s, v%%v.%s", shapes...), regs...)
	}
}

// NEON overwrites the term that it adds to, so x stays.
func (m *neon) fuse(form operation, x, y, z lanes) lanes {
	return x.each(func(i int, dst VecVirtual) {
		switch form {
		case opMinusTimes:
			m.copy(x.regs[i], dst)
			m.each(x.elem, fmls, dst, y.regs[i], z.regs[i])
			return
		case opTimesMinus:
			m.each(x.elem, fneg, dst, z.regs[i])
		default:
			m.copy(z.regs[i], dst)
		}
		x.fma(y.regs[i], x.regs[i], dst)
	})
}

func (*neon) expendable(x lanes) lanes { return x }

func (m *neon) high(v VecVirtual) VecVirtual {
	high := XMM()
	m.Move(m.halves(v)[1], m.halves(high)[0])
	return high
}

func (m *neon) join(low, high VecVirtual) VecVirtual {
	v := YMM()
	m.pair(v).halves = [2]*arm64.Register{m.halves(low)[0], m.halves(high)[0]}
	return v
}

func (m *neon) note(mask VecVirtual, r GPVirtual) {
	both, set := newHalf(), new(arm64.Register)
	m.Emit("VORR V%v.B16, V%v.B16, V%v.B16", m.halves(mask)[0], m.halves(mask)[1], both)
	m.Word(0x6eb0a800, "umaxv s%v, v%v.4s", both, both)
	m.Emit("FMOVS F%v, R%v", both, set)
	m.Emit("ORR R%v, R%v", set, m.general(r))
}

// NEON has no masks. So this loads a piece for each bit of n, the last bytes first, and
// moves up what it has to make room for the next.
func (m *neon) firstBytes(n GPVirtual) part {
	n = copyOf(n)
	count := m.general(n)
	m.Emit("BIC R%v->63, R%v, R%v", count, count, count)
	m.twoOperands("CMP", U8(vector), count)
	m.Emit("CSEL LT, R%v, R%v, R%v", count, m.general(U8(vector)), count)
	read := func(src ...Mem) []VecVirtual {
		v, from := accumulators(YMM, len(src)), make([]GPVirtual, len(src))
		for i := range from {
			from[i] = m.address(src[i])
		}
		piece := func(bit int, get func(at Mem, v VecVirtual, low, high *arm64.Register)) {
			m.ifBit(n, bit, func() {
				offset := GP64()
				m.Emit("AND $%d, R%v, R%v", -2<<bit, count, m.general(offset))
				for i, v := range v {
					get(Mem{Base: from[i], Index: offset, Scale: 1}, v, m.halves(v)[0], m.halves(v)[1])
				}
			})
		}
		piece(2, func(at Mem, v VecVirtual, _, _ *arm64.Register) { m.copy(at, lowest{v, 4}) })
		piece(3, func(at Mem, _ VecVirtual, low, _ *arm64.Register) {
			m.Emit("VZIP1 V%v.D2, V%v.D2, V%v.D2", low, m.loaded(at, 8)[0], low)
		})
		piece(4, func(at Mem, v VecVirtual, low, high *arm64.Register) {
			m.Move(low, high)
			m.copy(at, v.AsX())
		})
		piece(5, func(at Mem, v VecVirtual, _, _ *arm64.Register) { m.copy(Mem{Base: at.Base}, v) })
		return v
	}
	return part{read, func() VecVirtual { return read(m.inPool(1<<64 - 1))[0] }}
}

func (m *neon) storePart(v VecVirtual, dst Mem, n GPVirtual) {
	p, low := m.general(m.address(dst)), m.halves(v)[0]
	m.ifBit(n, 4, func() {
		m.Emit("FMOVQ.P F%v, 16(R%v)", low, p)
		m.Move(m.halves(v)[1], low)
	})
	m.ifBit(n, 3, func() {
		m.Emit("FMOVD.P F%v, 8(R%v)", low, p)
		m.Emit("VDUP V%v.D[1], V%v.D2", low, low)
	})
	m.ifBit(n, 2, func() { m.Emit("FMOVS F%v, (R%v)", low, p) })
}
