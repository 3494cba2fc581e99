// Package arm64 does for arm64 the little that the generator needs of avo, which knows only
// amd64: it takes instructions on virtual registers, and gives those real ones.
package arm64

import (
	"fmt"
	"slices"
)

// Register is a virtual register. In an instruction's format it prints as its number.
// It must be written before it is read, in the order of the text.
type Register struct {
	Vector bool
	last   int // the last statement that needs it
	number int
}

func (r *Register) String() string { return fmt.Sprint(r.number) }

// reserved are the platform's register, the assembler's own, the goroutine, the frame
// pointer, the link register and the stack pointer.
var reserved = []int{18, 27, 28, 29, 30, 31}

type statement struct {
	format   string
	operands []any
	code     uint32 // of a WORD, with zeros in place of the registers
	label    string // that the statement is
	target   string // that it may jump to
	optional bool
}

// Routine is the body of a function.
type Routine struct{ statements []statement }

func (r *Routine) add(s statement) { r.statements = append(r.statements, s) }

// Emit adds an instruction in Go's syntax.
func (r *Routine) Emit(format string, operands ...any) {
	r.add(statement{format: format, operands: operands})
}

// AtEntry is Emit for the start of the routine.
func (r *Routine) AtEntry(format string, operands ...any) {
	r.statements = slices.Insert(r.statements, 0, statement{format: format, operands: operands})
}

// IfUsed is Emit for an instruction that only sets its last operand, which nothing may read.
func (r *Routine) IfUsed(format string, operands ...any) {
	r.add(statement{format: format, operands: operands, optional: true})
}

// Word adds an instruction by its encoding, with its text in Arm's syntax. The registers
// go into the fields Rd, Rn and Rm, in that order.
func (r *Routine) Word(code uint32, format string, operands ...any) {
	r.add(statement{format: format, operands: operands, code: code})
}

const move = "VMOV V%v.B16, V%v.B16"

// Move copies a vector. That takes no instruction if it is the last use of src and the first of dst.
func (r *Routine) Move(src, dst *Register) { r.Emit(move, src, dst) }

// Jump adds a branch, whose format ends before the target.
func (r *Routine) Jump(target, format string, operands ...any) {
	r.add(statement{format: format + " " + target, operands: operands, target: target})
}

// Label names the next instruction.
func (r *Routine) Label(name string) { r.add(statement{format: name + ":", label: name}) }

// Lines allocates the registers, and returns the assembly.
func (r *Routine) Lines() ([]string, error) {
	r.findLastUses()
	var lines []string
	var general, vectors [32]*Register // the latest holder of each number
	placed := map[*Register]bool{}
	for i, s := range r.statements {
		regs := s.registers()
		if s.optional && regs[len(regs)-1].last == i {
			continue
		}
		for _, reg := range regs {
			if placed[reg] {
				continue
			}
			holders := &general
			if reg.Vector {
				holders = &vectors
			}
			// A result may take the place of an operand, but not of another result.
			free := func(number int) bool {
				h := holders[number]
				return (reg.Vector || !slices.Contains(reserved, number)) && (h == nil || h.last < i || h.last == i && placed[h])
			}
			if s.format == move && free(regs[0].number) {
				reg.number = regs[0].number
			}
			for !free(reg.number) {
				if reg.number++; reg.number == len(holders) {
					return nil, fmt.Errorf("no register is left for %q", s.format)
				}
			}
			holders[reg.number] = reg
		}
		for _, reg := range regs {
			placed[reg] = true
		}
		if s.format != move || regs[0].number != regs[1].number {
			lines = append(lines, s.text())
		}
	}
	return lines, nil
}

// findLastUses keeps what a loop inherits alive to the loop's end.
func (r *Routine) findLastUses() {
	first, labels := map[*Register]int{}, map[string]int{}
	for i, s := range r.statements {
		for _, reg := range s.registers() {
			if _, seen := first[reg]; !seen {
				first[reg] = i
			}
			reg.last = i
		}
		if s.label != "" {
			labels[s.label] = i
		}
		if head, backward := labels[s.target]; backward {
			for reg, start := range first {
				if start < head && reg.last > head {
					reg.last = i
				}
			}
		}
	}
}

func (s statement) registers() (regs []*Register) {
	for _, operand := range s.operands {
		if reg, ok := operand.(*Register); ok {
			regs = append(regs, reg)
		}
	}
	return regs
}

func (s statement) text() string {
	text := fmt.Sprintf(s.format, s.operands...)
	if s.code == 0 {
		return text
	}
	for i, reg := range s.registers() {
		s.code |= uint32(reg.number) << []int{0, 5, 16}[i]
	}
	return fmt.Sprintf("WORD $0x%08x // %s", s.code, text)
}
