package hostcsr_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
)

const (
	banner  = "%%MatrixMarket matrix "
	general = "coordinate real general\n"
)

func parse[T hostcsr.Float](text string) (*hostcsr.Matrix[T], error) {
	return hostcsr.Read[T](strings.NewReader(banner+text), hostcsr.ReadOptions{})
}

var forms = []struct {
	name, text string
	rows, cols int
	want       entries
}{
	{"general", general + "2 3 3\n2 1 .5\n1 3 0\n2 1 1e1", 2, 3, entries{{1, 0}: 10.5, {0, 2}: 0}},
	{"free form", " Coordinate\tREAL General\r\n% a\n\n 1  2  2 \r\n\n% b\n\t1 1 1.5D+1 % c\r\n1 2 -inf\n\n", 1, 2,
		entries{{0, 0}: 15, {0, 1}: math.Inf(-1)}},
	{"no entries", general + "0 4 0", 0, 4, entries{}},
	{"pattern", "coordinate pattern general\n2 2 3\n1 2\n2 2\n1 2\n", 2, 2, entries{{0, 1}: 2, {1, 1}: 1}},
	{"symmetric", "coordinate integer symmetric\n3 3 3\n2 1 4\n2 2 5\n1 3 6\n", 3, 3,
		entries{{1, 0}: 4, {0, 1}: 4, {1, 1}: 5, {0, 2}: 6, {2, 0}: 6}},
	{"size behind %", "coordinate pattern symmetric\n% a\n% 3 3 2\n2 1\n3 3", 3, 3, entries{{1, 0}: 1, {0, 1}: 1, {2, 2}: 1}},
	{"size after numbers", general + "% 9 9 2\n2 2 1\n1 2 5\n", 2, 2, entries{{0, 1}: 5}},
	{"skew", "coordinate real skew-symmetric\n2 2 1\n2 1 4\n", 2, 2, entries{{1, 0}: 4, {0, 1}: -4}},
	{"array", "array real general\n2 2\n1\n2\n0\n4\n", 2, 2, entries{{0, 0}: 1, {1, 0}: 2, {0, 1}: 0, {1, 1}: 4}},
	{"hermitian array", "array real hermitian\n2 2\n1\n2\n3\n", 2, 2, entries{{0, 0}: 1, {1, 0}: 2, {0, 1}: 2, {1, 1}: 3}},
	{"skew array", "array real skew-symmetric\n2 2\n7\n", 2, 2, entries{{0, 0}: 0, {1, 0}: 7, {0, 1}: -7, {1, 1}: 0}},
}

func TestReadEveryForm(t *testing.T) {
	for _, form := range forms {
		t.Run(form.name, func(t *testing.T) {
			m := must(parse[float64](form.text))
			expect(t, m, form.rows, form.cols, form.want)
			expectValues(t, m, true)
			expect(t, must(parse[half.BFloat16](form.text)), form.rows, form.cols, form.want)
		})
	}
}

func TestKeepPatternDropsOnlyImpliedValues(t *testing.T) {
	read := func(text string) *matrix {
		return must(hostcsr.Read[float64](strings.NewReader(banner+text), hostcsr.ReadOptions{KeepPattern: true}))
	}
	m := read("coordinate pattern symmetric\n2 2 2\n2 1\n2 1\n")
	expect(t, m, 2, 2, entries{{0, 1}: 1, {1, 0}: 1})
	expectValues(t, m, false)
	expect(t, read(general+"1 1 1\n1 1 3\n"), 1, 1, entries{{0, 0}: 3})
}

