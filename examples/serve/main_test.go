package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
)

// start trains a model, and returns a function that makes a request of its server.
func start(c *gputest.Case, folder string) (ask func(path, body string) (int, []recommendation), stop func()) {
	s, err := open(c.Context(), c.H, folder, c.TempDir())
	c.Must(err)
	server := httptest.NewServer(s.handler())
	stop = func() {
		server.Close()
		c.Must(s.predictor.Close())
	}
	return func(path, body string) (status int, answer []recommendation) {
		method := http.MethodGet
		if body != "" {
			method = http.MethodPost
		}
		request, err := http.NewRequestWithContext(c.Context(), method, server.URL+path, strings.NewReader(body))
		c.Must(err)
		response, err := server.Client().Do(request)
		c.Must(err)
		defer response.Body.Close()
		if response.StatusCode == http.StatusOK {
			c.Must(json.NewDecoder(response.Body).Decode(&answer))
		}
		return response.StatusCode, answer
	}, stop
}

func TestUsersGetItemsOfTheirTaste(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		ask, stop := start(c, "")
		defer stop()
		for _, item := range []int{2, 8, 14} {
			if status, _ := ask("/link", fmt.Sprintf(`{"user": "ann", "item": "%d"}`, item)); status != http.StatusNoContent {
				c.Errorf("a link gives the status %d", status)
			}
		}
		for user, taste := range map[string]int{"7": 1, "ann": 2} {
			_, answer := ask("/recommend?k=5&user="+user, "")
			for _, r := range answer {
				if item, _ := strconv.Atoi(r.Item); item%tastes != taste || user == "ann" && item <= 14 {
					c.Errorf("%s is given %v", user, answer)
				}
			}
			if len(answer) != 5 {
				c.Errorf("%s is given %d items", user, len(answer))
			}
		}
		for _, bad := range [][2]string{
			{"/link", `{"user": "bo", "item": "none"}`}, {"/recommend?user=bo"}, {"/recommend?user=7&k=101"}, {"/link", "{"},
			{"/link", `{"item": "2", "user": "` + strings.Repeat("x", mostBytes) + `"}`},
		} {
			if status, _ := ask(bad[0], bad[1]); status != http.StatusBadRequest {
				c.Errorf("%.40q gives the status %d", bad, status)
			}
		}
	})
}

func TestAFolderIsServed(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		folder, edges := c.TempDir(), "user_id,item_id\n"
		for k := range 60 {
			edges += fmt.Sprintf("u%d,i%d\n", k/4, k%9)
		}
		c.Must(os.WriteFile(filepath.Join(folder, "edges.csv"), []byte(edges), 0o600))
		ask, stop := start(c, folder)
		defer stop()
		if status, answer := ask("/recommend?user=u0", ""); len(answer) != 5 {
			c.Errorf("u0 has 4 of 9 items, and is given the status %d and %v", status, answer)
		}
	})
}
