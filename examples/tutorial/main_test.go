package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
)

func Example() {
	main()
	// Output:
	// test accuracy above 0.7: true
	// the served model knows a node's class: true
}

func TestTheDocumentQuotesThisProgram(t *testing.T) {
	if os.Getenv("EDGEWISE_PACKED") != "" {
		t.Skip("packed tests have no manual")
	}
	words := func(text []byte) string { return strings.Join(strings.Fields(string(text)), " ") }
	source := words(must(os.ReadFile("main.go")))
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllSubmatch(must(os.ReadFile("../../docs/tutorial.md")), -1)
	if len(blocks) == 0 {
		t.Fatal("the tutorial has no Go")
	}
	for _, block := range blocks {
		if !strings.Contains(source, words(block[1])) {
			t.Errorf("main.go lacks:\n%s", block[1])
		}
	}
}

func TestBadRequests(t *testing.T) {
	handler := serve(nil, model{}, graph{Graph: must(dataset.Generate(1))})
	for _, target := range []string{"/", "/?node=one", "/?node=-1", "/?node=2000"} {
		reply := httptest.NewRecorder()
		if handler(reply, httptest.NewRequest(http.MethodGet, target, nil)); reply.Code != http.StatusBadRequest {
			t.Errorf("%s gives the status %d", target, reply.Code)
		}
	}
}
