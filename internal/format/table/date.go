package table

import (
	"slices"
	"strings"
	"time"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

var (
	// plainDates can be read in one way only. Nobody puts the month first with dots.
	plainDates = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "02.01.06",
		"2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 Jan 06", "2 January 2006", "Jan 2, 2006", "Jan 2 2006", "January 2, 2006",
		"Mon, 2 Jan 2006", "Monday, 2 January 2006", "Monday, January 2, 2006",
	}
	dayFirst   = slices.Concat(plainDates, []string{"2/1/2006", "2/1/06", "2-1-2006", "02-01-06"})
	monthFirst = slices.Concat(plainDates, []string{"1/2/2006", "1/2/06", "1-2-2006", "01-02-06"})

	// Package time takes a fraction after any seconds.
	clocks = []string{
		"15:04:05", "15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04:05 Z07:00", "15:04:05 Z0700",
		"15:04:05 UTC", "15:04:05 GMT", "15:04:05 -0700 MST", "15:04", "15:04Z07:00",
		"3:04:05 PM", "3:04 PM", "3:04:05 pm", "3:04 pm",
	}
)

// IsDate reports whether a cell is a date, perhaps with a time, in some order of day and month.
func IsDate(cell string) bool {
	// Trying every layout is slow, so most cells are told by how they start.
	const words = "jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun"
	if len(cell) < 6 || len(cell) > 64 || !strings.ContainsAny(cell, " -/.") ||
		!isDigit(cell[0]) && !strings.Contains(words, strings.ToLower(cell[:3])) || IsNumber(cell) {
		return false
	}
	cells := []string{cell}
	return len(readDates(cells, dayFirst)) == 1 || len(readDates(cells, monthFirst)) == 1
}

// Dates returns the cells as seconds since 1970 began in UTC, which is also the zone of a
// time that names none. A year of two digits is from 1969 to 2068. The cells must show
// whether the day or the month comes first, where it matters. An error is about cells[bad].
func Dates(cells []string) (seconds []float64, bad int, err error) {
	const fix = "write the dates as year-month-day, such as 2024-01-31"
	seconds, other := readDates(cells, dayFirst), readDates(cells, monthFirst)
	if len(other) > len(seconds) {
		seconds, other = other, seconds
	}
	if bad = len(seconds); bad < len(cells) {
		if IsDate(cells[bad]) {
			return nil, bad, errs.Argument("%s and %s have the day and the month in different orders: %s",
				fileio.Quote(cells[bad]), fileio.Quote(cells[len(other)]), fix)
		}
		return nil, bad, errs.Argument("%s is no date: %s", fileio.Quote(cells[bad]), fix)
	}
	if len(other) == len(seconds) {
		for k := range seconds {
			if seconds[k] != other[k] {
				return nil, k, errs.Argument("%s may have the day or the month first: %s", fileio.Quote(cells[k]), fix)
			}
		}
	}
	return seconds, 0, nil
}

// readDates stops at the first cell that has none of the layouts.
func readDates(cells, layouts []string) []float64 {
	seconds := make([]float64, 0, len(cells))
	dates, times := timeParser{layouts: layouts}, timeParser{layouts: clocks}
	for _, cell := range cells {
		var clockTime float64
		if colon := strings.IndexByte(cell, ':'); colon >= 0 {
			date := strings.TrimRight(cell[:colon], "0123456789")
			clock, ok := times.parse(cell[len(date):])
			if !ok {
				break
			}
			// A time without a date is on the first day of the year 0.
			cell, clockTime = strings.TrimRight(date, "T ,"), clock.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)).Seconds()
		}
		date, ok := dates.parse(cell)
		if !ok {
			break
		}
		seconds = append(seconds, float64(date.Unix())+clockTime)
	}
	return seconds
}

// timeParser starts with the layout that fitted last.
type timeParser struct {
	layouts []string
	last    int
}

func (p *timeParser) parse(text string) (time.Time, bool) {
	for range p.layouts {
		if t, err := time.Parse(p.layouts[p.last], text); err == nil {
			return t, true
		}
		p.last = (p.last + 1) % len(p.layouts)
	}
	return time.Time{}, false
}
