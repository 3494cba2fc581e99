package pickle

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/errs"
)

const start = "\x80\x02"

// vector is the pickle of an array, without its start and its end.
func vector(length byte, dtype, data string) string {
	return "cnumpy.core.multiarray\n_reconstruct\n)R(K\x01K" + string([]byte{length}) + "\x85" +
		"cnumpy\ndtype\nU\x02" + dtype[1:] + "\x85RK\x03U\x01" + dtype[:1] + "\x86b" +
		"\x89U" + string([]byte{byte(len(data))}) + data + "tb"
}

func TestElementTypes(t *testing.T) {
	for dtype, data := range map[string]string{
		"<i4": "\xfe\xff\xff\xff", "<i8": "\xfe\xff\xff\xff\xff\xff\xff\xff",
		"<f4": "\x00\x00\x00\xc0", "<f8": "\x00\x00\x00\x00\x00\x00\x00\xc0",
	} {
		a, err := DecodeArray([]byte(start+vector(1, dtype, data)+"."), 0)
		if err != nil || !slices.Equal(a.Values, []float64{-2}) {
			t.Errorf("%s: got %v and %v, want -2", dtype, a, err)
		}
	}
}

var refused = map[string]string{
	"":                                       "not a pickle of protocol 2",
	"\x80\x04N.":                             "not a pickle of protocol 2",
	start + "cdatetime\ndate\n)R.":           `at byte 2: the class "datetime.date" is not allowed`,
	start + "ccollections\nOrderedDict\n)R.": "is not allowed", // The decoder has it built in.
	start + "ccopy_reg\n_reconstructor\n)R.": "is not allowed",
	start + "T\xff\xff\xff\x7fabc.":          "2147483651 bytes are promised, and 8 follow",
	start + "T\xff":                          "cut short",
	start + "cnumpy\ndtype":                  "cut short",
	start + "N":                              "cut short",
	start + "\x8a\x00.":                      "the instruction 0x8a",
	start + "\xff.":                          "the instruction 0xff",
	start + "(K\x00d.":                       "the instruction 0x64",
	start + "]q\x00h\x00a)R.":                "the pickle lacks a NumPy array", // a list that holds itself
	start + "}(Nu.":                          "malformed",
	start + "a.":                             "malformed",
	start + vector(9, "<i4", "1234") + ".":   "a 9x1 array of <i4 has 4 bytes",
	start + vector(1, ">i4", "1234") + ".":   `the dtype ">i4"`,
	start + vector(1, "|O8", "1234") + ".":   `the dtype "|O8"`,
}

func TestRefusals(t *testing.T) {
	for data, want := range refused {
		if _, err := DecodeArray([]byte(data), 0); !errors.Is(err, errs.ErrArgument) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", data, err, want)
		}
	}
}

func TestSmallPicklesCannotStandForMuch(t *testing.T) {
	if _, err := DecodeLists([]byte(start+strings.Repeat("(", 999)+"}."), 1<<16); !errors.Is(err, errs.ErrOutOfMemory) {
		t.Errorf("many marks: got %v", err)
	}
	shared := start + "}(K\x00]q\x00(" + strings.Repeat("K\x01", 99) + "e" + strings.Repeat("K\x01h\x00", 99) + "u."
	if _, err := DecodeLists([]byte(shared), 0); err == nil || !strings.Contains(err.Error(), "more items than") {
		t.Errorf("one list for all keys: got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	for data := range refused {
		f.Add([]byte(data))
	}
	paths, _ := filepath.Glob("../../testdata/planetoid/raw/*")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		const limit = 1 << 22
		a, arrayErr := DecodeArray(data, limit)
		_, csrErr := DecodeCSR(data, limit)
		l, listsErr := DecodeLists(data, limit)
		for _, err := range []error{arrayErr, csrErr, listsErr} {
			if err != nil && !errors.Is(err, errs.ErrArgument) && !errors.Is(err, errs.ErrShape) && !errors.Is(err, errs.ErrOutOfMemory) {
				t.Errorf("an error of no kind: %v", err)
			}
		}
		if len(a.Values)+len(l.Item) > len(data) {
			t.Errorf("%d bytes gave %d values and %d items", len(data), len(a.Values), len(l.Item))
		}
	})
}
