package edgelist

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Write lists the entries of a CSR matrix, with weights unless values is nil.
//
// With commas or tabs it starts with a header, and a comment gives the size only if
// the ids do not, since not every reader skips comments. With spaces both are comments.
func Write[T num.Float](w io.Writer, separator byte, cols int, rowPtr, colIdx []int32, values []T) error {
	rows, shown := len(rowPtr)-1, 0
	for i := range rows {
		if end := rowPtr[i+1]; end > rowPtr[i] {
			shown = max(shown, i+1, int(colIdx[end-1])+1)
		}
	}
	names := []string{"source", "target", "weight"}
	if values == nil {
		names = names[:2]
	}
	header := strings.Join(names, string(separator)) + "\n"
	if separator == ' ' {
		header = "# " + header
	}
	if separator == ' ' || shown != rows || shown != cols {
		header = "# " + fmt.Sprintf(sizeComment, rows, cols) + "\n" + header
	}
	out := bufio.NewWriterSize(w, 1<<16)
	if _, err := out.WriteString(header); err != nil {
		return err
	}
	for i := range rows {
		for e := rowPtr[i]; e < rowPtr[i+1]; e++ {
			line := strconv.AppendInt(out.AvailableBuffer(), int64(i), 10)
			line = strconv.AppendInt(append(line, separator), int64(colIdx[e]), 10)
			if values != nil {
				line = fileio.AppendNumber(append(line, separator), values[e])
			}
			if _, err := out.Write(append(line, '\n')); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}
