package table_test

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// read returns the header and the rows, with the last column read as a number.
func read(text string) (string, error) {
	t, err := table.Open(strings.NewReader(text), func(names []string) bool { return slices.Contains(names, "name") || slices.Contains(names, "Name") })
	if err != nil {
		return "", err
	}
	got := []byte(strings.Join(t.Header, "|"))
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
		"Edges, by year;;\n;;\n a ;\"b\";c;\n1;2;0,5;\n3;4;6;\n",
		"The edges of it all\na b c\n1 2 0.5\n3 4 6\n",
	},
	"|0|1/0|2=3/1|4=5":                  {",0,1\n0,2,3\n1,4,5\n"},
	"Name|x/New York=1/say \"a,\nb\"=2": {"A name\nName,x\nNew York,1\n\"say \"\"a,\nb\"\"\",2\n"},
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

func TestSampleIsVisitedToo(t *testing.T) {
	tab, err := table.Open(strings.NewReader("a,b,c\n\nNA,x\n"+strings.Repeat("\"1,250.5\",y,2\n", 300)), nil)
	if err != nil {
		t.Fatal(err)
	}
	var lines []int
	err = tab.Each(func(cells []string) error {
		lines, cells[1] = append(lines, tab.Line), "changed"
		return nil
	})
	if got := fmt.Sprint(len(tab.Sample), tab.Sample[:2], tab.Numeric); got != "200 [[NA x ] [1,250.5 y 2]] [true false true]" {
		t.Errorf("got %s", got)
	}
	if err != nil || len(lines) != 301 || lines[0] != 3 || lines[200] != 203 {
		t.Errorf("visited the lines %v, and got %v", lines, err)
	}
}

func TestWideTableTakesLinearMemory(t *testing.T) {
	allocated := func(width int) uint64 {
		text := "name" + strings.Repeat(",x", width) + strings.Repeat("\na"+strings.Repeat(",0.5", width), 6)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		tab, err := table.Open(strings.NewReader(text), nil)
		if err != nil || tab.Width != width+1 || tab.Header == nil || !tab.Numeric[width] {
			t.Fatalf("%d columns: %v", width, err)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if narrow, wide := allocated(10_000), allocated(100_000); wide > 15*narrow {
		t.Errorf("10,000 columns take %d bytes, and 100,000 take %d", narrow, wide)
	}
}

func TestNewCountsRows(t *testing.T) {
	stopped := false
	tab, err := table.New([]string{"a", "b"}, func(yield func([]string, error) bool) {
		row := []string{""}
		for k := 1; !stopped; k++ {
			row[0] = fmt.Sprint(k)
			stopped = !yield(row, nil)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	err = tab.Each(func(cells []string) error {
		if cells[0] != fmt.Sprint(tab.Line) || tab.Line == 250 {
			return table.NewNumbers[float32](tab, "b").Add(cells[1], tab.Line)
		}
		return nil
	})
	if tab.Close(); !stopped || !errors.Is(err, errs.ErrArgument) || !strings.HasPrefix(err.Error(), "row 250: ") || strings.Count(err.Error(), "row") != 1 {
		t.Errorf("got %v, and stopped is %v", err, stopped)
	}

	_, err = table.New([]string{"a"}, func(yield func([]string, error) bool) { yield(nil, fmt.Errorf("page: %w", io.EOF)) })
	if !errors.Is(err, io.EOF) {
		t.Errorf("a failure of the source gives %v", err)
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
	for text := range layouts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := read(text)
		_, layoutErr := show(text)
		for _, err := range []error{err, layoutErr} {
			if err != nil && !errors.Is(err, errs.ErrArgument) {
				t.Error(err)
			}
		}
	})
}
