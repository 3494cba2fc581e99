package table_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// readNumbers reads every column of a text with " / " between its lines.
func readNumbers[F float32 | float64](text string) (values [][]F, err error) {
	t, err := table.Open(strings.NewReader(strings.ReplaceAll(text, " / ", "\n")), func([]string) bool { return true })
	if err != nil {
		return nil, err
	}
	columns := make([]*table.Numbers[F], t.Width)
	for k := range columns {
		columns[k] = table.NewNumbers[F](t, "value")
	}
	err = t.Each(func(cells []string) error {
		for k, cell := range cells {
			if table.IsMissing(cell) {
				columns[k].AddMissing()
			} else if err := columns[k].Add(cell, t.Line); err != nil {
				return err
			} else if !table.IsNumber(cell) {
				return fmt.Errorf("IsNumber refuses %q", cell)
			}
		}
		return nil
	})
	for _, column := range columns {
		v, valuesErr := column.Values()
		values, err = append(values, v), errors.Join(err, valuesErr)
	}
	return values, err
}

func TestNumbersThatMeanOneThing(t *testing.T) {
	for text, want := range map[string]string{
		`sep=, / a / "1,250.5" / 7 / NA / -inf / 1e3 / .5 / 5. / 2.5-`: "[[1250.5 7 NaN -Inf 1000 0.5 5 -2.5]]",
		"sep=; / a / 1.250,5 / 1 250,5 / 1\u00a0250,5 / 1\xa0250,5":    "[[1250.5 1250.5 1250.5 1250.5]]",
		"sep=; / a / 1'250.5 / 1’250.5 / 1\u202f250 / 12,50,000":       "[[1250.5 1250.5 1250 1.25e+06]]",
		"sep=; / a / −2,5 / (12,5) / 2,5- / +2,5 / 1,5E+02":            "[[-2.5 -12.5 -2.5 2.5 150]]",
		"sep=; / a / $5 / -$2.5 / $-1 / ($1,000.25) / $ (3) / 0":       "[[5 -2.5 -1 -1000.25 -3 0]]",
		"a;b / 5 €;7,1% / -2,5\u00a0€;50 % / 3€;-1%":                   "[[5 -2.5 3] [0.071 0.5 -0.01]]",
		"a;b / 5 \x80;\xa31 / 6\xa0\x80;\xa32":                         "[[5 6] [1 2]]",
		"sep=\t / a / 1,250 / 1,250,000":                               "[[1250 1.25e+06]]",
		"sep=\t / a / 1,250 / 0,250":                                   "[[1.25 0.25]]",
		"sep=\t / a / 1.250 / 7":                                       "[[1.25 7]]",
		"sep=; / a / 1,250 / 7":                                        "[[1.25 7]]",
		"sep=; / a / 0,5 / -999.999":                                   "[[0.5 -999999]]",
		"a\tb / 1,250\t7 / 2\t0.5":                                     "[[1250 2] [7 0.5]]",
		"a\tb / 1.250\t7 / 2\t0,5":                                     "[[1250 2] [7 0.5]]",
		"a\tb / 1,250%\t1,250 / 0.5%\t0,5":                             "[[12.5 0.005] [1.25 0.5]]",
		"sep=; / a / 1.234e3 / 1234.567 / 0.123":                       "[[1234 1234.567 0.123]]",
	} {
		single, singleErr := readNumbers[float32](text)
		double, doubleErr := readNumbers[float64](text)
		if err := errors.Join(singleErr, doubleErr); err != nil || fmt.Sprint(single) != want || fmt.Sprint(double) != want {
			t.Errorf("%q gives %v, %v and %v, want %s", text, single, double, err, want)
		}
	}
}

