package pickle

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// The instructions whose operands are not of a fixed length, and the last.
const (
	opGlobal      = 'c'
	opShortString = 'U'
	opString      = 'T'
	opUnicode     = 'X'
	opStop        = '.'
)

// operandBytes has every instruction that is allowed, with the length of its operand
// or, for a string, of the count that comes before it.
var operandBytes = map[byte]int{
	opGlobal: 0, opShortString: 1, opString: 4, opUnicode: 4, opStop: 0,
	'N': 0, 0x88: 0, 0x89: 0, 'K': 1, 'M': 2, 'J': 4, // None, True, False and integers
	'(': 0, ')': 0, 't': 0, 0x85: 0, 0x86: 0, 0x87: 0, // the mark, and tuples
	']': 0, 'a': 0, 'e': 0, '}': 0, 's': 0, 'u': 0, // lists and dictionaries
	'q': 1, 'r': 4, 'h': 1, 'j': 4, // the memo
	'R': 0, 0x81: 0, 'b': 0, // objects
}

// instructionBytes bounds the memory that the decoder takes for one instruction.
const instructionBytes = 512

// guard checks what the decoder would trust. That allocates whatever a length asks,
// panics on some instructions, and knows classes of its own that FindClass never sees.
// It returns the length of the first pickle in data.
func guard(data []byte, memoryLimit int64) (length int, err error) {
	rest, ok := bytes.CutPrefix(data, []byte("\x80\x02"))
	if !ok {
		return 0, errs.Argument("it starts with %s, and is not a pickle of protocol 2", fileio.Quote(data))
	}
	for count := int64(1); len(rest) > 0; count++ {
		if rest[0] == opStop {
			return len(data) - len(rest) + 1, memlimit.Check(3*int64(len(data))+count*instructionBytes, memoryLimit, "a pickle of %d instructions", count)
		}
		n, err := instructionLength(rest)
		if err != nil {
			return 0, fmt.Errorf("at byte %d: %w", len(data)-len(rest), err)
		}
		rest = rest[n:]
	}
	return 0, errs.Argument("the pickle is cut short")
}

// instructionLength checks the first instruction of code.
func instructionLength(code []byte) (int64, error) {
	op, operand := code[0], code[1:]
	fixed, ok := operandBytes[op]
	n := int64(fixed)
	switch {
	case !ok:
		return 0, errs.Argument("the instruction %#02x is not one that Python writes for arrays", op)
	case fixed > len(operand):
	case op == opShortString:
		n += int64(operand[0])
	case op == opString, op == opUnicode:
		n += int64(binary.LittleEndian.Uint32(operand))
	case op == opGlobal:
		module, rest, _ := bytes.Cut(operand, []byte("\n"))
		name, _, _ := bytes.Cut(rest, []byte("\n"))
		if _, err := findClass(string(module), string(name)); err != nil {
			return 0, err
		}
		n = int64(len(module) + len(name) + 2)
	}
	if n > int64(len(operand)) {
		return 0, errs.Argument("the pickle is cut short: %d bytes are promised, and %d follow", n, len(operand))
	}
	return 1 + n, nil
}
