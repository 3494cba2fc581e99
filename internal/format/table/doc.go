// Package table reads delimited text as people and spreadsheets save it. It works out
// the layout from the first lines, and leaves the meaning of the columns to its caller.
//
// Tabs, semicolons, commas, bars or spaces part the cells, which may be quoted and padded.
// Cells are bytes, in whatever encoding [fileio.Text] lets pass. Blank rows and Excel's
// sep= line are skipped, and a row may leave out the empty cells at its end.
//
// A value is a number, a boolean or a date. The data starts at the first line that has
// values in the columns of values or, in a table of words alone, is as wide as the table.
// The header is the first line down to there that the caller knows by its names. Failing
// that it is the last line with words above the values, and failing that a comment that
// the caller knows. Lines above it are a title.
//
// A line that starts with # or % is a comment if it cannot be a row, or if it stands above
// the table and a space follows the mark. Under a header, and without that space, it is a row.
//
// No line that may be data is dropped. One that may be data and may as well be a title, a
// comment, a second header, a row of units or a row of totals is an error. Errors name
// the line, and the caller adds the file.
package table
