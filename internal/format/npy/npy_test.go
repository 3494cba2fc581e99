package npy_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/format/npy"
)

func file(descr, fortran, shape, data string) string {
	header := fmt.Sprintf("{'shape': (%s), 'descr': %s, 'fortran_order': %s}\n", shape, descr, fortran)
	return npy.Magic + "\x03\x00" + string([]byte{byte(len(header)), 0, 0, 0}) + header + data
}

// files maps a file to its shape and values, or to a part of its error.
var files = map[string]string{
	file("'|i1'", "True", "2L, 3L", "\x01\x04\x02\x05\x03\xfa"):         "[2 3] [1 2 3 4 5 -6]",
	file("'|u1'", "True", "2,2,2", "\x00\x04\x02\x06\x01\x05\x03\xff"):  "[2 2 2] [0 1 2 3 4 5 6 255]",
	file("'>i2'", "False", "1,", "\xff\xfe"):                            "[1] [-2]",
	file("'>f2'", "False", "", "\x3e\x00"):                              "[] [1.5]",
	file("'>f4'", "False", "1,", "\x3f\xc0\x00\x00"):                    "[1] [1.5]",
	file("'|b1'", "False", "2,", "\x01\x00"):                            "[2] [1 0]",
	file("'<f8'", "True", "0, 3", ""):                                   "[0 3] []",
	file("'>f8'", "False", "1,", "\x7f\xe0\x00\x00\x00\x00\x00\x00"):    "too large for float32",
	file("'<i8'", "False", "1,", "\x01\x00\x00\x00\x00\x00\x20\x00"):    "9007199254740993 is past 2^53",
	file("'<f4'", "False", "1000,", "abcd"):                             "cut short",
	file("'<f4'", "False", "1,", "abcde"):                               "more follows",
	file("'<f4'", "False", "1000000, 1000000", ""):                      "the memory limit",
	file("'<f4'", "False", "4294967296, 4294967296, 4294967296, 0", ""): "too large",
	file("'<c8'", "False", "1,", ""):                                    "complex",
	file("'|O'", "False", "1,", ""):                                     "pickled",
	file("'<U3'", "False", "1,", ""):                                    "text",
	file("'<M8[ns]'", "False", "1,", ""):                                `"M8"`,
	file("[('a', '<f4')]", "False", "1,", ""):                           "named fields",
}

func TestRead(t *testing.T) {
	for content, want := range files {
		shape, values, err := npy.Read[float32](strings.NewReader(content), npy.Options{Exact: true})
		if err == nil && fmt.Sprint(shape, values) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v %v %v, want %s", content, shape, values, err, want)
		}
	}
}

func TestWriteReadsBack(t *testing.T) {
	values, want := make([]half.BFloat16, 100_000), make([]int32, 100_000)
	for k := range values {
		values[k], want[k] = half.NewBFloat16(float64(k%251)), int32(k%251)
	}
	var content bytes.Buffer
	if err := npy.Write(&content, values, 1000, 100); err != nil || (content.Len()-4*len(values))%64 != 0 {
		t.Fatalf("wrote %d bytes: %v", content.Len(), err)
	}
	shape, got, err := npy.Read[int32](&content, npy.Options{})
	if err != nil || !slices.Equal(shape, []int{1000, 100}) || !slices.Equal(got, want) {
		t.Errorf("got shape %v and %v", shape, err)
	}
}

func FuzzRead(f *testing.F) {
	for content := range files {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		shape, values, err := npy.Read[int32](strings.NewReader(content), npy.Options{MemoryLimit: 1 << 20})
		if err == nil && len(values) != (npy.Header{Shape: shape}).Len() {
			t.Errorf("%d values for the shape %v", len(values), shape)
		}
	})
}

func TestReadWords(t *testing.T) {
	for content, want := range map[string]string{
		file("'|S2'", "True", "2, 2", "a\x00c\xebb\x00\x00\x00"):         `["a" "b" "c\xeb" ""]`,
		file("'<U2'", "False", "1,", "\xeb\x00\x00\x00\x00\x00\x00\x00"): `["ë"]`,
		file("'>U1'", "False", "2,", "\x00\x00\x67\x71\x00\x00\x00a"):    `["東" "a"]`,
		file("'<U1'", "False", "2,", "a\x00\x00\x00"):                    "cut short",
		file("'<U9999'", "False", "72057594037927936,", ""):              "the memory limit",
		file("'|i1'", "False", "1,", "a"):                                "want text",
	} {
		r := strings.NewReader(content)
		h, err := npy.ReadHeader(r)
		if err != nil {
			t.Fatal(err)
		}
		words, err := npy.ReadWords(r, h, 0)
		if err == nil && fmt.Sprintf("%q", words) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %q %v, want %s", content, words, err, want)
		}
	}
}
