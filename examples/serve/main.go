// Serve runs one model from many goroutines, and reports the latency. The graph and
// the weights are shared. Each goroutine has a stream of its own, and each request
// a tape for inference, which keeps nothing for gradients.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"slices"
	"sync"
	"time"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
)

// service classifies the nodes of a graph. A real one would load trained weights.
type service struct {
	a, x          *csr.Matrix[float32]
	first, second *nn.SAGE[float32]
}

func newService(h *handle.Handle, g *dataset.Graph) (*service, error) {
	_, features := g.Features.Dims()
	m := nn.NewModel[float32](h, 1)
	a, aErr := csr.Upload(h, g.Adjacency)
	x, xErr := csr.Upload(h, g.Features.Sparse)
	first := nn.NewSAGE(m, "first", features, 16, nn.SAGEOptions{Finish: nn.Finish{Activation: activation.ReLU(), Dropout: 0.5}})
	second := nn.NewSAGE(m, "second", 16, g.Classes, nn.SAGEOptions{})
	// Other streams may read all this once h has finished writing it.
	return &service{a, x, first, second}, cmp.Or(aErr, xErr, m.Err(), h.Sync())
}

// logits answers one request, with a pass over the whole graph.
func (s *service) logits(h *handle.Handle, node int) ([]float32, error) {
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	a := autograd.ConstSparse(t, s.a)
	y := s.second.Forward(t, a, s.first.ForwardSparse(t, a, autograd.ConstSparse(t, s.x)))
	logits, err := y.Index(0, node).Value().ToSlice(h)
	return logits, cmp.Or(t.Err(), err)
}

// client makes a request for each latency, and checks the answers.
func (s *service) client(latencies []time.Duration, node int, want []float32) error {
	h, err := handle.New(handle.Options{})
	if err != nil {
		return err
	}
	defer h.Close()
	for i := range latencies {
		start := time.Now()
		got, err := s.logits(h, node)
		if latencies[i] = time.Since(start); err != nil {
			return err
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("node %d has the logits %v, and alone %v", node, got, want)
		}
	}
	return nil
}

// measure returns the latencies of all the requests, in rising order.
func measure(clients, requests int) ([]time.Duration, error) {
	if min(clients, requests) < 1 {
		return nil, errors.New("there must be a client and a request")
	}
	h, hErr := handle.New(handle.Options{})
	g, gErr := dataset.Generate(1)
	defer h.Close() // It closes all that is made on it.
	if err := cmp.Or(hErr, gErr); err != nil {
		return nil, err
	}
	s, err := newService(h, g)
	alone := make([][]float32, clients)
	for i := 0; i < clients && err == nil; i++ {
		alone[i], err = s.logits(h, i%g.Nodes())
	}
	if err != nil {
		return nil, err
	}

	latencies, failures := make([]time.Duration, clients*requests), make([]error, clients)
	var running sync.WaitGroup
	for i := range clients {
		running.Go(func() { failures[i] = s.client(latencies[i*requests:][:requests], i%g.Nodes(), alone[i]) })
	}
	running.Wait()
	slices.Sort(latencies)
	return latencies, errors.Join(failures...)
}

// percentile returns the least of the sorted latencies that p percent do not pass.
func percentile(sorted []time.Duration, p int) time.Duration { return sorted[(len(sorted)*p+99)/100-1] }

func main() {
	clients := flag.Int("clients", 16, "goroutines that make requests")
	requests := flag.Int("requests", 200, "requests of each")
	flag.Parse()
	latencies, err := measure(*clients, *requests)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d requests from %d goroutines: median %v, p99 %v\n", len(latencies), *clients, percentile(latencies, 50), percentile(latencies, 99))
}
