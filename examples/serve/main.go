// Serve trains a recommender, and then answers for it over HTTP.
//
//	curl 'localhost:8080/recommend?user=7&k=5'
//	curl localhost:8080/link -d '{"user": "ann", "item": "3"}'
//
// The second call adds a link, and its user if that is new. The server has no
// authentication, so it listens only on this machine unless -addr says otherwise.
package main

import (
	"context"
	"errors"
	"flag"
	"io/fs"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/train"
)

// The generated users and items each have one of a few tastes, which is their id modulo that number.
const users, items, tastes = 300, 120, 6

// generate gives each user some items, most of which are of the user's taste.
func generate() (*dataset.Graph, error) {
	r, likes := rand.New(rand.NewPCG(1, 1)), dataset.EdgeType{Name: "likes", From: 0, To: 1}
	for user := range int32(users) {
		for range 10 {
			item := r.Int32N(items/tastes)*tastes + user%tastes
			if r.IntN(10) == 0 {
				item = r.Int32N(items)
			}
			likes.Source, likes.Target = append(likes.Source, user), append(likes.Target, users+item)
		}
	}
	a, err := hostcsr.FromCOO[float32](users+items, users+items, likes.Target, likes.Source, nil)
	if err == nil {
		a, err = a.Symmetrize()
	}
	types := []dataset.NodeType{{Name: "user", Nodes: users}, {Name: "item", First: users, Nodes: items}}
	return &dataset.Graph{Task: dataset.Link, NodeTypes: types, EdgeTypes: []dataset.EdgeType{likes}, Adjacency: a}, err
}

func load(folder string, options dataset.Options) (*dataset.Graph, error) {
	if folder == "" {
		return generate()
	}
	return dataset.Load(folder, options)
}

// learn trains a model into dir.
func learn(ctx context.Context, h *handle.Handle, folder, dir string) error {
	g, err := load(folder, dataset.Options{Task: dataset.Link})
	if err != nil {
		return err
	}
	settings, err := train.RecipeFor(g, "")
	if err != nil {
		return err
	}
	result, err := train.LinkNodes(ctx, h, g, settings, train.Options{Dir: dir})
	if err == nil {
		log.Printf("%s has a test %s of %.3f, and popularity %.3f", settings.Model, result.Metric, result.Best.TestScore, result.Baseline)
	}
	return err
}

// open returns the service of the run in dir, which it trains if there is none.
func open(ctx context.Context, h *handle.Handle, folder, dir string) (*service, error) {
	summary, err := train.Inspect(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if err = learn(ctx, h, folder, dir); err == nil {
			summary, err = train.Inspect(dir)
		}
	}
	if err != nil {
		return nil, err
	}
	g, err := load(folder, summary.Preparation.LoadOptions())
	if err != nil {
		return nil, err
	}
	p, err := train.NewPredictor(h, dir, g, train.PredictOptions{})
	if err != nil {
		return nil, err
	}
	return newService(p, g)
}

func run(addr, folder, dir string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	h, err := handle.New(handle.Options{})
	if err != nil {
		return err
	}
	defer h.Close()
	if dir == "" {
		if dir, err = os.MkdirTemp("", "recommender"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	s, err := open(ctx, h, folder, dir)
	if err != nil {
		return err
	}
	defer s.predictor.Close()
	server := &http.Server{
		Addr: addr, Handler: s.handler(), MaxHeaderBytes: 8 << 10,
		ReadTimeout: 5 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	log.Printf("serving on %s", addr)
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.Background()) // The timeouts bound its wait.
	}
}

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "the address to listen on")
	folder := flag.String("data", "", "a folder with edges from users to items (default generated data)")
	dir := flag.String("checkpoint", "", "the folder of a run, which is trained if there is none (default a temporary one)")
	flag.Parse()
	if err := run(*addr, *folder, *dir); err != nil {
		log.Fatal(err)
	}
}
