package main

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench"
)

func runBench(_ context.Context, c *cli.Call) error {
	var o bench.Options
	device, asJSON := c.DeviceFlag(), c.JSONFlag()
	c.Flags.StringVar(&o.Graph, "graph", "", "time the matrix in this `file` instead of the suite's graphs")
	c.Flags.Func("only", "the `graphs` of the suite to time, such as arxiv,reddit+c", commaList(&o.Only, asString))
	c.Flags.Func("widths", "the `widths` of the parts f32 and bf16 (default 16,32,64,128,256), of the part fuller (default 64,256,2048), of messages (default 128), and of the heads of the parts sequence and scores (default 64,128)", commaList(&o.Widths, strconv.Atoi))
	c.Flags.Func("parts", "the `parts` to run, of f32,width,shape,fuller, and for spmm also bf16,vector,plan,transpose,order; for pattern, of 1700,10000,100000,1000000; for blas, of trmv,gemv,gemm,grouped,experts,triangle; for dense, of softmax,cross-entropy,sums,top-k,argsort,cumsum,embedding,knn,radius; for message, of gine,gatedgcn,gatedgcn+edges,pna,pna+edges; for attention, of graph,sequence,scores,tiles,gat,decode,mask,graph-bf16,models,windows,float32,chosen,paged,changing; for train, of gcn,gat,gin,gcn-bf16,gat-bf16; for sample, of f32,bf16,labor,host,host-f16,host-labor,gat,papers-tenth,papers", commaList(&o.Parts, asString))
	c.Flags.BoolVar(&o.Alone, "alone", false, "time pattern, dense, message, attention or train without its peers, and unchecked")
	operands, err := c.Parse(1, 1)
	if err != nil {
		return err
	}
	o.Suite, o.JSON = operands[0], *asJSON
	if err := o.Check(); err != nil {
		return cli.Usagef("%w", err)
	}
	h, err := handle.New(handle.Options{Device: *device})
	if err != nil {
		return err
	}
	return cmp.Or(bench.Run(h, c.Stdout, c.Stderr, o), h.Close())
}

// commaList returns the parser of a flag that appends its items to list.
func commaList[T any](list *[]T, parse func(string) (T, error)) func(string) error {
	return func(value string) error {
		for item := range strings.SplitSeq(value, ",") {
			parsed, err := parse(item)
			if err != nil {
				return errors.New("cannot read " + strconv.Quote(item))
			}
			*list = append(*list, parsed)
		}
		return nil
	}
}

func asString(s string) (string, error) { return s, nil }
