// Edgewise trains graph neural networks, on a GPU where there is one.
//
// Run "edgewise -h" for its commands. Results go to standard output, and progress
// to standard error. It exits with 0 on success, 1 on a failure and 2 on a wrong
// call.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
)

var commands = []cli.Command{
	{Name: "train", Summary: "Train a model to classify the nodes of a graph, or whole graphs", Run: runTrain},
	{Name: "predict", Summary: "Predict or embed with a model that train saved, and write CSV or JSON", Run: runPredict},
	{Name: "bench", Operands: "SUITE", Summary: "Time a suite, spmm, sddmm, spgemm, pattern, blas, dense, message, attention, train or sample, beside its peers", Run: runBench},
	{Name: "info", Operands: "[FILE]", Summary: "Show the devices and libraries, or describe a matrix file or a data folder", Run: runInfo},
	{Name: "convert", Operands: "IN OUT", Summary: "Write a matrix file again as .mtx, .npz, .npy, .safetensors, .csv, .tsv or .txt", Run: runConvert},
}

func main() { os.Exit(cli.Main(context.Background(), commands, os.Args[1:], os.Stdout, os.Stderr)) }

// interruptible returns a context that the first interrupt ends, for work that can
// stop in good order. A second one ends the process.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
