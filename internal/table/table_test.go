package table_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/table"
)

// read returns the header and the rows, with the last column read as a number.
func read(text string) (string, error) {
	t, err := table.Open(strings.NewReader(text), func(names []string) bool { return slices.Contains(names, "name") || slices.Contains(names, "Name") })
	if err != nil {
		return "", err
	}
	got := []byte(strings.ToLower(strings.Join(t.Header, "|")))
	err = t.Each(func(cells []string) error {
		v, err := t.Number("value", cells[t.Width-1], 64)
		got = fmt.Appendf(got, "/%s=%v", strings.Join(cells[:t.Width-1], "|"), v)
		return err
	})
	return string(got), err
}

var tables = map[string][]string{
	"/1|2=0.5/3|4=6": {
		"1,2,0.5\n3,4,6",
		"\ufeff1, 2, .5,\r\n\r\n,,,\r\n3 ,4 ,6,\r\n",
		"1;2;0,5\r3;4;6\r",
		"# a, b\n% c\n 1  2\t0.5 # half\n3 4 6 \n",
		"1 2 0,5\n3 4 6,0\n",
		"1\t2\t0,5\n3\t4\t6\n",
		"1|2|0.5\n3|4|6\n",
		"\"1\" \"2\" \"0.5\"\r\n3 4 6\r\n",
		"\"1\" ,\"2\",\"0,5\"\n3,4,6\n",
		"sep=;\n1;2;5e-1\n3;4;6\n",
		"My edges\n\n1,2,0.5\n3,4,6\n",
	},
	"a|b|c/1|2=0.5/3|4=6": {
		"a,b,c\n1,2,0.5\n3,4,6\n",
		"Edges, by year;;\n;;\n A ;\"B\";C;\n1;2;0,5;\n3;4;6;\n",
		"The edges of it all\na b c\n1 2 0.5\n3 4 6\n",
	},
	"|0|1/0|2=3/1|4=5":                  {",0,1\n0,2,3\n1,4,5\n"},
	"name|x/New York=1/say \"a,\nb\"=2": {"A name\nName,x\nNew York,1\n\"say \"\"a,\nb\"\"\",2\n"},
	"/a|=1/#b|c=2":                      {"a\t\t1\n\"#b\"\tc\t2\n"},
	"/1=1.234/2=0.5":                    {"1\t1,234\n2\t0,5\n", "1;1.234\n2;0.5\n"},
	"/=7/=8":                            {"7\n8\n"},
	"":                                  {"", "# nothing\n\n"},
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for want, texts := range tables {
		for _, text := range texts {
			if got, err := read(text); got != want || err != nil {
				t.Errorf("%q gives %q and %v, want %q", text, got, err, want)
			}
		}
	}
}

func TestDoubtsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"1\t7\n2\t1,234\n":          `line 2: "1,234" may be a fraction or thousands`,
		"1;1.234\n2;7\n":            `line 1: "1.234" may be a fraction or thousands`,
		"1;1.234\n2;0,5\n":          "line 2: \"0,5\" and \"1.234\" of line 1 have different",
		"1,2\n3,4\n\n5,6,7\n":       "line 4: the row has 3 cells",
		"1,2\n3,4\n5\n":             "line 3: the value is missing",
		"1,2\n3,1e999\n":            "line 2: the value \"1e999\" is too large",
		"name,x\n\"a\nb\",1\nc,d\n": `line 4: the value is "d"`,
		"1,2\n\"3,4\n5,6\n":         "line 2: extraneous or missing",
		"a,1\n#go,2\n":              `line 2: "#go" may be a comment or a name`,
		"1\n2\n#N/A\n":              `line 3: the value is "#N/A"`,
	} {
		if _, err := read(text); !errors.Is(err, errs.ErrArgument) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestRowsCrossBlocks(t *testing.T) {
	long := strings.Repeat("x\n", 100_000) + "x"
	got, err := read("name,x\n" + strings.Repeat("a,1\n", 50_000) + `"` + long + "\",2\nb,c\n")
	if !strings.Contains(got, long+"=2") || strings.Count(got, "/a=1") != 50_000 || !strings.HasPrefix(fmt.Sprint(err), "line 150003:") {
		t.Errorf("got %d bytes and %v", len(got), err)
	}
}

func TestWhole(t *testing.T) {
	for cell, want := range map[string]bool{
		"3": true, "3.0": true, "3,00": true, "3.000e+00": true, "3e0": true,
		"3.000": false, "3.5": false, "": false, "1.23457E+06": false,
	} {
		if n, ok := table.Whole(cell); ok != want || ok && n != 3 {
			t.Errorf("%q gives %d, %v", cell, n, ok)
		}
	}
}

func FuzzTable(f *testing.F) {
	for _, texts := range tables {
		for _, text := range texts {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := read(text); err != nil && !errors.Is(err, errs.ErrArgument) {
			t.Error(err)
		}
	})
}
