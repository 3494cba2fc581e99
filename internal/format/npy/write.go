package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/edgewise-go/edgewise/internal/num"
)

// kinds has NumPy's letter for each type that NumPy has.
var kinds = map[num.Type]byte{num.Float32: 'f', num.Float64: 'f', num.Float16: 'f', num.Int32: 'i'}

// Write writes row-major values, which must fill the shape. NumPy has no bfloat16,
// so that is widened to float32.
func Write[T num.Elem](w io.Writer, values []T, shape ...int) error {
	elem := num.TypeOf[T]()
	if elem == num.BFloat16 {
		wide := make([]float32, len(values))
		num.Load(wide, values, 1)
		return Write(w, wide, shape...)
	}
	return write(w, fmt.Sprintf("<%c%d", kinds[elem], elem.Size()), shape, bytesOf(values))
}

// WriteWord writes a scalar that is a string of bytes.
func WriteWord(w io.Writer, word string) error {
	return write(w, fmt.Sprintf("|S%d", len(word)), nil, []byte(word))
}

func write(w io.Writer, descr string, shape []int, data []byte) error {
	const version, alignment = "\x01\x00", 64
	var sizes strings.Builder
	for _, n := range shape {
		fmt.Fprintf(&sizes, "%d,", n)
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, &sizes)
	text += strings.Repeat(" ", alignment-1-(len(Magic+version)+2+len(text))%alignment) + "\n"
	header := binary.LittleEndian.AppendUint16([]byte(Magic+version), uint16(len(text)))
	if _, err := w.Write(append(header, text...)); err != nil {
		return err
	}
	_, err := w.Write(data)
	return err
}
