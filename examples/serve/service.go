package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"strconv"
	"sync"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/train"
)

// The bounds of a request, and of what all requests together add to the memory.
const (
	mostItems = 100
	mostBytes = 4 << 10
	mostLinks = 100_000
)

// service answers requests, on a goroutine for each.
type service struct {
	predictor *train.Predictor
	userType  string

	mu    sync.Mutex // so that two requests do not both add a user
	users map[string]bool
	links int
}

func newService(p *train.Predictor, g *dataset.Graph) (*service, error) {
	s := &service{predictor: p, users: map[string]bool{}}
	// With no user this only computes the embeddings, which the first request would else wait for.
	if _, err := p.Recommend(1); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	if g.NodeTypes != nil {
		s.userType = g.NodeTypes[g.EdgeTypes[g.On].From].Name
	}
	for _, node := range p.Nodes() {
		if node.Type == s.userType {
			s.users[node.ID] = true
		}
	}
	return s, nil
}

func (s *service) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /recommend", s.recommend)
	mux.HandleFunc("POST /link", s.link)
	return http.NewCrossOriginProtection().Handler(http.MaxBytesHandler(mux, mostBytes))
}

type recommendation struct {
	Item  string  `json:"item"`
	Score float64 `json:"score"`
}

func (s *service) recommend(w http.ResponseWriter, r *http.Request) {
	k, err := strconv.Atoi(cmp.Or(r.FormValue("k"), "10"))
	if err != nil || k < 1 || k > mostItems {
		http.Error(w, fmt.Sprint("k must be from 1 to ", mostItems), http.StatusBadRequest)
		return
	}
	lists, err := s.predictor.Recommend(k, train.Node{ID: r.FormValue("user")})
	if err != nil {
		fail(w, err)
		return
	}
	answer := []recommendation{}
	for _, best := range lists[0] {
		answer = append(answer, recommendation{best.Target.ID, best.Score})
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer) // It fails only if the client has gone.
}

func (s *service) link(w http.ResponseWriter, r *http.Request) {
	var link struct {
		User, Item string
		Features   map[string]string // of a new user, if users have any
	}
	if err := json.NewDecoder(r.Body).Decode(&link); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.links == mostLinks {
		http.Error(w, "there is no room for more links: train again", http.StatusInsufficientStorage)
		return
	}
	var nodes []train.NewNode
	if !s.users[link.User] {
		nodes = append(nodes, train.NewNode{Type: s.userType, ID: link.User, Features: link.Features})
	}
	if err := s.predictor.Add(nodes, []train.NewEdge{{Source: train.Node{ID: link.User}, Target: train.Node{ID: link.Item}}}); err != nil {
		fail(w, err)
		return
	}
	s.users[link.User] = true
	s.links++
	w.WriteHeader(http.StatusNoContent)
}

// fail tells a client of its own mistakes, and of no others.
func fail(w http.ResponseWriter, err error) {
	if errors.Is(err, handle.ErrArgument) || errors.Is(err, handle.ErrShape) {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	log.Print(err)
	http.Error(w, "the model failed", http.StatusInternalServerError)
}