func TestReadNamesTheLineAndTheCause(t *testing.T) {
	for _, c := range [][2]string{
		{"coordinate real\n", "line 1: the banner has 4 words"},
		{"list real general\n", `line 1: the format is "list"`},
		{"array complex general\n", "line 1: complex values"},
		{"array text general\n", `line 1: the field is "text"`},
		{"array real upper\n", `line 1: the symmetry is "upper"`},
		{"array pattern general\n", "line 1: a pattern cannot be array"},
		{general + "% only this", "line 2: the file ends before its size line"},
		{general + "2 2\n", `line 2: the size line is "2 2"`},
		{general + "2 -2 0\n", `line 2: the size "-2"`},
		{general + "2147483648 1 0\n", "limit of 2147483647"},
		{"coordinate real symmetric\n9 9 2147483647\n", "entries are past the limit"},
		{general + "2 2 1\n\n0 1 1\n", `line 4: the row is "0", want a whole number from 1 to 2`},
		{general + "2 2 1\n1 3 1\n", `line 3: the column is "3"`},
		{general + "2 2 1\n1 18446744073709551617 1\n", `the column is "18446744073709551617"`},
		{general + "2 2 1\n1.5 1 1\n", `line 3: the row is "1.5"`},
		{general + "2 2 1\n1\n", "line 3: the column is missing"},
		{general + "2 2 1\n1 1\n", "line 3: the value is missing"},
		{general + "2 2 1\n1 1 1,5\n", `line 3: the value "1,5" is not a number`},
		{general + "2 2 1\n1 1 1e39\n", `line 3: the value "1e39" is too large for float32`},
		{general + "2 2 1\n1 1 1 2\n", `line 3: "2" follows the entry`},
		{general + "2 2 1\n1 1 1\n2 2 1\n", "line 4: there are more entries than the 1"},
		{general + "2 2 3\n1 1 1\n", "line 2: the size line promises 3 entries, and the file ends after 1"},
		{"coordinate real skew-symmetric\n2 2 1\n1 1 3\n", "line 3: a skew-symmetric matrix cannot have 3"},
		{general + "2 2 1\n" + strings.Repeat(" ", 16<<20+1), "line 3: the line is longer than the limit of 16 MiB"},
	} {
		expectError(t, errOf(parse[float32](c[0])), errs.ErrArgument, c[1])
	}
	for text, want := range map[string]string{"": "the file is empty", "% a\n" + banner + general: "not a Matrix Market file"} {
		expectError(t, errOf(hostcsr.Read[float32](strings.NewReader(text), hostcsr.ReadOptions{})), errs.ErrArgument, want)
	}
	expectError(t, errOf(parse[float32]("array real general\n2147483647 2147483647\n")), errs.ErrOutOfMemory, "a dense 2147483647x")
	expectError(t, errOf(parse[half.Float16](general+"1 1 1\n1 1 7e4\n")), errs.ErrArgument, "too large for half.Float16")
	expectError(t, errOf(parse[float32]("array real symmetric\n2 3\n")), errs.ErrShape, "must be square")
}

func TestReadCountsAcrossBlocks(t *testing.T) {
	const n = 300_000
	body := strings.Repeat("1 2 1\n", n)
	sized := func(entries int) string { return fmt.Sprintf("%s2 2 %d\n%s", general, entries, body) }
	expect(t, must(parse[float32](sized(n))), 2, 2, entries{{0, 1}: n})
	expectError(t, errOf(parse[float32](sized(n+1)+"x\n")), errs.ErrArgument, "line 300003: the row is")
	expectError(t, errOf(parse[float32](sized(100_000))), errs.ErrArgument, "line 100003: there are more entries")

	var array strings.Builder
	array.WriteString("array integer general\n400 300\n")
	for k := range 400 * 300 {
		fmt.Fprintln(&array, k)
	}
	for at, v := range entriesOf(t, must(parse[float32](array.String()))) {
		if v != float64(at[0]+400*at[1]) {
			t.Fatalf("the array has %v at %v", v, at)
		}
	}
}

func TestReadTakesNoMemoryForAPromise(t *testing.T) {
	text := banner + general + "100000000 100000000 100000000\n1 1 1\n"
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := hostcsr.Read[float32](strings.NewReader(text), hostcsr.ReadOptions{MemoryLimit: 1 << 40})
	runtime.ReadMemStats(&after)
	expectError(t, err, errs.ErrArgument, "the file ends after 1")
	if taken := after.TotalAlloc - before.TotalAlloc; taken > 1<<20 {
		t.Errorf("a file of %d bytes took %d", len(text), taken)
	}

	_, err = hostcsr.Read[float32](strings.NewReader(text), hostcsr.ReadOptions{MemoryLimit: 1 << 20})
	expectError(t, err, errs.ErrOutOfMemory, "needs 2.608 GiB, the memory limit is 1 MiB")
}

// BenchmarkReadMatrixMarket reads 10 million real entries in random order.
func BenchmarkReadMatrixMarket(b *testing.B) {
	const side, n = 1_000_000, 10_000_000
	random := rand.New(rand.NewPCG(1, 2))
	file := fmt.Appendf(nil, "%s%s%d %d %d\n", banner, general, side, side, n)
	for range n {
		file = fmt.Appendln(file, 1+random.IntN(side), 1+random.IntN(side), random.NormFloat64())
	}
	b.SetBytes(int64(len(file)))
	b.ReportAllocs()
	for b.Loop() {
		must(hostcsr.Read[float64](bytes.NewReader(file), hostcsr.ReadOptions{}))
	}
}
