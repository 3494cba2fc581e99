// Package gonumconv converts to and from the matrices and graphs of gonum, and the
// matrices of github.com/james-bowman/sparse. A hostcsr.Matrix needs no conversion
// to serve as a mat.Matrix.
//
// Every result is a copy, and no source is changed. Values are rounded once, after
// duplicates are summed. gonum has no matrix with a size of 0, so an empty shape
// becomes its empty value, whose sizes are all 0.
//
// Those libraries panic on a nil or malformed value. Here that is an error.
package gonumconv
