// Package faults has only tests. They put every exported call that takes a handle, a
// tape or a model through failing allocations, many goroutines and misuse.
//
// A call is written once, as a line of a table in calls_*_test.go, and takes its
// operands from a scene, which can then share, replace or close them. A test fails
// if an exported call is in no table.
package faults
