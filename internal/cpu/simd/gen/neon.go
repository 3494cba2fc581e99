package main

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/edgewise-go/edgewise/internal/cpu/simd/gen/arm64"
)

// neon is the machine of arm64, with the instructions of ARMv8.0. This file has
// its integers and branches, and neonvector.go the rest.
type neon struct {
	neonRoutine
	routines map[string]*arm64.Routine
}

// neonRoutine is the routine that is being written.
type neonRoutine struct {
	*arm64.Routine
	name     string
	integers map[any]*arm64.Register // by the ID of a register, or by a parameter or a constant
	sums     map[Mem]*arm64.Register // base + index, as long as that is known
	vectors  map[ID]*pair
	pool     []bits
}

func newNEON() *neon { return &neon{routines: map[string]*arm64.Routine{}} }

func (m *neon) begin(name string) {
	m.routines[name] = new(arm64.Routine)
	m.neonRoutine = neonRoutine{m.routines[name], name, map[any]*arm64.Register{}, map[Mem]*arm64.Register{}, map[ID]*pair{}, nil}
}

func (m *neon) label(name string) {
	clear(m.sums)
	m.Label(name)
}

func (m *neon) jump(label string) { m.Jump(label, "B") }

func (m *neon) jumpIf(x Op, c condition, y Op, label string) {
	if name, ok := map[condition]string{eq: "CBZ", ne: "CBNZ"}[c]; ok && y == U8(0) {
		m.Jump(label, name+" R%v,", m.general(x))
		return
	}
	m.twoOperands("CMP", y, m.general(x))
	m.Jump(label, "B"+string(c))
}

func (m *neon) repeat(count Register, label string) {
	m.twoOperands("SUB", U8(1), m.general(count))
	m.jumpIf(count, ne, U8(0), label)
}

func (m *neon) setResult(result Mem, r GPVirtual) {
	set := new(arm64.Register)
	m.twoOperands("CMP", U8(0), m.general(r))
	m.Emit("CSET NE, R%v", set)
	m.Emit("MOVB R%v, %s", set, result.Asm())
}

func (m *neon) ret() { m.Emit("RET") }

// text is operands that avo prints as they are.
type text string

func (t text) Asm() string { return string(t) }

func (m *neon) compiler() pass.Interface {
	return pass.Concat(pass.Func(pass.IncludeTextFlagHeader), pass.FunctionPass(func(f *ir.Function) error {
		if len(f.Nodes) > 0 {
			return fmt.Errorf("%s has instructions of amd64", f.Name)
		}
		lines, err := m.routines[f.Name].Lines()
		if err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		for _, line := range lines {
			if label, ok := strings.CutSuffix(line, ":"); ok {
				f.AddLabel(ir.Label(label))
			} else if opcode, operands, ok := strings.Cut(line, " "); ok {
				f.AddInstruction(&ir.Instruction{Opcode: opcode, Operands: []Op{text(operands)}})
			} else {
				f.AddInstruction(&ir.Instruction{Opcode: opcode})
			}
		}
		return nil
	}))
}

// general returns the register of an integer. There are enough to hold the
// parameters and constants too, from the start of the routine.
func (m *neon) general(x Op) *arm64.Register {
	var key any = x
	r, isRegister := x.(Register)
	if isRegister {
		key = r.ID()
	}
	if m.integers[key] == nil {
		if m.integers[key] = new(arm64.Register); !isRegister {
			m.AtEntry("MOVD %s, R%v", x.Asm(), m.integers[key])
		}
	}
	return m.integers[key]
}

func (m *neon) twoOperands(name string, src Op, dst *arm64.Register) {
	if _, ok := src.(Constant); ok || name == "MOVD" && IsMem(src) {
		m.Emit(name+" %s, R%v", src.Asm(), dst)
	} else {
		m.Emit(name+" R%v, R%v", m.general(src), dst)
	}
}

func (m *neon) integer(op operation, src Op, dst GPVirtual) {
	defer clear(m.sums)
	if at, ok := src.(Mem); ok && at.Base != FramePointer {
		m.Emit("MOVD %d(R%v), R%v", at.Disp, m.base(at), m.general(dst))
		return
	}
	m.twoOperands(map[operation]string{opMove: "MOVD", opAdd: "ADD", opSub: "SUB", opAnd: "AND", opLeft: "LSL"}[op], src, m.general(dst))
}

// base returns a register that holds an address, but for its displacement.
func (m *neon) base(at Mem) *arm64.Register {
	if at.Index == nil {
		return m.general(at.Base)
	}
	if at.Disp = 0; m.sums[at] == nil {
		m.sums[at] = new(arm64.Register)
		shift := map[uint8]string{2: "<<1", 4: "<<2", 8: "<<3"}[at.Scale]
		m.Emit("ADD R%v%s, R%v, R%v", m.general(at.Index), shift, m.general(at.Base), m.sums[at])
	}
	return m.sums[at]
}

func (m *neon) address(at Mem) GPVirtual {
	p := GP64()
	m.Emit("ADD $%d, R%v, R%v", at.Disp, m.base(at), m.general(p))
	return p
}

func (m *neon) row(index Mem, base, stride Op) GPVirtual {
	i, p := new(arm64.Register), GP64()
	m.Emit("MOVW %d(R%v), R%v", index.Disp, m.base(index), i)
	m.Emit("MADD R%v, R%v, R%v, R%v", m.general(stride), m.general(base), i, m.general(p))
	return p
}

func (m *neon) prefetch(src Mem, level int) {
	if src.Disp < 0 {
		src = Mem{Base: m.address(src)}
	}
	m.Emit("PRFM %d(R%v), PLDL%dKEEP", src.Disp, m.base(src), level)
}

// ifBit emits body for when n has a bit.
func (m *neon) ifBit(n GPVirtual, bit int, body func()) {
	skip := newLabel()
	m.Jump(skip, "TBZ $%d, R%v,", bit, m.general(n))
	body()
	m.label(skip)
}

// inPool returns the place of a vector of v in the routine's read-only data.
func (m *neon) inPool(v bits) Mem {
	symbol := NewDataAddr(NewStaticSymbol(m.name), 0)
	if m.pool == nil {
		GLOBL(m.name, RODATA|NOPTR)
	}
	i := slices.Index(m.pool, v)
	if i < 0 {
		i, m.pool = len(m.pool), append(m.pool, v)
		for at := 0; at < vector; at += 8 {
			DATA(i*vector+at, U64(v))
		}
	}
	base := GP64()
	m.integers[base.ID()] = m.general(text("$" + symbol.Asm()))
	return Mem{Base: base, Disp: i * vector}
}