func TestNumbersInDoubt(t *testing.T) {
	for text, want := range map[string]string{
		`a,b / 2,"$1,250"`:            `line 2: "$1,250" may be a fraction or thousands: write $1,2500 or $1250`,
		"a\tb / 1\t7 / 2\t1,250":      `line 3: "1,250" may be a fraction or thousands: write 1,2500 or 1250`,
		"a;b / 1;1.250 / 2;7":         `line 2: "1.250" may be a fraction or thousands`,
		"a\tb / 1.250\t1,250":         `line 2: "1,250" may be a fraction or thousands`,
		"a\tb\tc / 0.5\t0,5\t1,250":   `line 2: "1,250" may be a fraction or thousands`,
		"a;b / 1;0.5 / 2;0,5":         `line 3: the value "0,5" has another decimal mark`,
		"a;b / 1;5% / 2;0.5":          `line 3: the value "0.5" has another unit`,
		"a;b / 1;$5 / 2;5 €":          `line 3: the value "5 €" has another unit`,
		"a;b / 1;0.5 / 2;1_0":         `line 3: the value is "1_0"`,
		"a;b / 1;1e39":                `line 2: the value "1e39" is too large for float32`,
		"a;b / 1;2 / 3;about 4 / 5;6": `line 3: the value is "about 4", want a number`,
	} {
		if _, err := readNumbers[float32](text); !errors.Is(err, errs.ErrArgument) || !strings.Contains(err.Error(), want) || strings.Count(err.Error(), "line") != 1 {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestWhatIsNoNumber(t *testing.T) {
	for _, cell := range []string{
		"", "-", ".", "e", "e5", "1e", "ann", "Nancy", "0x10", "0x1p3", "1_000", "1,2,3", "1.2.3", "10.0.0.1", "1,25,0", "1,", ",5", "0 1", "1 25",
		"1,250,5", "1.250.5", "1,250 000", "0,250,000", "2024-01-31", "12:30", "$", "$5%", "%5", "5kg", "--5", "-(5)", "(5", "5)", "-5-", "1,5 5", "$$5",
	} {
		if table.IsNumber(cell) {
			t.Errorf("%q is a number", cell)
		}
	}
}

func TestMissingAndBoolean(t *testing.T) {
	for cell, want := range map[string]bool{"": true, "NA": true, "#N/A": true, `\N`: true, "-": true, "-1": false, "unknown": false, "Nan": false} {
		if table.IsMissing(cell) != want {
			t.Errorf("IsMissing(%q) is not %v", cell, want)
		}
	}
	for cell, want := range map[string]string{"TRUE": "true true", "Yes": "true true", "false": "false true", "nO": "false true", "1": "false false", "yeſ": "false false"} {
		if got := fmt.Sprint(table.Boolean(cell)); got != want {
			t.Errorf("Boolean(%q) gives %s", cell, got)
		}
	}
}

func TestDates(t *testing.T) {
	const day = 19753 // 31 January 2024
	for cell, want := range map[string]float64{
		"1970-01-01": 0, "1969-12-31 12:00": -0.5, "2024-01-31": day, "2024/1/31": day, "31.01.2024": day, "31/01/24": day, "1/31/2024": day,
		"31 Jan 2024": day, "31-JAN-24": day, "January 31, 2024": day, "1/31/2024 6:00 PM": day + 0.75,
		"2024-01-31T06:00:00Z": day + 0.25, "2024-01-31 06:00:43.2": day + 0.2505, "2024-01-31T00:00:00+06:00": day - 0.25,
		"2024-01-31 06:00:00+00": day + 0.25, "2024-01-31 06:00:00 UTC": day + 0.25, "01.02.2024": day + 1, "2/2/2024": day + 2,
	} {
		if seconds, _, err := table.Dates([]string{cell}); err != nil || math.Abs(seconds[0]/86400-want) > 1e-9 || !table.IsDate(cell) {
			t.Errorf("%q gives %v and %v, want %v", cell, seconds, err, want)
		}
	}
	for cells, want := range map[string]string{
		"01/02/2024 13/02/2024":            "[19754 19766] 0 <nil>",
		"01/02/2024 02/13/2024":            "[19724 19766] 0 <nil>",
		"01/01/2024 01/02/2024":            `[] 1 "01/02/2024" may have the day or the month first`,
		"01/02/2024 13/02/2024 02/13/2024": `[] 2 "02/13/2024" and "13/02/2024" have the day and the month in different orders`,
		"2024-01-31 2024-02-30":            `[] 1 "2024-02-30" is no date`,
	} {
		days, bad, err := table.Dates(strings.Fields(cells))
		for k := range days {
			days[k] /= 86400
		}
		if got := fmt.Sprint(days, bad, err); !strings.HasPrefix(strings.Replace(got, errs.ErrArgument.Error()+": ", "", 1), want) {
			t.Errorf("%s gives %s, want %s", cells, got, want)
		}
	}
	for _, cell := range []string{"", "March", "20240131", "1250.75", "1.2.10", "12:30:00", "user_12_34", "Marie 12", "2024-13-01"} {
		if table.IsDate(cell) {
			t.Errorf("%q is a date", cell)
		}
	}
}

func TestAsTextIsReadBack(t *testing.T) {
	for name, want := range map[string]string{
		"ann": "ann", "@ann": "'@ann", "'@ann": "''@ann", "''=1": "'''=1", "'ann": "'ann", "'": "'",
		"-1": "-1", "'-1": "'-1", "-1+2": "'-1+2", " +1": "' +1", "\t=1": "'\t=1",
	} {
		got, err := show(fmt.Sprintf("source,target / a,\"%s\"", table.AsText(name)))
		if table.AsText(name) != want || got != "<source|target> a|"+name || err != nil {
			t.Errorf("%q is written as %q, and read as %q and %v", name, table.AsText(name), got, err)
		}
	}
}
